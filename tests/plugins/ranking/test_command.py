import gzip
import json

import pytest
from typer.testing import CliRunner

from tunegate.cli.main import app
from tunegate.core import TunegateError
from tunegate.plugins.ranking.segments import Segment
from tunegate.plugins.ranking.table import LABELS, read_segments

HEADER = "segment_id\tsystem\tsource\toutput\treference\thuman_score\n"


def rank(*arguments):
    return CliRunner().invoke(app, ["rank", *map(str, arguments)], catch_exceptions=False).stdout


def table(path, segments, columns=6):
    rows = [HEADER.split()] + [
        [f"{number:03}", system, each.source, output, each.reference, str(score)]
        for number, each in enumerate(segments)
        for system, output, score in zip(each.systems, each.outputs, each.scores, strict=True)
    ]
    path.write_text("".join("\t".join(row[:columns]) + "\n" for row in rows))
    return path


@pytest.mark.parametrize(
    ("columns", "options", "target"), [(6, [], "human"), (5, [], "chrf"), (6, ["--target", "chrf"], "chrf")]
)
def test_train_and_pick_among_new_systems(made_up, tmp_path, columns, options, target):
    known = table(tmp_path / "known.tsv", made_up(100, 0), columns)
    assert json.loads(rank("train", known, "--out", tmp_path / "r", "--json", *options))["target"] == target
    segments = made_up(30, 1, "xyz")
    picked = rank("pick", table(tmp_path / "new.tsv", segments, 4), "--ranker", tmp_path / "r", "--json")
    assert json.loads(picked) == {f"{at:03}": "xyz"[each.scores.index(90)] for at, each in enumerate(segments)}


def test_pick_reads_no_labels(trained, tmp_path):
    trained.save(tmp_path)
    (tmp_path / "t.tsv").write_text(HEADER + "1\ta\tban\t\tone\tsuperb\n1\tb\tban\tabra\tanother\t0\n")
    assert rank("pick", tmp_path / "t.tsv", "--ranker", tmp_path) == "1\tb\tabra\n"


def test_evaluate(made_up, tmp_path):
    path = table(tmp_path / "t.tsv", made_up(60, 0))
    rows = json.loads(rank("evaluate", path, "--folds", 2, "--json"))["selectors"]
    assert (rows["random"]["score"], rows["oracle"]["score"]) == (60, 90)
    assert rows["pairwise, independent"]["gap_closed"] > 0.8
    assert "best system, hindsight" in rank("evaluate", table(path, made_up(4, 0)), "--folds", 2)
    with pytest.raises(TunegateError, match="5 folds need 10 different sources"):
        rank("evaluate", path)


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ("1\ta\ts\to\t\t\n", [], "no values in a column 'human_score' or 'reference'"),
        ("1\ta\ts\to\tr\t\n", ["--target", "human"], "no values in a column 'human_score' to"),
        ("1\ta\ts\to\tr\t1\n", [], "two outputs with different scores"),
    ],
)
def test_nothing_to_learn_from(tmp_path, rows, options, message):
    (tmp_path / "t.tsv").write_text(HEADER + rows)
    with pytest.raises(TunegateError, match=message):
        rank("train", tmp_path / "t.tsv", "--out", tmp_path / "r", *options)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.tsv", HEADER + '07\ta\t"Hi, you\tnull\tr\t-1.5\n07\tb\t"Hi, you\t\n'),
        ("t.tsv.gz", HEADER + '07\ta\t"Hi, you\tnull\tr\t-1.5\n' + HEADER + '07\tb\t"Hi, you\t\tr\tNA\n'),
        ("t.csv", HEADER.replace("\t", ",") + '07,a,"""Hi, you",null,r,-1.5\n07,b,,,,\n'),
        (
            "t.csv",
            "\ufeffScores\r\n\r\nSystem;Segment ID;Source;Output;Reference;Human score\r\n"
            'a;07;"""Hi, you";null;r;-1,5\r\nb;07;;;;',
        ),
    ],
)
def test_forms_of_a_table(tmp_path, name, content):
    (tmp_path / name).write_bytes(gzip.compress(content.encode()) if name.endswith("gz") else content.encode())
    expected = Segment('"Hi, you', ["null", ""], [-1.5, None], "r", ["a", "b"])
    assert read_segments(tmp_path / name, LABELS) == {"07": expected}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it is empty"),
        (HEADER, "no rows"),
        ("1\ta\ts\to\n", "no header row"),
        (HEADER.replace("output", "ouput"), r"no column 'output' \(is it 'ouput'\?\)"),
        (HEADER + "1\ta\ts\to\tr\tgood\n", "line 2, column 'human_score': 'good' is not a number"),
        (HEADER + "1\ta\ts\to\tr\t1e200\n", "line 2, column 'human_score': the number is too large"),
        (HEADER + "1\ta\ts\to\n\n1\ta\ts\to\n", "line 4, column 'system': segment '1' already has a row for 'a'"),
        (HEADER + "1\ta\ts\to\n1\tb\tt\to\n", "line 3, column 'source': an earlier row of '1' has another text"),
        (HEADER + "\ta\ts\to\n", "line 2, column 'segment_id': the cell is empty"),
        (HEADER + "1\ta\ts\t\n", "column 'output' is empty"),
        (HEADER + "1\ta\ts\n", "has 6 cells, but line 2 has 3"),
        (HEADER + "1\ta\ts\to\tp\tr\t1\n", "has 6 cells, but line 2 has 7"),
        (HEADER + "1\ta\ts\tcafé\n", "line 2 is not UTF-8"),
    ],
)
def test_faults_name_their_place(tmp_path, content, message):
    (tmp_path / "t.tsv").write_bytes(content.encode("latin-1"))
    with pytest.raises(TunegateError, match=rf"Cannot read .*t\.tsv: .*{message}"):
        read_segments(tmp_path / "t.tsv", LABELS)
