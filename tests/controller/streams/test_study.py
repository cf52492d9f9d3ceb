import itertools
import json

import pytest

from tests.support.fraud import LATER, USUAL, controller, label, weeks, write
from tests.support.processes import Tunegate
from tunegate.cli.cards import _deck_of
from tunegate.controller.loop import preview
from tunegate.controller.streams.study.folder import StreamStudy
from tunegate.controller.streams.study.simulation import StreamSimulation
from tunegate.core import Settings

WEEKS = weeks((USUAL, 9), (LATER, 7))
ROLES = "--label", "fraud", "--time", "time", "--step", "1w"
PIPELINE = """
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

def fit(rows, labels):
    with open("calls", "a") as calls:
        print(*rows.columns, file=calls)
    columns = make_column_transformer((OneHotEncoder(), ["merchant"]), remainder="passthrough")
    return make_pipeline(columns, DecisionTreeClassifier(min_samples_leaf=8, random_state=0)).fit(rows, labels)

def broken(rows, labels):
    return rows["amuont"]
"""


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    with Tunegate(tmp_path_factory.mktemp("study")) as command:
        write(command.folder / "history.csv", *WEEKS)
        command.made = command.json("backfill", "history.csv", "--out", "study", "--delay", 1, *ROLES)
        yield command


@pytest.fixture(scope="module")
def simulation(command):
    return StreamSimulation(StreamStudy(command.folder / "study"), Settings())


def test_the_replay_retrains_once_labels_show_the_drift_and_beats_the_baselines(command, simulation):
    assert (command.made["adaptations"], command.made["rows"]) == (12, 66)
    found = command.json("simulate", "study", "--cost", 5)
    costs = {name: policy["cost"] for name, policy in found["policies"].items()}
    assert next(iter(found["policies"]["tunegate"]["steps"].items())) == ("11", "promoted")
    assert costs["optimum"] <= costs["tunegate"] < min(costs[it] for it in ("never", "periodic", "random"))
    untouched = simulation.outcomes.row(6, 7, 17).waiting
    assert [week["tpr"] < 70 for week in untouched] == [False] * 2 + [True] * 7
    assert costs["never"] == 70 + 10 * sum(week["tnr"] < 99 for week in untouched)
    assert found["policies"]["periodic"]["adaptations"] == 9
    assert found["predictors"]["generic"]["pcc"] > 0.6
    assert found["aips"].keys() == {"basic", "output", "input"}
    assert "tunegate" in (command.folder / "study/report.html").read_text()
    assert "These can: tpr" in command.error("simulate", "study", "--threshold", 1)


@pytest.mark.parametrize("prices", [{"cost": 1, "tpr": 90}, {"latency": 0.5}, {"latency": 2, "cost": 3}])
def test_the_optimum_is_the_cheapest_of_all_courses(simulation, prices):
    world = simulation.world(prices)
    plans = itertools.product((False, True), repeat=len(world.steps))
    costs = [sum(world.play(lambda so_far, *_, plan=plan: plan[len(so_far.costs)]).costs) for plan in plans]
    assert sum(world.play(world.optimum()).costs) == pytest.approx(min(costs))


def test_looking_ahead_pays_where_a_retrain_costs_more_than_a_step_can_save_or_lands_late(simulation):
    for prices in ({"cost": 15}, {"latency": 1}):
        courses = simulation.courses(simulation.world(prices))
        assert sum(courses["tunegate"].costs) < sum(courses["myopic"].costs) == sum(courses["never"].costs)


def test_a_row_holds_only_the_steps_whose_labels_have_come(simulation):
    assert [len(simulation.outcomes.row(5, 8, now).adapted) for now in (8, 9, 10, 12)] == [0, 0, 1, 3]
    assert simulation.outcomes.row(5, 8, 12, adapted=False).adapted == []


def test_later_rows_change_nothing_that_an_earlier_decision_knew(command):
    write(
        command.folder / "other.csv",
        *WEEKS[:12],
        [it | {"fraud": int(it["hour"] < 3)} for week in WEEKS[12:] for it in week],
    )
    command.json("backfill", "other.csv", "--out", "other", "--delay", 1, *ROLES)
    one, other = (StreamStudy(command.folder / it).run(5).roots for it in ("study", "other"))
    assert (one[12] == other[12], one[14] == other[14]) == (True, False)
    assert "other data" in command.error("backfill", "other.csv", "--out", "study", "--delay", 1, *ROLES)


def test_a_live_system_takes_a_study_as_its_aid(command, tmp_path):
    with controller(tmp_path, WEEKS[:4], predictor="root") as (workspace, system):
        label(workspace, system, WEEKS[4])
        assert preview(workspace, system).prospects[0].basis == {"general": "ripple"}
        workspace.knowledge.decks.add("fraud", _deck_of(command.folder / "study", True), own=True)
        assert preview(workspace, system).prospects[0].basis == {"general": "root"}


def test_a_users_own_pipeline_is_studied_and_a_stopped_study_goes_on(command):
    (command.folder / "mine.py").write_text(PIPELINE)
    backfill = "backfill", "history.csv", *ROLES, "--out", "mine", "--train"
    command.json(*backfill, "mine.py:fit")
    whole = json.loads((run := command.folder / "mine/runs/3.json").read_text())
    assert whole["track"]["5"]["tpr"] > 50 > whole["track"]["12"]["tpr"]
    run.unlink()
    command.json(*backfill, "mine.py:fit")
    assert json.loads(run.read_text())["roots"] == whole["roots"]
    assert (command.folder / "calls").read_text().splitlines() == ["amount hour km_from_home merchant"] * 14
    assert "mine.py:broken failed: KeyError" in command.error(*backfill[:-2], "broken", "--train", "mine.py:broken")
