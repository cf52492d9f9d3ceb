import gzip
import json
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tunegate.core import Spec, TunegateError, Unit
from tunegate.plugins.tabular import readers, sheet
from tunegate.plugins.tabular.schema import Roles, Schema, TableRows
from tunegate.plugins.tabular.tables import infer_schema, read_table, read_units

CLEAN = "at,amount,shop,y\n2024-01-02 09:05,1234.5,a b,0\n2024-01-13 13:30,-2,NA,1\n2024-02-01 00:00,,,0\n"
UNITS = [
    Unit({"amount": amount, "shop": shop, "at": at}, label, position=at)
    for at, amount, shop, label in [
        (1704186300.0, 1234.5, "a b", 0),
        (1705152600.0, -2.0, "NA", 1),
        (1706745600.0, None, None, 0),
    ]
]


@pytest.fixture
def write(tmp_path):
    def write(content, name="t.csv"):
        data = content.encode() if isinstance(content, str) else content
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return tmp_path / name

    return write


def units(path, **roles):
    return list(read_units(path, infer_schema(path, Roles(label="y", **roles))).examples)


def dated(*days):
    return CLEAN.replace("2024-01-02", days[0]).replace("2024-01-13", days[1]).replace("2024-02-01", days[2])


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "sep=|\n" + CLEAN.replace(",", "|"),
        "Payments, by day, all shops, as of March, final\n,,,\n\n" + CLEAN.replace("\n", "\n,,,\n\n"),
        CLEAN.replace(",", ";").replace("1234.5", "1.234,50"),
        CLEAN.replace(",", ";").replace("1234.5", "1\u00a0234,5 €"),
        CLEAN.replace("1234.5", '"$1,234.50"').replace("-2,", "($2.00),"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n2024-01-13", "\nat,amount,shop,y\n2024-01-13"),
        "".join(f"{index or ''},{line}\n" for index, line in enumerate(CLEAN.splitlines())),
        dated("02/01/2024", "13/01/2024", "01/02/2024"),
        dated("1/2/2024", "1/13/2024", "2/1/2024").replace("13:30", "1:30 PM"),
        dated("02.01.2024", "13.01.2024", "01.02.2024"),
        dated("2-Jan-2024", "13 January 2024", "Feb 1 2024"),
    ],
)
@pytest.mark.parametrize("name", ["t.csv", "t.tsv.gz"])
def test_a_file_as_people_save_it_gives_the_clean_result(write, content, name):
    assert units(write(content, name), time="AT") == UNITS
    assert read_table(write(content, name), ["y"]).equals(read_table(write(CLEAN), ["y"]))


@pytest.mark.parametrize(
    ("content", "roles", "message"),
    [
        (dated("01/02/2024", "01/03/2024", "02/03/2024"), {"time": "at"}, "line 2, column 'at'.*like 2024-12-31"),
        (dated("13/02/2024", "01/13/2024", "02/03/2024"), {"time": "at"}, "line 3, .*different orders"),
        (CLEAN.replace("13:30", "25:30"), {"time": "at"}, "line 3, .*not a time of day"),
        (CLEAN.replace("2024-01-13 13:30", ""), {"time": "at"}, "line 3, .*time is missing"),
        ("x;y\n5;0\n1.234;1\n", {}, "line 3, column 'x'.*thousands separator"),
        ("x;y\n1,5;0\n2,5;0\n1.5;1\n", {}, "line 4, column 'x'.*decimal mark"),
        ("x,y\n$1,0\n€2,1\n", {}, "mixes currencies"),
        ('x,z,y\n1,"a\nb",0\n\n2,a,1\noops,a,0\n', {}, "line 6, column 'x': 'oops' is not a number.*`text`"),
        ("x,y\n1,0\n1e999,1\n", {}, "line 3, .*infinite"),
        ("x,y\n1,0\n2\n", {}, "has 2 cells, but line 3 has 1"),
        ('x,y\n1,0\n"2,1\n', {}, "line 3 has a broken quotation mark"),
        ("x,y\n1,0\né,1\n".encode("latin-1"), {}, "line 3 is not UTF-8"),
        ("x,n,y\n1,1.23E+17,0\n2,5,1\n", {"id": "n"}, "line 2, .*lost digits"),
        ("a;b\n1,5;2,5\n", {}, "no column 'y'; its columns are 'a', 'b'"),
        (CLEAN, {"ignore": ["shops"]}, r"no column 'shops' \(is it 'shop'"),
        (CLEAN, {"id": "Y"}, "'y' is given as both `label` and `id`"),
        ("x,X ,y\n1,2,0\n", {}, "two columns are named 'X'"),
        ("x,y\n1,0\n2,NA\n", {}, "'y' has only the value '0'"),
        ("x,y\n1,a\n2,b\n3,c\n", {}, "'a', 'b', 'c'; set `positive`"),
        ("x,y\n1,a\n2,b\n", {}, "set `positive`"),
        (CLEAN, {"positive": "fraud"}, "`positive` is 'fraud'"),
        (CLEAN, {"ignore": ["amount", "shop"]}, "no column is left.*'at'"),
        ("x,y\n", {}, "no rows"),
        ("", {}, "it is empty"),
    ],
)
def test_a_fault_names_its_place(write, content, roles, message):
    with pytest.raises(TunegateError, match=f"Cannot read .*t.csv: .*{message}"):
        units(write(content), **roles)


def test_other_columns_settle_the_decimal_mark(write):
    assert read_table(write("x;y\n1.234;0,5\n"), ["y"])["x"].tolist() == [1234]
    assert read_table(write("x;y\n1.234;0.5\n"), ["y"])["x"].tolist() == [1.234]


@pytest.mark.parametrize(
    ("values", "positive", "labels"),
    [
        ("1 1.0 0", None, [1, 1, 0]),
        ("TRUE true False", None, [1, 1, 0]),
        ("Yes yes no None", None, [1, 1, 0]),
        ("+1 1 -1", None, [1, 1, 0]),
        ("legit fraud legit ?", None, [0, 1, 0]),
        ("none fraud none", None, [0, 1, 0]),
        ("0 1 0", 0, [1, 0, 1]),
        ("1 2 3", 2, [0, 1, 0]),
    ],
)
def test_labels(write, values, positive, labels):
    path = write("x,y\n" + "".join(f"1,{value}\n" for value in values.split()))
    assert [unit.label for unit in units(path, positive=positive)] == labels


def test_columns_are_sorted_by_use(write):
    lines = [f"u{n},01/02/2024,,{n},{n % 3},{'ab'[n % 2]},x,0.{n},{n % 2}\n" for n in range(30)]
    path = write("user,born,blank,N,zip,shop,note,p,y\n" + "".join(lines))
    schema = infer_schema(path, Roles(label="Y", score="p", text=["ZIP"], ignore=["note"]))
    assert (schema.label, schema.numbers, schema.texts) == ("y", ["N"], ["zip", "shop"])
    assert schema.unused == ["user", "born", "blank"]
    assert infer_schema(write("p,y\n.1,0\n.9,1\n"), Roles(label="y", score="p")).required == ["p"]


def test_a_frame_has_numbers_dates_and_exact_ids(write):
    path = write("n,zip,day,Price\n9007199254740993,01,2024-01-02,1.5\n1,02,,NA\n")
    frame = read_table(path, ["price"], text=["zip"])
    assert frame.iloc[0].tolist() == ["9007199254740993", "01", pd.Timestamp("2024-01-02", tz=UTC), 1.5]
    assert frame.loc[1, ["day", "price"]].isna().all()


def test_a_grown_or_filled_in_file_keeps_its_contexts(write):
    for time, before, after in [("at", ["#2"], ["", "#2", "#3"]), (None, ["#2"], ["#1", "#2", "#3"])]:
        schema = Schema(label="y", time=time, numbers=["x"])
        reading = read_units(write("at,x,y\n1,1,\n1,1,0\n"), schema)
        assert ([unit.context for unit in reading.examples], reading.skipped) == (before, {"no label": 1})
        grown = read_units(write("AT,X,Y\n1,1,1\n1,1,0\n1,1,0\n"), schema)
        assert [unit.context for unit in grown.examples] == after


def test_the_reader_takes_either_half_when_there_is_an_id(write):
    schema = Schema(label="y", id="id", numbers=["x", "z"])
    spec = Spec(name="fraud", kind="classifier", base="", options={"schema": json.loads(schema.model_dump_json())})
    (reader,) = readers()
    assert list(reader.read(write("id,y\n7,1\n8,\n"), spec).examples) == [Unit(None, 1, id="7")]
    whole = Unit({"x": 2.0, "z": 3.0, "id": "7"}, None, id="7")
    assert list(reader.read(write("z,id,x\n3,7,2\n"), spec).examples) == [whole]
    assert list(reader.read(write("z,id,x\n"), spec).examples) == []
    with pytest.raises(TunegateError, match="no column 'z'"):
        reader.read(write("id,x,y\n7,2,1\n"), spec)


def test_dates_that_lost_their_format_are_refused(write):
    schema = infer_schema(write(CLEAN), Roles(label="y", time="at"))
    with pytest.raises(TunegateError, match="count of days"):
        read_units(write("at,amount,shop,y\n45293.4,1,a,0\n"), schema)


def test_parquet_types(tmp_path):
    columns = {
        "at": [date(2024, 1, 1)] * 2,
        "small": pa.array([0.1, float("nan")], pa.float32()),
        "money": [Decimal("1.234"), None],
        "shop": pa.array(["a", None]).dictionary_encode(),
        "online": [True, None],
        "nothing": [None, None],
        "list": [[1], []],
        "bytes": [b"\xff", b""],
        "__index_level_0__": [4, 5],
        "y": [True, False],
    }
    pq.write_table(pa.table(columns), path := tmp_path / "t.parquet")
    first, second = units(path, time="at")
    assert first.input == {"small": 0.1, "money": 1.234, "shop": "a", "online": "true", "at": 1704067200.0}
    assert list(second.input.values()) == [None] * 4 + [1704067200.0]
    assert len(read_table(path, ["y"])) == 2


@pytest.mark.parametrize("name", ["t.csv", "t.parquet"])
@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_ROWS", "MOST_COLUMNS", "MOST_CELLS"])
def test_limits(write, monkeypatch, name, limit):
    path = write(CLEAN, name)
    if name.endswith("parquet"):
        with pytest.raises(TunegateError, match="not a sound Parquet file"):
            read_table(path, ["y"])
        pd.read_csv(path).to_parquet(path)
    monkeypatch.setattr(sheet, limit, 2)
    with pytest.raises(TunegateError, match="over the limit"):
        read_table(path, ["y"])


ROWS = st.fixed_dictionaries(
    {
        "amount": st.none() | st.floats(allow_nan=False, allow_infinity=False),
        "shop": st.none()
        | st.sampled_from(["NA", "1.0", "True", " a "])
        | st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=8),
        "code": st.none() | st.integers(-5, 5),
        "at": st.datetimes(datetime(1900, 1, 1), datetime(2200, 1, 1)),
        "id": st.integers(0, 2**63 - 1),
        "y": st.integers(0, 1),
    }
)


@given(st.lists(ROWS, min_size=1, max_size=6), st.sampled_from([None, UTC, timezone(timedelta(hours=-5))]))
def test_json_csv_and_parquet_agree(tmp_path_factory, rows, zone):
    schema = Schema(label="y", time="at", id="id", numbers=["amount"], texts=["shop", "code"])
    rows = [row | {"at": row["at"].replace(tzinfo=zone)} for row in rows]
    expected = TableRows(schema).units(json.loads(json.dumps(rows, default=datetime.isoformat)))
    for row, unit in zip(rows, expected, strict=True):
        assert (unit.input["amount"], unit.id, unit.label) == (row["amount"], str(row["id"]), row["y"])
        assert unit.position == row["at"].replace(tzinfo=zone or UTC).timestamp()
    folder, frame = tmp_path_factory.mktemp("formats"), pd.DataFrame(rows)
    frame.to_parquet(folder / "t.parquet")
    frame.to_csv(folder / "t.csv", lineterminator="\r\n")
    for name in ("t.parquet", "t.csv"):
        assert json.dumps(list(read_units(folder / name, schema).examples)) == json.dumps(expected)
