import random

from tunegate.fip.impacts import Impact, with_more_data
from tunegate.fip.predictors import Predictors


def impact(run, gain, size=100, domain="chat", trained="chat"):
    return Impact(
        decision=run,
        tactic="finetune",
        parent="base",
        recipe={},
        trained_domain=trained,
        domain=domain,
        features={"count.new": size, "own_domain": domain == trained},
        gains={"chrf": gain},
        margin=1,
        promoted=gain > 1,
    )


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
