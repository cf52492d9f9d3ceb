import random

import pytest

from tests.support.impacts import impact
from tunegate.fip.impacts import with_more_data
from tunegate.fip.predictors import Predictors


def test_the_predictor_follows_the_history_that_there_is():
    def history(runs):
        return Predictors([impact(run, 1, domain=each) for run in range(runs) for each in ("chat", "law")], "chrf")

    assert not history(2).ready
    assert history(3).ready
    assert history(7).basis("chat", "chat") == "generic"
    assert history(8).basis("chat", "chat") == history(8).basis("law", "chat") == "specific"
    assert history(8).basis("law", "law") == history(8).basis("news", "chat") == "generic"


def test_intervals_cover_later_runs():
    chance = random.Random(0)
    sizes = [chance.uniform(100, 2000) for _ in range(260)]
    runs = [impact(run, size / 300 + chance.gauss(0, 0.5), size) for run, size in enumerate(sizes)]
    forecasts = Predictors(runs[:60], "chrf").predict("chat", "chat", [run.features for run in runs[60:]])
    covered = [each.low < run.gains["chrf"] < each.high for each, run in zip(forecasts, runs[60:], strict=True)]
    assert 0.8 < sum(covered) / len(covered) < 0.98
    assert forecasts[0].high - forecasts[0].low < 3


def test_ruined_runs_do_not_make_a_gain_look_possible():
    ruined = [impact(run, gain) for run, gain in enumerate((-8, -45, -20))]
    [forecast] = Predictors(ruined, "chrf").predict("chat", "chat", [ruined[0].features])
    assert forecast.high < 0


def test_only_the_new_data_grows():
    assert with_more_data({"count.new_words": 10, "count.old": 5}, 3) == {"count.new_words": 30, "count.old": 5}


@pytest.mark.parametrize(
    ("gain", "models"),
    [(lambda x, y: 3 * x - 2 * y, ["linear"]), (lambda x, y: 4 * ((x > 0) == (y > 0)), ["forest", "boosted"])],
)
def test_validation_in_time_order_picks_the_model_that_fits(gain, models):
    chance = random.Random(0)
    points = [(chance.uniform(-0.5, 0.5), chance.uniform(-0.5, 0.5)) for _ in range(200)]
    rows = [impact(run, gain(x, y), **{"probe.x": x, "probe.y": y}) for run, (x, y) in enumerate(points)]
    assert Predictors(rows, "chrf").fip("chat", "chat").choice.split()[0] in models


def test_validation_in_time_order_leaves_out_features_that_only_mislead():
    chance = random.Random(0)
    noise = [{f"probe.{number}": chance.random() for number in range(40)} for _ in range(24)]
    rows = [impact(run, run % 5, **found, **{"quality.chrf.new": run % 5}) for run, found in enumerate(noise)]
    assert Predictors(rows, "chrf").fip("chat", "chat").choice.endswith(("published", "quality"))
