import random

import pytest
from lxml import etree
from translate.storage.xliff import xlifffile

from tunegate.core import Spec, Unit
from tunegate.plugins.formats import readers
from tunegate.plugins.labels.xliff_job import write_job

PIECES = [
    *"aZé保😀<>&\"' \t\n\r\0\x04\x0b\x1f\x85\xa0\u2028\ufffe\uffff_",
    *("  ", "\r\n", "<b>", '<g id="1">', "&amp;", "]]>", "<!--", "_x0004_", "_x005F_", "_x0041", "x0004_", "%s"),
]


@pytest.fixture
def read(tmp_path):
    def read(content, languages=("en", "fr")):
        (tmp_path / "job.xlf").write_bytes(content)
        [reader] = [each for each in readers() if each.name == "xliff"]
        spec = Spec(name="system", kind="translation", base="0", languages=languages)
        reading = reader.read(tmp_path / "job.xlf", spec)
        return list(reading.examples), dict(reading.skipped)

    return read


def filled(job, translate, **attributes):
    """As a tool would. `translate` sees the source as the file spells it."""
    root = etree.fromstring(job)
    for source, target in root.iterfind(".//{*}trans-unit"):
        target.text = translate(source.text)
        target.attrib.clear()
        target.attrib.update(attributes)
    return etree.tostring(root)


def test_a_job_is_xliff_1_2_with_empty_targets():
    root = etree.fromstring(write_job(["Press  <b>Save</b> & go", "Bye"], ("en", "pt-BR"), "Help", "job-1"))
    assert (root.tag, root.get("version")) == ("{urn:oasis:names:tc:xliff:document:1.2}xliff", "1.2")
    assert dict(root[0].attrib) == {
        "original": "tunegate-job/help/job-1",
        "source-language": "en",
        "target-language": "pt-BR",
        "datatype": "plaintext",
        "category": "help",
    }
    units = root.findall("{*}file/{*}body/{*}trans-unit")
    assert [(unit.get("id"), unit.xpath("string(@xml:space)"), unit[0].text) for unit in units] == [
        ("1", "preserve", "Press  <b>Save</b> & go"),
        ("2", "preserve", "Bye"),
    ]
    assert [(target.text, target.get("state")) for _, target in units] == [(None, "needs-translation")] * 2


@pytest.mark.parametrize("attributes", [{"state": "needs-translation"}, {"state": "translated"}, {}])
@pytest.mark.parametrize("seed", range(10))
def test_any_text_comes_back_in_its_domain(read, seed, attributes):
    chance = random.Random(seed)
    sources = [
        f"{chance.choice('yn')}{''.join(chance.choices(PIECES, k=chance.randrange(12)))}." for _ in range(40)
    ]
    domain = chance.choice(["general", "support chat", "légal_2.0", "医療"])
    job = write_job(sources, ("en", "fr"), domain, "".join(chance.choices([*PIECES, "/"], k=6)))
    units, skipped = read(filled(job, lambda text: f"«{text}»" if text[0] == "y" else "", **attributes))
    assert units == [Unit(source, f"«{source}»", domain, "") for source in sources if source[0] == "y"]
    assert skipped == {"no source or no target": len(sources) - len(units)}


def test_a_job_survives_translate_toolkit(read):
    store = xlifffile.parsestring(write_job(["Two  spaces", "Left out"], ("en", "fr-CA"), "legal", "job"))
    store.units[0].target = "Deux  espaces"
    assert read(bytes(store), ("en", "fr-CA")) == (
        [Unit("Two  spaces", "Deux  espaces", "legal", "", "CA")],
        {"no source or no target": 1},
    )


@pytest.mark.parametrize(
    ("target", "attributes"),
    [
        ("Menu", {"state": "needs-translation"}),
        ("Carte", {"state": "needs-translation", "state-qualifier": "mt-suggestion"}),
        ("Carte", {"state": "needs-review-translation"}),
    ],
)
def test_copies_suggestions_and_drafts_are_not_answers(read, target, attributes):
    job = write_job(["Menu"], ("en", "fr"), "ui", "job")
    assert read(filled(job, lambda _: target, **attributes)) == ([], {"fuzzy": 1})


def test_a_confirmed_copy_is_an_answer(read):
    job = write_job(["Menu"], ("en", "fr"), "ui", "job")
    assert read(filled(job, str, state="translated")) == ([Unit("Menu", "Menu", "ui")], {})


def test_other_peoples_files_are_read_as_before(read):
    job = write_job(["a\x04"], ("en", "fr"), "ui", "job").replace(b"tunegate-job", b"src")
    assert read(filled(job, lambda _: "b", state="needs-translation")) == ([], {"fuzzy": 1})
    assert read(filled(job, lambda _: "b")) == ([Unit("a_x0004_", "b", None)], {})


def test_half_a_character_is_replaced(read):
    job = write_job(["Hi \ud83d"], ("en", "fr"), "ui", "job")
    assert read(filled(job, lambda _: "Salut")) == ([Unit("Hi \ufffd", "Salut", "ui")], {})


def test_a_domain_that_could_not_come_back_is_refused():
    with pytest.raises(ValueError, match="a domain has at most"):
        write_job(["Hi"], ("en", "fr"), "a/b", "job")
