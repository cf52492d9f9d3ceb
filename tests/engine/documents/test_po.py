import json
from io import BytesIO
from pathlib import Path

import pytest
from babel.messages import pofile
from hypothesis import given
from hypothesis import strategies as st

from tests.engine.documents.fakes import same, translated
from tunegate.core.errors import TunegateError
from tunegate.engine.documents import open_document
from tunegate.engine.documents.po_file import plural_rule, read_po

SAMPLES = Path(__file__).parents[4] / "shared/data/mt/formats"
PLURAL = 'msgid "one file"\nmsgid_plural "%d files"\nmsgstr[0] ""\nmsgstr[1] ""\n'
MESSAGES = """\
#: menu.c:4
#, c-format
msgctxt "menu"
msgid "Open %s"
msgstr ""

msgid "Done"
msgstr "Terminé"

#, fuzzy
msgid "Draft"
msgstr "Brouillon"

msgid "%d sheep"
msgid_plural "%d sheep"
msgstr[0] ""
msgstr[1] ""

#~ msgid "Gone"
#~ msgstr ""
"""


def catalog(body, *header, charset="UTF-8"):
    lines = "".join(f'"{line}\\n"\n' for line in (f"Content-Type: text/plain; charset={charset}", *header))
    return f'msgid ""\nmsgstr ""\n{lines}\n{body}'.encode("utf-8" if charset == "CHARSET" else charset)


@pytest.mark.parametrize("charset", ["UTF-8", "CHARSET", "ISO-8859-1"])
@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
def test_untranslated_messages_get_fuzzy_translations(charset, end):
    content = catalog(MESSAGES, "Plural-Forms: nplurals=2; plural=(n > 1);", charset=charset)
    document = open_document("a.po", content.replace(b"\n", end), "en", "fr")
    assert document.texts == ["Open %s", "%d sheep", "%d sheep"]
    assert document.contexts == ["menu", "", "\x04plural"]
    body = (
        MESSAGES.replace("c-format", "c-format, fuzzy")
        .replace('%s"\nmsgstr ""', '%s"\nmsgstr "Œuvre %s"')
        .replace('msgid "%d', '#, fuzzy\nmsgid "%d')
        .replace('[0] ""\nmsgstr[1] ""', '[0] "%d mouton"\nmsgstr[1] "%d moutons"')
    )
    result = document.assemble(["Œuvre %s", "%d mouton", "%d moutons"])
    assert result.endswith(body.encode().replace(b"\n", end))
    header = read_po(result).parseheader()
    assert (header["Language"], header["Content-Type"]) == ("fr", "text/plain; charset=UTF-8")


@pytest.mark.parametrize(
    ("target", "rule", "forms"),
    [
        ("ja", "nplurals=INTEGER; plural=EXPRESSION;", ["%d FILES"]),
        ("pl", "", ["ONE FILE", "%d FILES", "%d FILES"]),
        ("ar", "", ["%d FILES", "ONE FILE", *["%d FILES"] * 4]),
        ("fr", "nplurals=2; plural=n==1", ["%d FILES", "ONE FILE"]),
    ],
)
def test_plurals_follow_the_rule(target, rule, forms):
    result = read_po(translated("a.pot", catalog(PLURAL, f"Plural-Forms: {rule}"), target=target))
    assert result.units[1].target.strings == forms
    assert plural_rule(result).forms == len(forms)


def test_a_file_without_a_header_gets_one():
    header = read_po(translated("a.po", PLURAL.encode(), target="de-CH")).parseheader()
    assert (header["Language"], header["Plural-Forms"]) == ("de_CH", "nplurals=2; plural=(n != 1);")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (catalog(PLURAL, "Language: de"), "target language is de, not fr"),
        (catalog(PLURAL, "Plural-Forms: nplurals=999; plural=0;"), "Plural-Forms"),
        (catalog(PLURAL, "Plural-Forms: nplurals=2; plural=n/0;"), "cannot be evaluated"),
        (catalog('msgid "cut"\n'), "cut short"),
        (catalog("prose\n"), "line 5"),
        (catalog("") + b'msgid "caf\xe9"\nmsgstr ""\n', "charset"),
        (PLURAL.encode("utf-16"), "UTF-16"),
    ],
)
def test_refusals_name_the_cause(content, cause):
    with pytest.raises(TunegateError, match=cause):
        open_document("a.po", content, None, "fr")


@given(
    st.lists(st.sampled_from(["word ", "é", '"', "\\", "\n", "\t", "n", "%s", "x" * 70]), min_size=1).map("".join)
)
def test_another_reader_finds_the_unchanged_message(text):
    content = catalog(f'msgid {json.dumps(text, ensure_ascii=False)}\nmsgstr ""\n')
    message = pofile.read_po(BytesIO(translated("a.po", content, same)))[text]
    assert (message.string, message.fuzzy) == (text, True)


@pytest.mark.skipif(not SAMPLES.exists(), reason="needs the shared samples")
def test_real_catalogs_keep_their_translations():
    for path in SAMPLES.glob("*.po"):
        before = read_po(path.read_bytes())
        after = read_po(translated(path.name, path.read_bytes(), target=path.suffixes[0][1:]))
        for old, new in zip(before.unit_iter(), after.unit_iter(), strict=True):
            assert str(new) == str(old) if old.target else new.isfuzzy()
