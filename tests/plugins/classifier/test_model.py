import numpy as np
import pytest

from tests.support.fraud import USUAL, prepared, rates, weeks
from tunegate.core import TunegateError
from tunegate.plugins.classifier.model import Classifier
from tunegate.plugins.classifier.scorers import Rules
from tunegate.plugins.classifier.training import train

*TAUGHT, LATER_1, LATER_2 = weeks((USUAL, 8))
ROWS, UNSEEN = [row for week in TAUGHT for row in week], LATER_1 + LATER_2


@pytest.mark.parametrize(
    ("model", "sketch", "least"), [("lightgbm", False, 88), ("lightgbm", True, 80), ("logistic", False, 70)]
)
def test_it_catches_fraud_within_the_allowed_fpr_and_is_the_same_when_loaded(tmp_path, model, sketch, least):
    setup, examples = prepared(tmp_path, ROWS, model=model)
    made = train(setup, examples(ROWS), 1, 0, sketch=sketch)
    inputs = [each.input for each in examples(UNSEEN)]
    tpr, fpr = rates([flag for flag, _ in made.predict(inputs)], UNSEEN)
    assert tpr > least
    assert 0.2 < fpr <= 1
    made.save(tmp_path)
    assert made.with_version(tmp_path).predict(inputs) == made.predict(inputs)


@pytest.mark.parametrize("model", ["lightgbm", "logistic"])
def test_an_unseen_category_counts_as_missing(tmp_path, model):
    setup, examples = prepared(tmp_path, TAUGHT[0], model=model)
    made, row = train(setup, examples(ROWS), 1, 0), examples(UNSEEN)[0].input | {"amount": 300.0}
    unseen, missing, *known = made.scores([row | {"merchant": it} for it in ("casino", None, "fuel", *USUAL)])
    assert unseen == missing
    assert len({*known}) > 1
    assert np.isfinite(made.scores([dict.fromkeys(row)])).all()


def test_the_allowed_fpr_moves_the_threshold(tmp_path):
    setup, examples = prepared(tmp_path, ROWS, fpr=10)
    flags = [flag for flag, _ in train(setup, examples(ROWS), 1, 0).predict([it.input for it in examples(UNSEEN)])]
    assert 6 < rates(flags, UNSEEN)[1] <= 10


def test_rules_flag_a_row_that_meets_all_of_any_one(tmp_path):
    rules = [{"amount": {"min": 100}, "merchant": ["fuel"]}, {"hour": {"max": 2}}]
    model = Classifier(Rules(rules=prepared(tmp_path, TAUGHT[0], rules=rules)[0].rules), 0.5)
    cases = [(100, "fuel", 9), (99, "fuel", 9), (100, "travel", 9), (None, "fuel", None), (1, None, 2)]
    rows = [dict(zip(("amount", "merchant", "hour"), case, strict=True)) for case in cases]
    model.save(tmp_path)
    assert [flag for flag, _ in model.with_version(tmp_path).predict(rows)] == [True, False, False, False, True]


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ({"rules": [{"amuont": {"min": 1}}]}, "'amuont' to be a number column"),
        ({"label": "is_fraud"}, "is_fraud"),
        ({"step": "1h"}, "100 or more"),
        ({"time": None}, "needs a time column"),
        ({"window": 1000}, "two steps"),
        ({"tpr": 170}, "systems.fraud.tpr"),
        ({"threshold": 0.3}, "kind 'external'"),
    ],
)
def test_a_bad_option_is_named(tmp_path, options, fault):
    with pytest.raises(TunegateError, match=fault):
        prepared(tmp_path, TAUGHT[0], **options)


def test_a_step_holds_about_a_hundred_of_the_rarer_class_unless_it_is_given(tmp_path):
    assert prepared(tmp_path, ROWS, step=None)[0].step in ("1w", "2w")
    setup, _ = prepared(tmp_path, ROWS, step=None, time=None)
    assert setup.step * sum(row["fraud"] for row in ROWS) / len(ROWS) == pytest.approx(100, abs=1)
