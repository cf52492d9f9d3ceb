import csv
import gzip
import io
import zipfile
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from tunegate.core import OtherLanguages, TunegateError, Unit

PAIRS = [("Hello, you.", "Salut, toi."), ("Yes; no.", "Oui ; non."), ("Tea", "Thé")]
ROWS = "".join(f"{source}\t{target}\n" for source, target in PAIRS)


def pairs(reading):
    return [unit[:2] for unit in reading.examples]


def written(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


SAVED = {
    "plain.tsv": ROWS,
    "windows.tsv": "\ufeff" + ROWS.replace("\n", "\r\n"),
    "mac.tsv": ROWS.replace("\n", "\r"),
    "blank-rows.tsv": "\n\t\n" + ROWS.replace("\n", "\n\n"),
    "title.tsv": "Export of Monday\n\nSource Text\tTARGET_TEXT\n" + ROWS,
    "title-only.tsv": "Export of Monday\n" + ROWS,
    "languages.tsv": "English\tFrançais\n" + ROWS,
    "trailing-tabs.tsv": ROWS.replace("\n", "\t\t\n"),
    "quoted.tsv": written(PAIRS, delimiter="\t", quoting=csv.QUOTE_ALL),
    "hint.csv": "sep=;\r\n" + written(PAIRS, delimiter=";"),
    "tabs.csv": ROWS,
    "commas.csv": written(PAIRS),
    "SEMICOLONS.CSV": written(PAIRS, delimiter=";"),
    "reordered.csv": written([("id", "fr-FR", "en_US"), *((n, t, s) for n, (s, t) in enumerate(PAIRS))]),
    "packed.tsv.gz": gzip.compress(ROWS.encode()),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_gives_the_clean_pairs(read, name):
    assert pairs(read(SAVED[name], name)) == PAIRS


def test_in_a_tsv_a_quotation_mark_is_a_letter(read):
    rows = [('"Open', "« Ouvert"), ('"%s"', "« %s »"), ('6" wide', 'large de 6"')]
    assert pairs(read("".join(f"{source}\t{target}\n" for source, target in rows))) == rows


def test_a_domain_column_is_used_and_half_empty_rows_are_counted(read):
    reading = read("source,target,domain\na,b,law\nc,,law\nd,e,\n", "pairs.csv")
    assert reading.examples == [Unit("a", "b", "law"), Unit("d", "e")]
    assert reading.skipped == {"no source or no target": 1}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("1,a,b\n2,c,d\n", "3 columns; add a header row"),
        ("a,b\nc,d\nHello, you,Salut\n", "line 3 has more than 2 cells"),
        ('a,b\n"c,d\ne,f\n', "line 2 has a broken quotation mark"),
        ("source,target,translation\na,b,c\n", "could be the target column"),
        ("target,domain\na,b\n", "must name both"),
        ("Hello, you\nGoodbye\n", "line 2 has one cell"),
        ("de,fr\na,b\n", "other languages: de, fr"),
        ("source,target,date\na,b,01/02/2024\n", "line 2, '01/02/2024' could have the day or the month first"),
        ("source,target,date\na,b,soon\n", "line 2, 'soon' is not a full date"),
        ("source,target,region\na,b,EMEA\n", "line 2, 'EMEA' is not a region"),
        ("thé,b\n".encode("cp1252"), "not UTF-8"),
        ("a,b\n".encode("utf-16-le"), "not UTF-8"),
        ("", "no pair"),
    ],
)
def test_an_ambiguous_file_is_refused_with_the_cause(read, content, words):
    with pytest.raises(TunegateError, match=words):
        read(content, "pairs.csv")


def test_real_files_are_read_as_they_are(read, shared_pairs):
    for name in ("software-ui.train.tsv", "news.test.tsv", "dialogue.test.tsv", "product-help.train.tsv"):
        rows = [(source.strip(), target.strip()) for source, target in shared_pairs(name)]
        assert pairs(read("".join(f"{source}\t{target}\n" for source, target in rows))) == rows


cells = st.text('ab é,;"\n|', min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=8), st.sampled_from(",;\t"))
def test_whatever_a_spreadsheet_writes_comes_back(read, rows, separator):
    assert pairs(read(written([("source", "target"), *rows], delimiter=separator), "pairs.csv")) == rows


@pytest.mark.parametrize("heading", ["fr-CA", "FR_ca", "French (Canada)", "Target (fr-CA)"])
def test_a_heading_gives_the_region(read, heading):
    assert read(f"en\t{heading}\na\tb\n").examples == [Unit("a", "b", region="CA")]


@pytest.mark.parametrize("header", ["id\ten\tde", "id\tEnglish\tGerman", "id\ten\tfr-FR"])
def test_a_table_of_other_languages_says_so(read, header):
    with pytest.raises(OtherLanguages, match="en"):
        read(f"{header}\n1\ta\tb\n", languages=("en", "fr-CA"))


@pytest.mark.parametrize(
    "date",
    [
        "2024-01-31",
        "2024-01-31T01:00+01:00",
        "31/01/2024",
        "1/31/2024 12:00 AM",
        "31.1.2024",
        "45322",
        "Jan 31, 2024",
    ],
)
def test_a_date_with_one_meaning_is_read(read, date):
    assert read(f"source\ttarget\tdate\na\tb\t{date}\n").examples[0].dated == 1706659200


def test_a_weblate_table_gives_contexts_and_leaves_out_fuzzy_rows(read):
    reading = read("location,source,target,id,fuzzy,context\nx,a,b,,False,menu\nx,c,d,,True,\n", "fr.csv")
    assert (reading.examples, reading.skipped) == ([Unit("a", "b", context="menu")], {"fuzzy": 1})


def test_only_plainly_misaligned_pairs_are_left_out_and_no_terms(read):
    long = "The committee will publish its final report on the matter next week."
    content = f"{long}\t好。\n{long}\t委员会下周发布最终报告。\nWHO\t世界卫生组织\nLinux\tLinux\n"
    reading = read(content, languages=("en", "zh"))
    assert (len(reading.examples), reading.skipped) == (3, {"plainly misaligned": 1})
    assert len(read(content, languages=("en", "zh"), kind="glossary").examples) == 4


def workbook(**sheets):
    book, file = Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def test_a_workbook_gives_every_sheet_of_pairs(read):
    first = [["Report"], [], ["French", "English", "Date"], ["b", "a", datetime(2024, 1, 31)]]
    reading = read(workbook(notes=[["By", "Ann"]], first=first, second=[["source", "target"], [12, 12]]), "a.xlsx")
    assert reading.examples == [Unit("a", "b", dated=1706659200), Unit("12", "12")]
    assert reading.skipped == {"on a sheet without pairs": 1}
    assert pairs(read(workbook(bare=PAIRS), "a.xlsx")) == PAIRS


def test_a_workbook_that_is_not_one_or_expands_too_far_is_refused(read, monkeypatch):
    with zipfile.ZipFile(other := io.BytesIO(), "w") as archive:
        archive.writestr("a.txt", "a")
    for content in (b"a,b", other.getvalue()):
        with pytest.raises(TunegateError, match=r"Cannot read .*a\.xlsx"):
            read(content, "a.xlsx")
    monkeypatch.setattr("tunegate.plugins.formats.sheets._MOST_EXPANDED_BYTES", 1000)
    with pytest.raises(TunegateError, match="expands"):
        read(workbook(bare=PAIRS), "a.xlsx")


def test_a_gzipped_file_is_limited_by_what_it_expands_to(read, monkeypatch):
    monkeypatch.setattr("tunegate.plugins.formats.files.MOST_BYTES", 2**20)
    with pytest.raises(TunegateError, match="limit of 1 MB"):
        read(gzip.compress(b" " * 2**21), "a.jsonl.gz")


def test_json_lines_may_be_flat_or_nested(read):
    lines = '{"Source": "a", "target": "b", "domain": "law"}\n\n{"translation": {"fr_CA": "d", "en": "c"}}\n'
    reading = read(gzip.compress(f'{lines}{{"q": "e", "s": null}}'.encode()), "a.ndjson.gz")
    assert reading.examples == [Unit("a", "b", "law"), Unit("c", "d", region="CA")]
    assert reading.skipped == {"no source or no target": 1}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('{"q": "a", "s": "b"}\n{"q":', "line 2 is not JSON"),
        ("[1]", "line 1 is not a JSON object"),
        ('{"q": "a", "s": ["b"]}', "line 1, the target is not text"),
        ('{"q": "a", "s": "\\ud800"}', "line 1 holds half"),
        ('{"left": "a", "right": "b"}', "its keys: left, right"),
        ('{"translation": {"en": "a", "de": "b"}}', "other languages: de, en"),
    ],
)
def test_faulty_json_lines_are_refused_with_the_cause(read, content, words):
    with pytest.raises(TunegateError, match=words):
        read(content, "a.jsonl")
