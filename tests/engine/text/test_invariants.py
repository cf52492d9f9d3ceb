"""What holds for any text, whatever the model does."""

import random
import re
from collections import Counter
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.scripted import Speller, translate
from tunegate.engine.text import inline

SPANS = ["%s", "%d", "%2$s", "{city}", "{{a.b}}", "https://x.org/a?b=1", "a@x.org", "/usr/bin", "🎉", "王芳", "Zoë"]
WORDS = ["Open", "the", "door.", "NOW", "red,", "12", "X1", "[1]", "é", "?"]
SPACES = [" ", " ", " ", "  ", "\n", "\r\n", "\t", " \n\n "]
SYNTAX = [*"<>&*_`[]()!#|\\{}%-:/\"'=;", "<b>", "</b>", "<p>", "&amp;", "```", "](a)", "\ufdd2"]


def spaced(words):
    return st.lists(st.tuples(st.sampled_from(words), st.sampled_from(SPACES)).map("".join), max_size=25).map(
        "".join
    )


def unreliable(seed):
    """It shuffles, drops and repeats words, runs on, or says nothing."""

    def model(text):
        chance, words = random.Random(f"{seed}{text}"), text.split()
        chance.shuffle(words)
        return " ".join(chance.choice([words, words, words, words[1:], words + words[:1], words * 9, []]))

    return model


models = st.integers(0, 1000).map(unreliable)
spellers = st.sampled_from([Speller(), Speller(most=25)])
anything = st.text() | st.lists(st.sampled_from(SPANS + WORDS + SPACES + SYNTAX), max_size=30).map("".join)


@pytest.mark.parametrize("format", ["text", "markdown", "html", "xml"])
@given(text=anything, speller=spellers)
def test_a_model_that_copies_loses_nothing(format, text, speller):
    def letters(text):
        plain = re.sub("&(amp|lt|gt);", lambda it: {"amp": "&", "lt": "<", "gt": ">"}[it[1]], text)
        return Counter("".join(plain.replace("&amp;", "&").split()).upper())

    assert letters(translate(text, str, speller=speller, format=format)) == letters(text)


@given(spaced(SPANS + WORDS), models, spellers)
def test_protected_spans_and_whitespace_survive(text, model, speller):
    output = translate(text, model, speller=speller)
    assert [output.count(span) for span in SPANS] == [text.count(span) for span in SPANS]
    assert re.findall("%[sd]", output) == re.findall("%[sd]", text)
    assert re.findall(r"[\r\n\t]", output) == re.findall(r"[\r\n\t]", text)
    assert output.startswith(text[: len(text) - len(text.lstrip())])
    assert output.endswith(text[len(text.rstrip()) :])


@given(st.lists(st.sampled_from([*SPANS, *"aB1é ,.;?!'\"()-_", "www", "openFile", ";-)"])).map("".join))
def test_the_quick_look_misses_nothing(text):
    assert inline._UNUSUAL.search(text) or not (inline._IN_TEXT.search(text) or inline._IN_MARKDOWN.search(text))


trees = st.recursive(
    spaced([*WORDS, "&lt;", "&amp;", "{city}"]) | st.just("<img/>"),
    lambda inside: st.tuples(st.sampled_from(["b", "i", "a", "p", "code"]), st.lists(inside, max_size=4)).map(
        lambda it: f"<{it[0]}>{''.join(it[1])}</{it[0]}>"
    ),
    max_leaves=12,
)


def structure(element):
    """Siblings may change places."""
    own_text = "".join(filter(None, [element.text, *(child.tail for child in element)]))
    return element.tag, own_text.count("{city}"), sorted(map(structure, element))


@pytest.mark.parametrize("format", ["html", "xml"])
@given(parts=st.lists(trees, max_size=4), model=models, speller=spellers)
def test_tag_structure_survives(format, parts, model, speller):
    text = f"<div>{''.join(parts)}</div>"
    output = translate(text, model, speller=speller, format=format)
    assert structure(ElementTree.fromstring(output)) == structure(ElementTree.fromstring(text))
