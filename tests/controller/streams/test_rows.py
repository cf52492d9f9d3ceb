"""Rows and labels as they really come: late, twice, out of order and wrong."""

import pytest

from tests.support.fraud import LATER, USUAL, controller, label, prepared, weeks
from tunegate.controller.loop import preview
from tunegate.controller.monitor import Census
from tunegate.core.readers import placed
from tunegate.plugins.classifier.training import train

WEEKS = [
    [it | {"tx": f"{n}-{m}"} for m, it in enumerate(week)] for n, week in enumerate(weeks((LATER, 2), (USUAL, 3)))
]


def send(workspace, system, file, rows):
    units = placed(system.kind.rows(system.spec).units(rows), None)
    return workspace.knowledge.ledger.add_import("fraud", units, file, test=False, preview=False)[0]


def stored(workspace, system, most=10**6):
    return workspace.knowledge.examples.newest(system.spec, most)[0]


@pytest.mark.parametrize("roles", [{}, {"id": "tx"}, {"id": "tx", "time": None, "step": 3000}])
def test_the_last_new_file_has_the_last_word_and_a_row_keeps_its_place(tmp_path, roles):
    with controller(tmp_path, WEEKS[2:4], **roles) as (workspace, system):
        row, found = next(it for it in WEEKS[2] if not it["fraud"]), []
        place = WEEKS[2].index(row)
        for file, value in (("chargebacks.csv", 1), ("/else/first.csv", 0), ("reversals.csv", 0)):
            send(workspace, system, file, [row | {"fraud": value}])
            found.append(stored(workspace, system)[place].label)
        assert found == [1, 1, 0]
        assert len(stored(workspace, system)) == len(WEEKS[2] + WEEKS[3])
        assert not any(
            it.input["amount"] == row["amount"] and it.input["hour"] == row["hour"]
            for it in stored(workspace, system, 50)
        )


def test_an_id_is_one_row_and_undoing_its_label_leaves_it_waiting(tmp_path):
    with controller(tmp_path, WEEKS[2:4], id="tx") as (workspace, system):
        row, ledger = WEEKS[4][0], workspace.knowledge.ledger
        send(workspace, system, "scores.csv", [row | {"fraud": None}])
        ledger.undo_import("fraud", send(workspace, system, "wrong.csv", [{"tx": row["tx"], "fraud": 1}]))
        assert ledger.unmatched("fraud") == {"rows": 1, "labels": 0}
        send(workspace, system, "right.csv", [{"tx": row["tx"], "fraud": 0}])
        send(workspace, system, "amended.csv", [row | {"amount": 5, "fraud": 1}])
        assert [
            (it.input["amount"], it.label) for it in stored(workspace, system) if it.input["tx"] == row["tx"]
        ] == [(5, 1)]


def test_rows_with_a_mistyped_year_move_neither_the_present_nor_the_test_set(tmp_path):
    with controller(tmp_path, WEEKS[2:4]) as (workspace, system):
        before = Census(workspace, system)
        label(workspace, system, [it | {"time": it["time"].replace("2026", "2062")} for it in WEEKS[4][:20]])
        after = Census(workspace, system)
        assert (after.timeline.now, after.tests) == (before.timeline.now, before.tests)
        assert preview(workspace, system).tactic == "nop"


def test_old_history_that_comes_late_counts_as_old(tmp_path):
    setup, examples = prepared(tmp_path, WEEKS[2] + WEEKS[3])
    old, recent = examples(WEEKS[0] + WEEKS[1]), examples(WEEKS[2] + WEEKS[3])
    assert train(setup, recent + old, 1, 0).threshold == train(setup, old + recent, 1, 0).threshold


@pytest.mark.parametrize(
    ("changed", "step"),
    [(lambda n, time: "1970-01-01" if n == 0 else time, "2w"), (lambda _, time: f"1963{time[4:]}", "2w")],
)
def test_odd_dates_do_not_fix_a_wrong_step(tmp_path, changed, step):
    rows = [it | {"time": changed(n, it["time"])} for n, it in enumerate(row for week in WEEKS for row in week)]
    assert prepared(tmp_path, rows, step=None)[0].step in ("1w", step)


def test_a_step_is_no_shorter_than_the_grain_of_the_times(tmp_path):
    rows = [
        it | {"time": f"2026-01-0{1 + n}", "fraud": m % 2}
        for n, week in enumerate(WEEKS)
        for m, it in enumerate(week)
    ]
    assert prepared(tmp_path, rows, step=None)[0].step == "1d"
