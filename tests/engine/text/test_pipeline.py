import pytest

from tests.support.scripted import Speller, translate, word_for_word
from tunegate.core import TunegateError
from tunegate.engine import Glossary
from tunegate.engine.text.preparation import prepared_pairs

PROTECTED = [
    *("%s", "%1$s", "%(file)s", "%.2f", "%lld", "%@", "%1", "%{file}", "%<file>s", "{0}", "{file}", "{0:>4}"),
    *("{{ file.name }}", "{% if file %}", "${file}", "$(file)", "$file", "{ $file }", "<%= file %>", "#THE_FILE#"),
    *("https://x.org/the/file_(red)?the=door&a=1", "www.x.org/file", "the.file@x.org", "@file@x.org", "#file"),
    *("/the/red/file", "~/file", "./file", "the/file.txt", r"C:\Program Files\the\file.txt", "file.txt"),
    *("`the red file`", "the_file", "file()", "--the-file", "__file__", "10.0.0.1", "<file>", "<file/>"),
    *(":file", "$1", "{the file}", "%(the file)s", "%file%", '{{ _("the {file}") }}', "{# the file #}", "<0/>"),
    *("Red.Door.Open", ".NET", "FILE.COM", "openFile", "[code]the file[/code]", '<i translate="no">file</i>'),
    *("\u200e", "\ud800", "‼️"),
    *("👩‍👩‍👧", "🇫🇷", ":file:", "Zoë", "王芳", "\x00", "\ufdd0"),
]


@pytest.mark.parametrize("span", PROTECTED)
def test_a_protected_span_comes_through(span):
    assert translate(f"Open {span}, now.") == f"Ouvrez {span}, maintenant."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("  Open. \r\n\r\n\tClose  the door\n", "  Ouvrez. \r\n\r\n\tFermez  la porte\n"),
        ("50% red, e.g. the door and/or file", "50% rouge, e.g. la porte et/or fichier"),
        ("OPEN THE DOOR %s", "OUVREZ LA PORTE %s"),
        ("open %dx%d\\nnow", "ouvrez %dx%d\\nmaintenant"),
        ("- Open the **red** [door](a.html)", "- Ouvrez la [porte](a.html) **rouge**"),
        ("Open\n```\nthe door\n```\nnow", "Ouvrez\n```\nthe door\n```\nmaintenant"),
        ("Open the <b>red door. Close</b> now.", "Ouvrez la <b>porte rouge. Fermez</b> maintenant."),
        ("{n, plural, one {# file} other {# red door}}", "{n, plural, one {# fichier} other {# porte rouge}}"),
        (
            "{n, select, a {Open {the.file}} other {Close}} now {d, date, file}",
            "{n, select, a {Ouvrez {the.file}} other {Fermez}} maintenant {d, date, file}",
        ),
        ("Open the [b]red[/b] <2>door</2>", "Ouvrez la <2>porte</2> [b]rouge[/b]"),
        ("(a) Open 10%s :) now", "(a) Ouvrez 10%s :) maintenant"),
        ("Save _file", "Enregistrer _fichier"),
        ("Sa_ve", "_Enregistrer"),
        ("C&lose", "&Fermez"),
        ("Save user_name", "Enregistrer user_name"),
        ("R&D file", "R&D fichier"),
    ],
)
def test_plain_text(text, expected):
    assert translate(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('Open the <b>red</b> <a href="?a>1">door</a>.', 'Ouvrez la <a href="?a>1">porte</a> <b>rouge</b>.'),
        ("<i>Open the <b>red</b> door</i> now", "<i>Ouvrez la porte <b>rouge</b></i> maintenant"),
        ("<ul>\n<li>Open<li>the\n   door</ul>", "<ul>\n<li>Ouvrez<li>la\n   porte</ul>"),
        ("Open &lt;file&gt; &amp; close&nbsp;&copy;", "Ouvrez &lt;file&gt; &amp; fermez&nbsp;&copy;"),
        ("Open <code>the <b>file</b></code> now", "Ouvrez <code>the <b>file</b></code> maintenant"),
        ('Open <span translate="no">file</span>', 'Ouvrez <span translate="no">file</span>'),
        ("<script>a<b; open</script><!-- file -->Open", "<script>a<b; open</script><!-- file -->Ouvrez"),
        ("<b>Open <i>the</b> door</i>", "<b>Ouvrez <i>la</b> porte</i>"),
        ("<p><a name=x>Open" * 300, "<p><a name=x>Ouvrez" * 300),
        ("{% if a > 1 %}Open {{ a && b }}<?php $a->file ?>", "{% if a > 1 %}Ouvrez {{ a && b }}<?php $a->file ?>"),
        ("{n, plural, one {# file} other {# door}}", "{n, plural, one {# fichier} other {# porte}}"),
        ('<p translate="no">Open<p>Open &copy now', '<p translate="no">Open<p>Ouvrez &copy maintenant'),
        ("<b>Open</b><b>Close</b><script-x>Open", "<b>Ouvrez</b><b>Fermez</b><script-x>Ouvrez"),
        ("Open <a><i>https://</i>the/file</a>", "Ouvrez <a><i>https://</i>the/file</a>"),
        (
            "<![CDATA[Open <b>now</b>]]><![CDATA[open & x]]>",
            "<![CDATA[Ouvrez <b>maintenant</b>]]><![CDATA[open & x]]>",
        ),
    ],
    ids=range(15),
)
def test_html(text, expected):
    assert translate(text, format="html") == expected


def test_what_a_model_writes_stays_text_in_markup():
    assert translate("<p>Hello there</p>", lambda _: "<img> & co", format="html") == "<p>&lt;img&gt; &amp; co</p>"


def test_xml_is_split_by_its_outline_and_entities_stay():
    asked, text = [], '<!DOCTYPE a [<!ENTITY e "file">]><a><t>Open</t><t>Save <x id="1"></x> &e;<k>now</k></t></a>'
    translated = translate(text, asked=asked, format="xml", ignore_tags=frozenset("k"))
    assert translated == text.replace("Open", "Ouvrez").replace("Save", "Enregistrer")
    assert asked[0] == "Open"
    assert asked[1].split() == ["Save", "X1", "X2", "X3"]
    assert translate("<a>red</a> <b>door</b>", format="xml", outline_detection=False) == "<b>porte</b> <a>rouge</a>"


def test_markup_that_is_nested_too_deep_is_refused():
    with pytest.raises(TunegateError, match="nested deeper"):
        translate("<b>" * 201 + "Open", format="html")


def test_markdown_keeps_its_structure():
    text = """---
# note
side-title: file
---
# Open {}

> Close the _red_
> door [now][file] [file]

    the door

> [!NOTE]
> Save `the
> door` now

::: file
Red
:::

$$
the
$$

| File | Door |
| --- | --- |
| `the` | red |

[file]: https://x.org "the door"
"""
    expected = text
    for english, french in {
        "# Open": "# Ouvrez",
        "Close the _red_\n> door [now]": "Fermez la\n> porte _rouge_ [maintenant]",
        "Save `the\n> door` now": "Enregistrer `the\n> door` maintenant",
        "\nRed\n": "\nRouge\n",
        "File | Door": "Fichier | Porte",
        "| red": "| rouge",
    }.items():
        expected = expected.replace(english, french)
    assert translate(text, format="markdown") == expected


@pytest.mark.parametrize("text", ["", " \n", "--", "7 70", "🎉", "https://x.org/a", "%s: %d", "<p>&quot;</p>"])
def test_nothing_to_translate_asks_nothing(text):
    for format in ("text", "html", "markdown"):
        assert translate(text, pytest.fail, format=format) == text


@pytest.mark.parametrize("broken", ["", "- - - -", "la porte et la porte et la porte et la porte et la porte"])
def test_broken_output_is_tried_again_and_at_worst_the_source_stays(broken):
    answers = iter([broken, "Ouvrez la porte"])
    assert translate("Open the door", lambda _: next(answers)) == "Ouvrez la porte"
    assert translate("Open the door", lambda _: broken) == "Open the door"


def test_a_sentence_that_loses_a_clause_is_translated_in_halves():
    text = "Open the red door and close the file now, and save the file and close the door."
    assert translate(text, lambda it: word_for_word(it) if len(it) < 60 else "Ouvrez.") == word_for_word(text)


def test_placeholders_that_count_by_position_are_never_swapped():
    def swapping(text):
        return " ".join(reversed(word_for_word(text).split()))

    assert translate("open {a} and {b}", swapping) == "{b} et {a} Ouvrez"
    assert translate("open %s and %d", swapping) == "ouvrez %s et %d"


def test_escaped_apostrophes_stay_escaped():
    assert translate(r"Don\'t open", {"Don't open": "N'ouvrez pas l'huis"}.get) == r"N\'ouvrez pas l\'huis"


def test_acronyms_are_not_taken_for_shouting():
    asked = []
    translate("HTTP\nUSB HDMI\nSAVE THE PDF", asked=asked)
    assert asked == ["HTTP", "USB HDMI", "Save the pdf"]


def test_a_wrap_with_no_space_left_is_dropped():
    assert translate("Call\nus\n===", lambda _: "Appelez-nous", format="markdown") == "Appelez-nous\n==="


def test_terms_take_in_whole_names_and_leave_attributes():
    glossary = Glossary({"Node.js door": "nœud", "js": "no", "Apple": "Apple", "title": "no"})
    assert (
        translate("Open <b title='x'>Node.js door</b> app.js", glossary=glossary)
        == "Ouvrez <b title='x'>nœud</b> app.js"
    )
    assert [start for start, *_ in glossary.find("an apple, Apple")] == [10]


def test_spaces_are_added_between_sentences_from_a_language_without_them():
    model = {"你好。": "Hello.", "再见。": "Bye."}.get
    assert translate("你好。再见。", model, speller=Speller("zh", "en")) == "Hello. Bye."


def test_a_glossary_forces_its_terms():
    glossary = Glossary({"door": "huis", "red door": "portail <A>", "IT": "DSI", "C++": "C plus"})
    assert translate("Door and RED  DOOR, doors", glossary=glossary) == "Huis et PORTAIL <A>,  doors"
    assert translate("<b>red door</b> it IT C++", format="html", glossary=glossary) == (
        "<b>portail &lt;A&gt;</b> it DSI C plus"
    )
    assert translate("Open the door", lambda it: "Ouvrez" if "huis" in it else it, glossary=glossary).endswith(
        "huis"
    )


def test_the_memory_answers_for_a_text_a_line_or_a_sentence():
    memory = {"A. B.": "AB", "Close.": "<Fin> & co", "Save <b>it</b>.": "<b>Le</b> garder & co", "<i>x</i> y": "z"}
    assert translate(" A. B.\nOpen. Close. 🎉", recall=memory.get) == " AB\nOuvrez. <Fin> & co 🎉"
    assert translate("<p>Close.</p><p>Save <b>it</b>.</p><p><i>x</i> y</p>", format="html", recall=memory.get) == (
        "<p>&lt;Fin&gt; &amp; co</p><p><b>Le</b> garder &amp; co</p><p><i>x</i> y</p>"
    )
    assert translate("<i>x</i> y", format="xml", recall=memory.get) == "<i>x</i> y"
    assert translate("Close.", recall=memory.get, glossary=Glossary({"close": "clore"})) == "Clore."


@pytest.mark.parametrize(
    ("source", "target", "lessons"),
    [
        ("Open <b>%s</b>. Close {a}!", "Ouvrez <b>%s</b>. Fermez {a} !", [("Open X1.", "Ouvrez X1."), None]),
        ("Open %s.", "Ouvrez.", []),
        ("Open it.", "Ouvrez %s.", []),
        ("open the eReader?", "Ouvrir la liseuse ?", [("Open the eReader?", "Ouvrir la liseuse ?")]),
        ("Open %s in %s", "Dans %2$s ouvrir %1$s", [("Open X1 in X2", "Dans X2 ouvrir X1")]),
        ("_Open…", "Ouvrir(_O)...", [("Open", "Ouvrir")]),
        ("_Save %d files 🎉", "E_nregistrer %d fichiers 🎉", [("Save 12 files", "Enregistrer 12 fichiers")]),
        ("OPEN NOW", "OUVREZ-LA", [("Open now", "Ouvrez-la")]),
    ],
)
def test_training_pairs_are_prepared_as_requests_are(source, target, lessons):
    asked, found = [], list(prepared_pairs(source, target, Speller()))
    translate(source, asked=asked)
    assert found == [each or ("Close X1!", "Fermez X1 !") for each in lessons]
    assert [shown for shown, _ in found] == asked[: len(found)]
