import numpy as np
import pytest

from tunegate.fip.meta.features import describe
from tunegate.fip.meta.generic import shipped, shipped_runs
from tunegate.fip.meta.history import Trained
from tunegate.fip.meta.live import error_ahead
from tunegate.fip.meta.replay import Block, Rule, SameAsLast, compare, follow, judge, measure
from tunegate.fip.meta.specific import Specific
from tunegate.fip.meta.tables import encode


@pytest.fixture(scope="module")
def blocks():
    """The labels' noise is gone after the first block, so the error falls."""
    random = np.random.default_rng(0)
    numbers = random.normal(size=(3, 1600))
    noise = random.normal(scale=3, size=1600) * (np.arange(1600) < 100)
    return list(measure(numbers, [], 10 * (numbers[0] + noise), 100))


def test_the_shipped_rows_have_todays_features():
    tables = shipped_runs()
    found = describe(encode([range(30)], [], range(30)))
    assert len(tables) == 50
    assert list(tables["yacht"][0][0]) == [*found, "error", "units", "ahead"]


def test_both_models_follow_a_falling_error_better_than_the_last_one_does(blocks):
    cases = [(block, [Trained(*each[:3]) for each in blocks[:10]]) for block in blocks[10:]]
    m1, m2, baseline = (judge(cases, model, None)["error"] for model in (Specific(), shipped(), SameAsLast()))
    assert max(m1, m2) < 0.6 * baseline
    assert shipped().error(blocks[-1].features, []) == pytest.approx(blocks[-1].error, rel=0.1)


def test_time_takes_its_scale_from_the_models_that_were_trained(blocks):
    history = [Trained(block.features, block.error, block.features["rows"] / 10) for block in blocks[:10]]
    assert Specific().seconds(blocks[-1].features, history) == pytest.approx(160, rel=0.05)
    assert shipped().seconds(blocks[9].features, history) == pytest.approx(100)


def test_a_model_of_constant_labels_is_no_guide(blocks):
    blank = Trained(describe(encode([range(30)], [], [0] * 30)), 0.0, 1.0)
    features = blocks[-1].features
    assert shipped().error(features, [blank]) == shipped().error(features, [])
    assert Specific().error(features, [blank] * 10) == features["spread"]
    assert shipped().error(blank.features, [Trained(*blocks[0][:3])]) == 0


class Told:
    def error(self, features, history):
        return features["forecast"]

    def seconds(self, features, history):
        return 3.0


def test_a_policy_knows_only_the_models_that_it_trained():
    pairs = [(1.0, 1.0), (0.97, 0.97), (0.9, 0.98), (0.96, 0.8), (0.8, 0.8)]
    cases = follow([Block({"forecast": told}, real, 2.0, 0.0) for told, real in pairs], Told(), Rule(0.05))
    assert [[each.error for each in known] for _, known in cases] == [[1], [1], [1, 0.98], [1, 0.98]]
    expected = {"share": 0.05, "blocks": 4, "error": ((0.08**2 + 0.16**2) / 4) ** 0.5, "time_error": 0.5}
    expected |= {"accuracy": 0.5, "avoided": 0.5, "needless": 1, "missed": 1}
    assert judge(cases, Told(), Rule(0.05)) == pytest.approx(expected)


def test_a_rise_counts_only_if_asked_for():
    errors = (0.75, 0.8, 1.2, 1.25)
    assert [Rule(0.25).due(1, error) for error in errors] == [True, False, False, False]
    assert [Rule(0.25, either_way=True).due(1, error) for error in errors] == [True, False, False, True]
    assert not Rule(0.25).due(0, 0)


def test_m1_waits_for_ten_models(blocks):
    rows = {(row["predictor"], row["share"]): row for row in compare(blocks, shipped())}
    assert (rows["M1", 0.05]["blocks"], rows["M2", 0.05]["blocks"]) == (6, 15)
    assert (
        rows["M2", 0.05]["accuracy"]
        > rows["M2", 0.05]["same_as_last"]["accuracy"]
        > rows["never", 0.05]["accuracy"]
    )
    assert "M1" not in {row["predictor"] for row in compare(blocks[:10], shipped())}


def test_the_interval_holds_nine_in_ten_of_a_noisy_streams_errors(blocks):
    features = blocks[-1].features
    errors = 5 * np.random.default_rng(0).lognormal(sigma=0.2, size=130)
    history = [Trained(features, error, None) for error in errors]
    low, median, high = np.array([error_ahead(features, history[:at]) for at in range(30, 130)]).T
    assert 0.85 <= np.mean((low <= errors[30:]) & (errors[30:] <= high)) <= 0.96
    assert median.mean() == pytest.approx(5, rel=0.05)
