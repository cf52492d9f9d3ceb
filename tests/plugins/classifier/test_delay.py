import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tunegate.plugins.classifier.delay import Verdicts, estimated_confusion, modified_negative_entropy


def fitted_to_itself(method, scores, labels, threshold):
    verdicts = Verdicts(np.array(scores) > threshold, np.array(scores))
    return estimated_confusion(method, verdicts, np.array(labels, bool), verdicts).tolist()


def test_figure_5_2_one_threshold_cannot_fit_two_classes_whose_mistakes_are_unequally_confident():
    # The missed frauds are near a half, but so are rightly passed rows; the false alarms are confident.
    case = [0.05, 0.35, 0.38, 0.42, 0.45, 0.80, 0.85, 0.95, 0.99], [0, 0, 0, 1, 1, 0, 0, 1, 1], 0.5
    assert fitted_to_itself("delayed", *case) == fitted_to_itself("cb-atc", *case) == [3, 2, 2, 2]
    assert fitted_to_itself("atc", *case) == [1, 0, 4, 4]


def test_figure_5_3_the_doubtful_rows_are_those_near_the_models_threshold_not_near_a_half():
    scores, labels = [0.05, 0.2, 0.45, 0.55, 0.7, 0.78, 0.82, 0.9, 0.99], [0, 0, 0, 0, 1, 1, 0, 1, 1]
    assert fitted_to_itself("cb-atc", scores, labels, 0.8) == [4, 1, 2, 2]
    assert fitted_to_itself("atc", scores, labels, 0.8) == [3, 0, 3, 3]
    known = Verdicts(np.array(scores) > 0.8, np.array(scores))
    asked = Verdicts(np.zeros(3, bool), np.array([0.5, 0.5, 0.79]))
    assert estimated_confusion("cb-atc", known, np.array(labels, bool), asked).tolist() == [2, 0, 1, 0]


@pytest.mark.parametrize("threshold", [0.1, 0.5, 0.8])
def test_confidence_falls_towards_the_threshold_from_both_sides(threshold):
    scores = np.linspace(0, 1, 101) + 1e-6 * (np.arange(101) < 100)
    confidence = modified_negative_entropy(Verdicts(scores > threshold, scores))
    assert (np.diff(confidence[scores <= threshold]) < 0).all()
    assert (np.diff(confidence[scores > threshold]) > 0).all()


@given(st.dictionaries(st.integers(1, 998), st.booleans(), min_size=1), st.floats(0.05, 0.95))
def test_cb_atc_reproduces_any_confusion_matrix_that_it_was_fitted_to(cases, threshold):
    case = [it / 1000 + 1e-4 for it in cases], [*cases.values()], threshold
    assert fitted_to_itself("cb-atc", *case) == fitted_to_itself("delayed", *case)
