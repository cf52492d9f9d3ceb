"""M1: learned from one stream's own models, and from nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tunegate.core import Features
from tunegate.fip.meta.history import Trained, error_at, matrix, telling, timed
from tunegate.fip.meta.tables import Floats

WARM_UP = 10
"""Models to learn from before it predicts, as in the paper."""

_REMEMBERED = 40


@dataclass(frozen=True)
class Specific:
    """A ridge regression that forgets. A forest cannot follow a table that outgrows all that it has seen."""

    memory: float = 0.5
    """The weight of a model against the one after it."""
    ridge: float = 0.03

    def error(self, features: Features, history: Sequence[Trained]) -> float:
        known = telling(history)
        return error_at(self.level(features, known), features) if known else features["spread"]

    def level(self, features: Features, known: Sequence[Trained]) -> float:
        known = known[-_REMEMBERED:]
        inputs = matrix([*(each.features for each in known), features])
        return _extrapolated(inputs, np.array([each.level for each in known]), self.memory, self.ridge)

    def seconds(self, features: Features, history: Sequence[Trained]) -> float:
        tables, seconds = zip(*timed(history)[-_REMEMBERED:], strict=True)
        sizes = np.array(
            [[it["rows"] * each for each in (1, it["trees.work"], it["trees.nodes"])] for it in (*tables, features)]
        )
        # A line through noisy times can fall below zero.
        return max(min(seconds) / 2, _extrapolated(sizes / sizes[-2], np.array(seconds), memory=0.8, ridge=0.003))


def _extrapolated(inputs: Floats, targets: Floats, memory: float, ridge: float) -> float:
    """For the last row of `inputs`, which has no target."""
    weights = memory ** np.arange(len(targets))[::-1]
    mean = np.average(targets, weights=weights)
    centred = inputs - np.average(inputs[:-1], axis=0, weights=weights)
    weighted = centred[:-1].T * weights
    slopes = np.linalg.solve(weighted @ centred[:-1] + ridge * np.eye(inputs.shape[1]), weighted @ (targets - mean))
    return float(mean + centred[-1] @ slopes)
