import pytest

from tunegate.core import AlignedReader, OtherLanguages, Spec, TunegateError, Unit
from tunegate.plugins.formats import readers

HEADER = r"""msgid ""
msgstr ""
"Language: sl_SI\n"
"PO-Revision-Date: 2024-01-31 01:00+0100\n"
"Content-Type: text/plain; charset=UTF-8\n"
"Plural-Forms: nplurals=4; plural=(n%100==1 ? 1 : n%100==2 ? 2 : n%100==3 || n%100==4 ? 3 : 0);\n"

"""
ENTRIES = """msgctxt "farm"
msgid "sheep"
msgid_plural "sheep"
msgstr[0] "ovc"
msgstr[1] "ovca"
msgstr[2] "ovci"
msgstr[3] "ovce"

#, fuzzy
msgid "a"
msgstr "b"

#~ msgid "c"
#~ msgstr "d"
"""


def test_po_gives_contexts_plurals_and_the_files_date(read):
    reading = read(HEADER.replace("\n", "\r\n") + ENTRIES, "a.po", ("en", "sl"))
    assert reading.examples == [
        Unit("sheep", "ovc", None, "farm", "SI", 1706659200, False),
        Unit("sheep", "ovci", None, "farm\x04plural", "SI", 1706659200, False),
    ]
    assert reading.skipped == {"fuzzy": 1, "obsolete": 1}


def test_an_untranslated_po_is_sound_and_another_languages_is_told_apart(read):
    assert read(HEADER + 'msgid "a"\nmsgstr ""\n', "a.po", ("en", "sl")).skipped == {"no source or no target": 1}
    with pytest.raises(OtherLanguages, match="sl_SI"):
        read(HEADER + ENTRIES, "a.po")
    with pytest.raises(TunegateError, match=r"Cannot read .*a\.po"):
        read("Not a catalog\n", "a.po")


@pytest.fixture
def align(tmp_path):
    def align(source, target):
        (tmp_path / "a.en").write_bytes(source.encode())
        (tmp_path / "a.fr").write_bytes(target.encode())
        [reader] = [each for each in readers() if isinstance(each, AlignedReader)]
        spec = Spec(name="en-fr", kind="translation", base="0", languages=("en", "fr"))
        return list(reader.read_aligned(tmp_path / "a.en", tmp_path / "a.fr", spec).examples)

    return align


def test_aligned_files_split_at_line_feeds_only(align):
    assert align("\ufeffa\u2028b\r\n\r\nc\rd", "e\x0cf\n\ng\n\n") == [Unit("a\u2028b", "e\x0cf"), Unit("c\rd", "g")]


def test_aligned_files_of_different_lengths_give_both_counts(align):
    with pytest.raises(TunegateError, match=r"a\.en has 3 lines and .*a\.fr has 2"):
        align("a\nb\nc\n", "d\ne\n")
