"""How likely the gate is to promote a tactic's version on a stream."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from tunegate.core import Features, Impact

_NEEDED = NormalDist().inv_cdf(0.95)
_SLOPE = 0.8  # the real model is not the sketch
_FIRMNESS = 2


def chance_of_promotion(features: Features, rows: Sequence[Impact]) -> float:
    """From how clearly the sketch leads on the test set, and how often that was borne out."""

    def by_sketch(found: Features, shift: float) -> float:
        return NormalDist().cdf(_SLOPE * (found["promise.certainty"] + shift - _NEEDED))

    if "promise.certainty" not in features:
        return (1 + sum(row.promoted for row in rows)) / (1 + len(rows))
    known = [row for row in rows if "promise.certainty" in row.features]
    chances = np.array([by_sketch(row.features, 0) for row in known])
    surprise = sum(row.promoted for row in known) - chances.sum()
    # One Newton step towards the shift that fits the outcomes.
    return by_sketch(features, surprise / (_FIRMNESS + 1.6 * _SLOPE * np.sum(chances * (1 - chances))))
