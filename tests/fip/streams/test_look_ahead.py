import numpy as np
import pytest

from tunegate.core import Forecast, Impact, Question
from tunegate.fip.streams.climate import climate_features
from tunegate.fip.streams.promotion import chance_of_promotion
from tunegate.fip.streams.published import Aip, LookAhead
from tunegate.fip.streams.ripple import Ripple


def root(now, usual=None, **more):
    levels = {"now.m": now, "quality.m.test": now, "usual.m": usual or now, "fresh.m": now}
    return levels | {"noise.m": 0.02} | more


def row(step, features, waiting, adapted=(), promoted=True):
    return Impact(
        **dict.fromkeys(("tactic", "parent", "trained_domain", "domain"), "x"),
        decision=step,
        recipe={},
        features=features | {"step": step},
        gains={},
        margin=0,
        promoted=promoted,
        waiting=[{"m": it} for it in waiting],
        adapted=[{"m": it} for it in adapted],
    )


def ask(features, rows=(), prior=Forecast(0, 0, 0), horizon=3):  # noqa: B008
    waiting = [{"m": Forecast(*[features["now.m"]] * 3)}] * horizon
    return Question(None, "x", {"m": prior}, rows, features, horizon, waiting)


def test_with_no_history_a_small_dip_is_noise_and_a_large_one_stays():
    small, large = (Ripple().course(ask(root(now, usual=90)))[0]["m"].median for now in (88.5, 40))
    assert small > 89.3
    assert 40 < large < 52


def test_its_own_rows_teach_it_that_dips_pass_and_its_intervals_hold():
    chance = np.random.default_rng(0)
    rows = [row(step, root(chance.uniform(50, 80), usual=80), chance.normal(80, 2, 3)) for step in range(80)]
    found = Ripple().course(ask(root(55, usual=80), rows))
    assert [step["m"].median for step in found] == pytest.approx([80] * 3, abs=2)
    assert [step["m"].high - step["m"].low for step in found] == pytest.approx([6.6] * 3, abs=2)


def test_one_drift_does_not_blow_up_the_intervals():
    calm, struck = (Ripple().course(ask(root(90), [row(0, root(90), [after] * 3)]))[0]["m"] for after in (89, 10))
    assert struck.median > 87
    assert struck.high - struck.low < 3 * (calm.high - calm.low)


def test_a_stated_prior_stands_until_outcomes_correct_it():
    prior, useless = Forecast(10, 20, 30), [row(step, root(60), [60] * 3, [60] * 3) for step in range(3)]
    assert Ripple().gains(ask(root(60), prior=prior))[0]["m"] == pytest.approx(prior, abs=1.5)
    assert Ripple().gains(ask(root(60), useless, prior))[0]["m"].median < 3


def test_a_sketch_counts_only_as_far_as_its_lead_is_clear():
    slight, clear = (Ripple().gains(ask(root(50, **{"promise.m": it})))[0]["m"].median for it in (1, 40))
    assert 0 < slight < 0.3
    assert 30 < clear < 40


def test_the_chance_at_the_gate_follows_the_sketch_and_past_refusals():
    sure, doubtful = {"promise.certainty": 3}, {"promise.certainty": 0}
    refused = [row(step, sure, [], promoted=False) for step in range(6)]
    assert chance_of_promotion(doubtful, []) < 0.2 < 0.8 < chance_of_promotion(sure, [])
    assert chance_of_promotion(sure, refused) < 0.5
    assert chance_of_promotion({}, refused) == pytest.approx(1 / 7)


def test_only_root_predictors_see_what_the_next_step_does_not_show():
    # The next step is always 50, and the one after it is today's again.
    rows = [row(now, root(now), [50, now], [90, 90]) for now in range(20, 80)]
    found = {
        it: LookAhead(rows, ["m"], it).levels(root(30), False, 5)[:, 0]
        for it in ("root", "chained", "prediction-based")
    }
    assert found["root"] == pytest.approx([50, 30])
    assert found["chained"] == pytest.approx([50] * 5)
    assert found["prediction-based"] == pytest.approx([50, 49.5])


def test_an_aip_predicts_each_tactic_from_the_features_of_its_set():
    def features(shifted):
        return root(80, **{"input.js_most": float(shifted)})

    rows = [row(step, features(step % 2), [80 - 40 * (step % 2)], [85]) for step in range(40)]
    basic, full = (Aip(rows, ["m"], it) for it in ("basic", "input"))
    assert basic.levels(features(True), False, 1).item() == pytest.approx(60, abs=5)
    assert [full.levels(features(True), adapting, 1).item() for adapting in (False, True)] == pytest.approx(
        [40, 85]
    )
    assert Aip(rows[:3], ["m"]).course(ask(root(80))) == []


def test_arima_carries_a_departure_part_of_the_way_on():
    chance, series = np.random.default_rng(0), [0.0]
    for _ in range(80):
        series.append(0.8 * series[-1] + chance.normal())
    past = [{"volume": 100 + it, "flat": 2} for it in (*series[:-2], 3, 4)]
    found, late = (climate_features(past, delay, 6) for delay in (0, 2))
    assert 104 > found["forecast.volume.0"] > found["forecast.volume.5"] + 1 > 100
    assert (late["forecast.volume.0"], found["forecast.flat.3"]) == (pytest.approx(found["forecast.volume.2"]), 2)
