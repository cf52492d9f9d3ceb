import pytest

from tests.support.fraud import LATER, USUAL, controller, label, weeks
from tunegate.controller.loop import preview
from tunegate.controller.status import Reports
from tunegate.controller.streams.aid import with_outcomes
from tunegate.controller.streams.reports import report
from tunegate.core import TunegateError

WEEKS = weeks((USUAL, 7), (LATER, 2), (USUAL, 2))
RULES = [{"merchant": [*LATER], "amount": {"min": 110}, "km_from_home": {"min": 5}}]


def test_it_waits_while_the_sla_holds_and_retrains_after_drift_unless_that_costs_too_much(tmp_path):
    with controller(tmp_path, WEEKS[:4]) as (workspace, system):
        for week in WEEKS[4:7]:
            label(workspace, system, week)
            assert preview(workspace, system).tactic == "nop"
        label(workspace, system, *WEEKS[7:9])
        decision = preview(workspace, system)
        assert decision.tactic == "retrain"
        assert decision.course[0]["tpr"].median < 40 < decision.prospects[0].gain["tpr"].median
        assert preview(workspace, system, {"cost": 60}).tactic == "nop"
        assert preview(workspace, system, {"latency": 5}).tactic == "nop"
        assert preview(workspace, system, {"latency": 0.5}).costs["retrain"] > decision.costs["retrain"] + 2

        steps = Reports(workspace).status()["systems"]["fraud"]["steps"]
        assert [(step, it["tpr"] > 70) for step, it in steps.items()] == [(n, n < 7) for n in range(4, 9)]
        rows = with_outcomes(workspace, system)
        assert [(row.features["step"], len(row.waiting)) for row in rows] == [(5, 4), (6, 3), (7, 2), (9, 0)]
        assert rows[1].waiting[1] == steps[7]


@pytest.fixture(scope="module")
def steady(tmp_path_factory):
    with controller(tmp_path_factory.mktemp("home"), WEEKS[:4], rules=RULES) as parts:
        yield parts


@pytest.mark.parametrize(
    ("retrained", "rules", "costs", "tactic"),
    [
        (98, 98, (8, 1), "nop"),
        (99, 98, (8, 1), "retrain"),
        (98, 99, (8, 1), "replace"),
        (99, 99, (8, 1), "replace"),
        (99, 99, (1, 8), "retrain"),
        (99, 99, (51, 51), "nop"),
    ],
)
def test_the_what_if_analysis_of_section_6_2_3(steady, retrained, rules, costs, tactic):
    assumed = {f"{each}.tpr": 75 for each in ("nop", "retrain", "replace")}
    assumed |= {"nop.tnr": 98, "retrain.tnr": retrained, "replace.tnr": rules}
    decision = preview(*steady, assumed | dict(zip(("retrain.cost", "replace.cost"), costs, strict=True)))
    assert decision.tactic == tactic
    assert decision.costs["retrain"] == pytest.approx(costs[0] + 50 * (retrained < 99))


@pytest.mark.parametrize(
    ("assumed", "fault"),
    [
        ({"retrian.tpr": 1}, "no tactic"),
        ({"nop.cost": 1}, "one can assume"),
        ({"retrain.tpr": 101}, "cannot be"),
        ({"window": 1}, "These can"),
        ({"fpr": 100}, "fpr"),
    ],
)
def test_a_bad_assumption_is_named(steady, assumed, fault):
    with pytest.raises(TunegateError, match=fault):
        preview(*steady, assumed)


def test_a_table_that_is_too_small_leaves_nothing_behind(tmp_path):
    with pytest.raises(TunegateError, match="lacks"), controller(tmp_path, [WEEKS[0][::4]], step=200):
        pass
    with controller(tmp_path, WEEKS[1:3]) as (workspace, _):
        assert workspace.knowledge.examples.counts("fraud") == {"general": len(WEEKS[1] + WEEKS[2])}


def test_a_corrected_label_takes_the_place_of_the_first_and_is_not_new(tmp_path):
    with controller(tmp_path, WEEKS[:2]) as (workspace, system):
        before, _ = workspace.knowledge.examples.newest(system.spec, 10**6)
        label(workspace, system, [WEEKS[0][5] | {"fraud": 1 - WEEKS[0][5]["fraud"]}])
        after, _ = workspace.knowledge.examples.newest(system.spec, 10**6)
        assert [(it.input, it.tried) for it in after] == [(it.input, it.tried) for it in before]
        assert [n for n, it in enumerate(after) if it.label != before[n].label] == [5]


def logged(week, catches):
    """What a model of its owner's would log, if it knew only these merchants' fraud."""
    return [
        {
            "time": it["time"],
            "p": 0.9 if (it["fraud"] and it["merchant"] in catches and n % 9) or not n % 300 else 0.1,
            "fraud": it["fraud"],
        }
        for n, it in enumerate(week)
    ]


def test_an_external_system_is_advised_and_then_judged_by_the_model_that_was_reported(tmp_path):
    first = [logged(week, USUAL) for week in WEEKS[:4]]
    with controller(tmp_path, first, kind="external", score="p") as (workspace, system):
        label(workspace, system, *(logged(week, USUAL) for week in WEEKS[4:7]))
        assert (preview(workspace, system).tactic, system.mode) == ("nop", "advise")
        label(workspace, system, logged(WEEKS[7], USUAL))
        assert preview(workspace, system).tactic == "retrain"

        assert report(workspace, system, "retrain").state == "reported"
        label(workspace, system, logged(WEEKS[8], USUAL))  # late labels of the earlier model
        waiting = preview(workspace, system)
        assert (waiting.tactic, "v1" in waiting.why) == ("nop", True)
        label(workspace, system, *(logged(week, USUAL + LATER) for week in WEEKS[9:]))
        assert preview(workspace, system).course[0]["tpr"].median > 80
        [row] = [row for row in with_outcomes(workspace, system) if row.tactic == "retrain"]
        assert (row.features["now.tpr"] < 5, len(row.adapted), row.waiting) == (True, 2, [])


def test_what_a_retrain_would_restore_follows_a_new_threshold(tmp_path):
    first = [logged(week, USUAL) for week in WEEKS[:4]]
    with controller(tmp_path, first, kind="external", score="p", threshold=0.95) as (workspace, system):
        label(workspace, system, *(logged(week, USUAL) for week in WEEKS[4:8]))
        assert preview(workspace, system).tactic == "nop"
    with controller(tmp_path, first, kind="external", score="p", threshold=0.5) as (workspace, system):
        assert preview(workspace, system).tactic == "retrain"
