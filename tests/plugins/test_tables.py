import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tunegate.core import Spec, TunegateError
from tunegate.plugins.tables import TableReader

SPEC = Spec(name="en-fr", kind="translation", base="0", languages=("en", "fr"))
PAIRS = [("Hello, you.", "Salut, toi."), ("Yes; no.", "Oui ; non."), ("Tea", "Thé")]
ROWS = "".join(f"{source}\t{target}\n" for source, target in PAIRS)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def read(content, name="pairs.tsv"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return TableReader().read(folder / name, SPEC)

    return read


def pairs(reading):
    return [(source, target) for source, target, _ in reading.examples]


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
    assert reading.examples == [("a", "b", "law"), ("d", "e", None)]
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
        ("de,fr\na,b\n", "header names other languages"),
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
