"""Here ~ stands for a no-break space and ^ for a narrow one."""

import random
import re

import pytest
from pydantic import ValidationError

from tests.support.scripted import translate, word_for_word
from tunegate.engine import Glossary
from tunegate.engine.text.typography import Typography
from tunegate.engine.text.typography_learning import learn
from tunegate.engine.text.typography_spots import BEFORE


def spelt(text):
    return text.replace("~", "\xa0").replace("^", "\u202f")


def style(apostrophe, quotes, inside, before, ellipsis):
    marks = {"opening_quote": quotes[0], "closing_quote": quotes[1], "inside_quotes": spelt(inside)}
    return Typography(
        apostrophe=apostrophe, ellipsis=ellipsis, **marks, **dict.fromkeys(BEFORE.values(), spelt(before))
    )


FRENCH, SWISS = style("’", "«»", "~", "~", "…"), style("’", "«»", "^", "^", "…")
GERMAN, ENGLISH, TYPED = (
    style("’", "„“", "", "", "…"),
    style("’", "“”", "", "", "…"),
    style("'", '""', "", "", "..."),
)
STYLES = [FRENCH, SWISS, GERMAN, ENGLISH, TYPED, style("’", "»«", "", " ", "..."), style("’", "””", "", "", "…")]
KEPT = [
    *("https://x.org/l'a?b=1;c", "12:30", '`a ? "b" : l\'c...`', '<a title="l\'a : b!"/>', "&amp;", "&#39;"),
    *(
        "%s",
        "%'d",
        "{a ? b : 'c'}",
        '{{ _("l\'a...") }}',
        "a@x.org",
        ":name",
        "C:\\a\\b.txt",
        "<code>l'a: b</code>",
    ),
]
PROSE = [*"l'eau d’or oui non 5% OUI etc. mot... mot… quoi? ah! ainsi: puis; (oui) 'mot' ? ! : ;".split(), "5 %"]
QUOTED = ['"{}"', "« {} »", "“{}”", "„{}“", "«{}»", "*{}*", "<b>{}</b>", "{}", "{}", "{}"]


def prose(seed):
    chance = random.Random(seed)
    words = (
        " ".join(chance.choices(PROSE * 2 + KEPT, k=chance.randint(1, 4))) for _ in range(chance.randint(1, 5))
    )
    return " ".join(chance.choice(QUOTED).format(each) for each in words)


@pytest.mark.parametrize(
    ("typography", "text", "expected"),
    [
        (FRENCH, "L'eau: \"c'est 5% , non ?\" Oui; ah?! Bon...", "L’eau~: «~c’est 5~% , non~?~» Oui~; ah~?! Bon…"),
        (SWISS, "Il dit : « oui »!", "Il dit^: «^oui^»^!"),
        (GERMAN, "Er sagt : « ja » und “nein\" , geht's ?", "Er sagt: „ja“ und „nein“ , geht’s?"),
        (ENGLISH, "The users' \"don't\" and 'this' one", "The users’ “don’t” and 'this' one"),
        (TYPED, "„Ja“, »so« l’eau…", '"Ja", "so" l\'eau...'),
        (FRENCH, '"Un “mot” ici" et l\'"eau"', "«~Un “mot” ici~» et l’«~eau~»"),
        (FRENCH, '"Il commence\net finit."', "«~Il commence\net finit.~»"),
        (FRENCH, "l'<b>eau</b>: d'%s, d'_ouvrir **Note:** oui", "l’<b>eau</b>~: d’%s, d’_ouvrir **Note~:** oui"),
        (FRENCH, "Voir https://x.org/a?b: oui", "Voir https://x.org/a?b~: oui"),
        (style("’", "「」", "", "", "…"), "他说“你好”了", "他说「你好」了"),
    ],
)
def test_apply(typography, text, expected):
    assert typography.apply(text) == spelt(expected)


@pytest.mark.parametrize(
    "text",
    [
        *("À 12:30, 16:9, a != b, x[1:], 7 % 3, std::map", 'Un écran de 5" ou ""', "Oui :) ;) (?)", "%s: %d%"),
        *('print("l\'a"), x = "b", b\'c\', ["d"]', "```\nl'a: b\n```", "Oui&nbsp;: non", "Voir ![a](b.png) ...."),
    ],
)
def test_what_is_not_prose_stays(text):
    assert FRENCH.apply(text) == text


@pytest.mark.parametrize("typography", STYLES)
def test_apply_is_idempotent_and_changes_only_typography(typography):
    def rest(text):
        return re.sub("[ \xa0\u202f'’\"“”„«».…]", "", text)

    for text in map(prose, range(400)):
        once = typography.apply(text)
        assert typography.apply(once) == once
        assert rest(once) == rest(text)
        assert [once.count(span) for span in KEPT] == [text.count(span) for span in KEPT]


@pytest.mark.parametrize("typography", STYLES)
def test_a_style_is_learnt_back(typography):
    texts = [typography.apply(f'L\'an {n}: "oui"; {n}% de plus! Non? Bon...') for n in range(5)]
    assert learn(texts) == typography == Typography.model_validate_json(typography.model_dump_json())


@pytest.mark.parametrize(
    ("curly", "straight", "expected"), [(5, 0, "’"), (4, 0, None), (80, 20, "’"), (79, 21, None), (1, 6, "'")]
)
def test_a_convention_needs_a_clear_majority(curly, straight, expected):
    texts = [f"l’an {n}" for n in range(curly)] + [f"l'an {n}" for n in range(straight)]
    assert learn(texts) == Typography(apostrophe=expected)


def test_no_text_decides_alone():
    assert not learn(["l’eau " * 50, *["d’or"] * 50])


def test_spaces_in_quotes_need_not_be_of_one_kind():
    texts = [spelt(f"«{space}mot {n}{space}»") for n, space in enumerate("~~~~  ")]
    assert learn(texts) == Typography(opening_quote="«", closing_quote="»", inside_quotes="\xa0")


def test_nothing_is_learnt_from_code_tags_or_placeholders():
    assert not learn([f'Voir {span} et f("a") en {n}' for span in KEPT for n in range(9)])


def test_describe_and_truth():
    assert FRENCH.model_copy(update={"before_semicolon": "", "before_percent": None}).describe() == [
        "curly apostrophes (’)",
        "quotation marks « and »",
        "a no-break space inside quotation marks",
        "no space before ;",
        "a no-break space before : ! ?",
        "an ellipsis as one character",
    ]
    assert (bool(Typography()), Typography().describe(), bool(Typography(before_colon=""))) == (False, [], True)


@pytest.mark.parametrize("fields", [{"apostrophe": "<"}, {"opening_quote": "«"}, {"before_colon": "\n"}])
def test_a_style_cannot_write_just_anything(fields):
    with pytest.raises(ValidationError):
        Typography(**fields)


def french(text):
    return word_for_word(text).replace("water", "l'eau")


@pytest.mark.parametrize(
    ("format", "text", "expected"),
    [
        ("text", 'Open "the door. Close water" now…', "Ouvrez «~la porte. Fermez l’eau~» maintenant…"),
        ("markdown", "Open [water](a'b \"c\"): `a'b`!", "Ouvrez [l’eau](a'b \"c\")~: `a'b`~!"),
        ("html", '<p title="a\'b?">Open "<b>water</b>"?</p>', '<p title="a\'b?">Ouvrez «~<b>l’eau</b>~»~?</p>'),
        (
            "html",
            'Open <i translate="no">a\'b!</i> water!',
            'Ouvrez <i translate="no">a\'b!</i> l’eau~!',
        ),
        ("xml", "<a b='c'>Open &quot;water&quot; &amp; &x;</a>", "<a b='c'>Ouvrez «~l’eau~» &amp; &x;</a>"),
    ],
)
def test_the_pipeline_styles_what_the_model_wrote(format, text, expected):
    assert translate(text, french, format=format, typography=FRENCH) == spelt(expected)


@pytest.mark.parametrize("format", ["text", "markdown", "html", "xml"])
def test_memory_terms_and_untranslated_text_stay(format):
    def model(text):
        return "" if "won't" in text else french(text)

    memory = {"Stored one.": 'C\'est "ça"!', "Stored. Twice.": "L'un! L'autre!"}
    options = {
        "format": format,
        "typography": FRENCH,
        "recall": memory.get,
        "glossary": Glossary({"gold": "l'or!"}),
    }
    output = translate("Stored one. Open gold and water! It won't go!", model, **options)
    assert output == spelt("C'est \"ça\"! Ouvrez l'or! et l’eau~! It won't go!")
    assert [translate(text, model, **options) for text in memory] == list(memory.values())


@pytest.mark.parametrize("format", ["text", "markdown", "html", "xml"])
def test_a_style_changes_neither_the_questions_nor_the_markup(format):
    kept = ["https://x.org/l'a?b=1;c", "12:30", '<a title="l\'a : b!"/>', "%'d", "{a ? b : 'c'}", "<b>", "</b>"]
    for seed in range(200):
        text, asked = prose(seed), ([], [])
        plain = translate(text, french, asked[0], format=format)
        styled = translate(text, french, asked[1], format=format, typography=STYLES[seed % len(STYLES)])
        assert asked[0] == asked[1]
        assert re.findall(r"[\w<>&*]", styled) == re.findall(r"[\w<>&*]", plain)
        assert [styled.count(span) for span in kept] == [plain.count(span) for span in kept]


def test_signs_that_the_model_cannot_spell_are_styled_too():
    assert translate("“Open the door!”", typography=FRENCH) == spelt("«~Ouvrez la porte~!~»")
