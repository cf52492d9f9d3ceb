import itertools
import random
import re

import pytest

from tests.support.studies import SPEC, begin, complete, history
from tunegate.cli.simulating import GRID, paper_utility, run_simulation
from tunegate.controller.study.accuracy import Examination, Prediction, summary
from tunegate.controller.study.simulation import Simulation, balanced_accuracy
from tunegate.core import Forecast
from tunegate.fip.background import Library
from tunegate.fip.cards import Deck, deal


def drifting(seed, count):
    """Readings that creep towards the truth, or stray."""
    chance, steps = random.Random(seed), []
    for number in range(1, count + 1):
        domain, sign = chance.choice([("kitchen", 1), ("cellar", -1)])
        steps.append((domain, sign * (6 * number / count if chance.random() < 0.8 else -3)))
    return steps


@pytest.fixture
def simulation(tmp_path_factory, settings):
    def simulation(steps, scenario="A"):
        study = complete(begin(tmp_path_factory.mktemp("study"), settings, history(steps)), settings)
        return Simulation(study, settings, scenario)

    return simulation


def test_a_replay_charges_what_the_gate_would_promote(simulation, settings):
    replay = simulation([("kitchen", 0.6), ("kitchen", 4), ("kitchen", 30), ("cellar", -4)])
    courses = replay.courses(paper_utility(settings, {}))
    # The weighted gains on offer are 0.3, 2, none and 2. Cost 1, regret 2, a miss 2, and the threshold 0.5.
    assert courses["never"].costs == [0, 2, 0, 2]
    assert courses["reactive"].adaptations == []
    assert courses["periodic"].costs == [0, 1, 0, 5]  # it takes the spoilt data, and misses the cellar's
    assert courses["optimum"].costs == [0, 1, 0, 1]
    assert courses["optimum"].gained == pytest.approx([0, 2, 2, 4])
    assert replay.world.play(lambda _, offers: offers[-1], paper_utility(settings, {})).costs == [3, 1, 3, 1]
    by_the_point = paper_utility(settings, {"by_the_point": True})
    assert replay.world.play(lambda *_: None, by_the_point).costs == pytest.approx([0, 4, 0, 4])


@pytest.mark.parametrize("seed", range(3))
def test_no_course_is_cheaper_than_the_optimum(simulation, settings, seed):
    replay, utility = simulation(drifting(seed, 6)), paper_utility(settings, {"cost": 1 + seed})

    def following(plan):
        return lambda course, offers: {it.link.domain: it for it in offers}.get(plan[course.step - 1])

    plans = itertools.product((None, "kitchen", "cellar"), repeat=6)
    cheapest = min(sum(replay.world.play(following(plan), utility).costs) for plan in plans)
    assert sum(replay.courses(utility)["optimum"].costs) == pytest.approx(cheapest)


def test_a_policy_knows_only_the_past(simulation, settings):
    past, utility = drifting(0, 10), paper_utility(settings, {})
    futures = [("kitchen", 6), ("cellar", -6)] * 2, [("kitchen", -30), ("kitchen", 30)] * 2
    good, bad = (simulation(past + future, "B").courses(utility) for future in futures)
    assert len(good["tunegate"].adaptations) > 3
    for name in good.keys() - {"optimum"}:
        assert good[name].taken[:10] == bad[name].taken[:10], name


def test_a_study_is_not_judged_by_its_own_cards(simulation, settings):
    plain = simulation(drifting(3, 14))
    own = deal(SPEC, plain.outcomes.fid(), keep_domains=False, study=plain.outcomes.design.digest)
    with_own, with_a_copy = (
        Simulation(plain.outcomes.study, settings, "A", [deck]).predictions()
        for deck in (own, Deck(kind=own.kind, base=own.base, cards=own.cards))
    )
    assert with_own == plain.predictions() != with_a_copy


def test_in_scenario_b_the_weights_are_last_weeks_shares(simulation):
    steps = [("kitchen", 1), ("cellar", -1)] * 4
    equal, shifting = (simulation(steps, scenario).world for scenario in "AB")
    assert equal.weights(8) == shifting.weights(7) == {"cellar": 0.5, "kitchen": 0.5}
    assert shifting.weights(8)["kitchen"] == shifting.weights(9)["cellar"] > 0.7


def test_no_adaptation_is_on_both_sides_of_a_split(simulation, monkeypatch):
    outcomes, splits = simulation(drifting(1, 16)).outcomes, []
    monkeypatch.setattr(Examination, "_predict", lambda _, *split: splits.append(split[:3]) or [])
    examination = Examination(outcomes, lambda without: Library([], SPEC, "recalibrate", without))
    assert [*examination.specific({}), *examination.generic({})] == []
    assert len(splits) == 4
    for known, asked, left_out in splits:
        learned, predicted = (
            {name for row in rows for name in (row.parent, f"step-{row.decision}")} for rows in (known, asked)
        )
        assert asked and learned & predicted <= {"base"}
        assert all(left_out not in (row.domain, row.trained_domain) for row in known)


def test_the_measures_are_the_usual_ones():
    rows = [(1, True, 0, 1), (1, True, 2, 2), (2, False, 4, 7)]
    found = summary(
        [Prediction(n, "d", True, one, real, Forecast(m - 2, m, m + 2), None) for n, one, real, m in rows]
    )
    assert (found["pcc"], found["mae"], found["coverage"]) == pytest.approx((0.9333, 4 / 3, 2 / 3), abs=1e-3)
    assert found["one_step"]["mae"] == 0.5
    assert balanced_accuracy([(True, True), (False, True), (False, False), (False, False)]) == pytest.approx(5 / 6)
    assert balanced_accuracy([(True, True)]) is None


def test_the_report_has_its_plots_and_keeps_a_name_as_text(tmp_path, settings, monkeypatch):
    monkeypatch.setattr("tests.support.studies.SPEC", SPEC.model_copy(update={"name": "<script>"}))
    monkeypatch.setattr("tunegate.cli.simulating.GRID", GRID[::5])
    study = complete(begin(tmp_path / "study", settings, history(drifting(2, 12))), settings)
    result = run_simulation(study.path, settings, "A", [], True, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "&lt;script&gt;" in page and not re.search("<script|http", page)
    assert page.count("<polyline") == page.count("<rect") == len(result["policies"]) == 9
    assert page.count("<circle") == sum(each["rows"] for each in result["predictors"].values()) > 0
    assert min(result["grid"], key=lambda name: result["grid"][name]["cost"]) == "optimum"
