import json
import subprocess
import sys

import pytest

from tunegate.core import TunegateError, Unit
from tunegate.plugins.tabular.schema import Roles, Schema, TableRows

ROW = {"amount": 12.5, "shop": "a"}
NEW_YEAR = 1704067200.0


def rows(**roles):
    return TableRows(Schema(label="fraud", numbers=["amount"], texts=["shop"], **roles))


def test_checking_rows_loads_no_table_library():
    code = "import sys, tunegate.plugins.tabular.schema; assert not {'pandas', 'pyarrow'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, timeout=60)


@pytest.mark.parametrize(("given", "kept"), [(1, "1"), (0, "0"), (True, "true"), (False, "false"), ("x", "x")])
def test_positive_may_be_any_toml_scalar(given, kept):
    assert Roles(label="y", positive=given).positive == kept


@pytest.mark.parametrize(
    ("column", "spellings", "value"),
    [
        ("amount", [1, 1.0, "1", " 1.0 ", "1e0"], 1.0),
        ("amount", [0, -0.0, "-0"], 0.0),
        ("amount", [None, "", "NA", "NaN", "null", float("nan")], None),
        ("shop", [1, 1.0, "1", "1.0", " 1 "], "1"),
        ("shop", [True, "true", "TRUE"], "true"),
        ("shop", ["Café Noir", "Cafe\u0301\u00a0Noir"], "Café Noir"),
        ("shop", [None, "", " ", "NaN", float("nan")], None),
        ("shop", ["NA"], "NA"),
        ("shop", ["None"], "None"),
        ("shop", ["007"], "007"),
        ("id", [2**63 + 1, "9223372036854775809"], "9223372036854775809"),
        ("id", [7, 7.0, "7"], "7"),
        ("at", ["2024-01-01", "2024-01-01T00:00:00Z", "2024-01-01 01:00+01:00", "1 Jan 2024"], NEW_YEAR),
        ("at", [1704067200, 1704067200000, "1704067200000"], NEW_YEAR),
        ("at", [45000, "45000"], 45000.0),
    ],
)
def test_spellings_of_a_value_give_the_same_json(column, spellings, value):
    inputs = rows(time="at", id="id").inputs([ROW | {column: spelling} for spelling in spellings])
    assert {json.dumps(input) for input in inputs} == {json.dumps(ROW | {"at": None, "id": None} | {column: value})}


def test_names_match_in_any_case_and_order_and_extra_columns_are_ignored():
    sent = [ROW, {"fraud": [], " SHOP ": "a", "Amount": 12.5}, ROW | {"ID": 4}, ROW | {"ID": 5}]
    table = rows(id="id")
    inputs = table.inputs(sent)
    assert [list(input.values()) for input in inputs] == [[12.5, "a", id] for id in (None, None, "4", "5")]
    assert table.ids(inputs) == ["", "", "4", "5"]
    assert rows().ids(inputs) == []


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"amuont": 1, "shop": "a"}, r"Row 2 has no column 'amount' \(is it 'amuont'\?\)"),
        (ROW | {"amount": "secret" * 100}, "Row 2, column 'amount': .* is not a number"),
        (ROW | {"amount": [1]}, "'amount': a list is not a number"),
        (ROW | {"amount": True}, "'amount': true is not a number"),
        (ROW | {"amount": float("inf")}, "'amount': .* infinite"),
        (ROW | {"amount": 10**400}, "'amount': .* too large"),
        (ROW | {"shop": {}}, "'shop': an object is not text"),
        (ROW | {"shop": "x" * 1001}, "'shop': .* 1,000 characters"),
        (ROW | {"shop": "\ud800"}, "'shop': .* Unicode"),
        (ROW | {"at": "01/02/2024"}, "'at': .* day or the month first"),
        (ROW | {"id": 1e18}, "'id': .* lost digits"),
        (ROW | {"Shop": "b"}, "Row 2 has the column 'shop' twice"),
        ([12.5, "a"], "Row 2 is not an object"),
    ],
)
def test_a_bad_row_is_named(row, message):
    with pytest.raises(TunegateError, match=message) as caught:
        rows(time="at", id="id").inputs([ROW, row])
    assert len(str(caught.value)) < 130


def test_a_score_is_required_and_has_any_range():
    assert rows(score="p").inputs([ROW | {"p": -870}]) == [ROW | {"p": -870.0}]
    for row in (ROW, ROW | {"p": None}):
        with pytest.raises(TunegateError, match=r"Row 1.* 'p'"):
            rows(score="p").inputs([row])


def test_with_an_id_either_half_may_come_alone():
    whole = ROW | {"at": 5, "id": "7"}
    assert rows(time="at", id="id").units([whole | {"fraud": 0}, whole, {"id": 7, "Fraud": "1"}]) == [
        Unit(whole, 0, position=5.0, id="7"),
        Unit(whole, None, position=5.0, id="7"),
        Unit(None, 1, id="7"),
    ]


def test_repeated_rows_stay_apart():
    sent = [ROW | {"at": at, "fraud": 1} for at in (1, 1, 2, 1)]
    assert [unit.context for unit in rows(time="at").units(sent)] == ["", "#2", "", "#3"]
    assert len({unit.context for _ in range(2) for unit in rows().units(sent)}) == 8


@pytest.mark.parametrize(
    ("roles", "row", "message"),
    [
        ({}, ROW | {"frad": 1}, r"'fraud': the label is missing \(is it 'frad'"),
        ({}, ROW | {"fraud": "maybe"}, "'maybe' is neither '1' nor '0'"),
        ({"time": "at"}, ROW | {"fraud": 1}, "the time is missing"),
        ({"id": "id"}, ROW | {"fraud": 1}, "the id is missing"),
        ({"id": "id"}, {"id": 1}, "the label is missing"),
        ({"id": "id"}, {"id": 1, "fraud": 1, "amount": 2}, "no column 'shop'"),
    ],
)
def test_a_row_that_cannot_teach_is_refused(roles, row, message):
    with pytest.raises(TunegateError, match=message):
        rows(**roles).units([row])


def test_one_against_the_rest():
    sent = [ROW | {"fraud": label} for label in ("Theft", "scam", "none")]
    assert [unit.label for unit in rows(positive="theft", negative=None).units(sent)] == [1, 0, 0]
