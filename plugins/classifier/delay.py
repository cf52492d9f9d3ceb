"""A classifier's confusion matrix on rows whose labels have not come (the thesis, section 5.4)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

from tunegate.plugins.classifier.options import Estimate


class Verdicts(NamedTuple):
    flagged: NDArray[np.bool_]
    probabilities: NDArray[np.float64]


def negative_entropy(verdicts: Verdicts) -> NDArray[np.float64]:
    """In bits, so from -1 to 0."""
    return np.asarray(-(entr(verdicts.probabilities) + entr(1 - verdicts.probabilities)) / np.log(2))


def modified_negative_entropy(verdicts: Verdicts) -> NDArray[np.float64]:
    """Goes on falling from a probability of a half to the model's threshold, wherever that is."""
    plain = negative_entropy(verdicts)
    return np.where(verdicts.flagged == (verdicts.probabilities > 0.5), plain, -plain - 2)


def estimated_confusion(
    method: Estimate, known: Verdicts, labels: NDArray[np.bool_], asked: Verdicts
) -> NDArray[np.float64]:
    """True negatives, false positives, false negatives and true positives."""
    if method == "delayed":
        return _counts(labels, known.flagged)
    by_class = method == "cb-atc"
    confidence = modified_negative_entropy if by_class else negative_entropy
    sure_of_known, sure_of_asked, mistaken = confidence(known), confidence(asked), known.flagged != labels
    wrong = np.zeros(len(asked.flagged), bool)
    for classes in ([False], [True]) if by_class else ([False, True],):
        among = np.isin(known.flagged, classes)
        # As many lie below it as were mistakes.
        ranked = np.r_[np.sort(sure_of_known[among]), np.inf]
        threshold = ranked[errors] if (errors := mistaken[among].sum()) else -np.inf
        wrong |= np.isin(asked.flagged, classes) & (sure_of_asked < threshold)
    return _counts(asked.flagged != wrong, asked.flagged)


def _counts(labels: NDArray[np.bool_], flagged: NDArray[np.bool_]) -> NDArray[np.float64]:
    return np.bincount(2 * labels + flagged, minlength=4).astype(float)
