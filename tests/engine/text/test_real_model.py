import asyncio
import json
import re
from collections import Counter
from pathlib import Path

import pytest

from tunegate.engine import Glossary, TextOptions, Translator

CASES = [json.loads(line) for line in Path(__file__).with_name("cases.jsonl").read_text("utf-8").splitlines()]


@pytest.fixture(scope="module")
def t5():
    return Translator.load("google-t5/t5-small", "en", "fr")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_a_case_that_breaks_a_bare_model(t5, case):
    text = case["q"]
    [output] = t5.translate([text], options=TextOptions(case.get("format", "text")))
    assert [output.count(each) for each in case.get("keep", [])] == [
        text.count(each) for each in case.get("keep", [])
    ]
    assert [each for each in case.get("mention", []) if not re.search(each, output, re.IGNORECASE)] == []
    assert output == text or not case.get("same")
    assert len(output) <= 3 * len(text) + 20


def test_symbols_that_the_tokenizer_would_change_stay(t5):
    [output] = t5.translate(["The Acme™ room has 20 m² and costs ½ of it."])
    assert all(each in output for each in ("™", "m²", "½"))


def test_a_term_is_forced(t5):
    options = TextOptions(glossary=Glossary({"dashboard": "cockpit", "ticket": "demande d’aide"}))
    [output] = t5.translate(["Open the dashboard to see your ticket."], options=options)
    assert re.fullmatch("Ouvr.* cockpit .* demande d’aide.", output)


def test_alternatives_differ_and_keep_placeholders(t5):
    [found, nothing] = asyncio.run(t5.alternatives_async(["We will send the order to {city} soon.", "42"], 3))
    assert len(found) == len(set(found)) >= 3
    assert all("{city}" in each for each in found)
    assert nothing == ["42"]


@pytest.mark.parametrize("domain", ["software-ui", "product-help"])
def test_every_placeholder_and_tag_of_real_text_survives(t5, shared_pairs, domain):
    kept = re.compile(r"</?\w+>|%[\d.$]*l*[a-z]|#[A-Z\d]+#")
    texts = [source for source, _ in shared_pairs(f"{domain}.test.tsv") if kept.search(source)]
    found = [[Counter(kept.findall(text)) for text in side] for side in (t5.translate(texts), texts)]
    assert len(texts) > 10
    assert found[0] == found[1]
