import math

import numpy as np
import pytest
from pymfe.info_theory import MFEInfoTheory

from tunegate.fip.meta.features import describe
from tunegate.fip.meta.forest import train
from tunegate.fip.meta.history import regressors
from tunegate.fip.meta.tables import encode, folds, sample

NUMBERS = np.random.default_rng(0).normal(size=(3, 300))


def test_gaps_are_filled_texts_are_ranked_and_constants_are_dropped():
    numbers = [[1, None, 3, math.inf], [7, 7, None, 7], [None] * 4]
    table = encode(numbers, [["b", None, "a", "b"], ["same"] * 4], [0, 1, 0, 1])
    assert table.inputs.T.tolist() == [[1, 2, 3, 2], [1, -1, 0, 1]]


def test_a_growing_table_keeps_its_folds_and_most_of_its_sample():
    assert (folds(400)[:200] == folds(200)).all()
    before, after = set(sample(5000, 1000)), set(sample(5200, 1000))
    assert len(after) == 1000
    assert {row for row in after if row < 5000} <= before


def test_a_column_that_gives_the_label_away_carries_one_bit():
    labels = np.arange(300) % 2
    found = describe(encode([], [["ab"[each] for each in labels]], labels))
    expected = {"rows": 300, "columns": 1, "spread": 0.5, "class_ent": 1, "mut_inf.mean": 1, "eq_num_attr": 1}
    expected |= {"ns_ratio": 0, "linear_discr": 1, "elite_nn": 1, "trees": 0}
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-9)


def test_the_shortcut_to_mutual_information_agrees_with_pymfe():
    column, labels = NUMBERS[0] > 0, NUMBERS[0] + NUMBERS[1] > 0.5
    [expected] = MFEInfoTheory.ft_mut_inf(column[:, None], labels)
    assert describe(encode([column], [], labels))["mut_inf.mean"] == pytest.approx(expected, abs=1e-5)


def test_only_the_spread_and_the_error_follow_the_unit_of_the_label():
    small, large = (encode(NUMBERS[:2], [], unit * (NUMBERS[0] + NUMBERS[2])) for unit in (1, 1024))
    found = describe(small)
    assert found["linear"] == pytest.approx(0.5**0.5, abs=0.06)
    assert describe(large) == pytest.approx(found | {"spread": 1024 * found["spread"]})
    assert train(large).error == pytest.approx(1024 * train(small).error)


def test_the_error_is_on_rows_that_the_forest_did_not_see():
    assert 1 < train(encode(NUMBERS[:2], [], NUMBERS[2])).error < 1.3


@pytest.mark.parametrize("numbers", [NUMBERS, [np.ones(300)], [NUMBERS[0] * 1e300]])
@pytest.mark.parametrize("ones", [0, 1, 3, 299])
def test_rare_classes_and_odd_columns_give_finite_features(numbers, ones):
    found = describe(encode(numbers, [], np.arange(300) < ones))
    assert found["spread"] == pytest.approx((ones * (300 - ones)) ** 0.5 / 300)
    assert np.isfinite([*found.values(), *regressors(found).values()]).all()
