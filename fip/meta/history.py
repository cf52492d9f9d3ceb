"""The models that were really trained, and the scale on which tables can be compared."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tunegate.core import Features
from tunegate.fip.meta.tables import Floats

_FLOOR = 0.05  # without it, the step from no error to one mistake would outweigh all else
_BOUNDED = (
    "binary class_ent linear_discr elite_nn attr_ent.mean attr_ent.sd mut_inf.mean mut_inf.sd"
    " sparsity.mean sparsity.sd one_itemset.mean one_itemset.sd"
).split()


class Trained(NamedTuple):
    features: Features
    error: float
    seconds: float | None

    @property
    def level(self) -> float:
        return level_of(self.error / self.features["spread"])


def level_of(relative_error: float) -> float:
    return math.log(relative_error + _FLOOR)


def error_at(level: float, features: Features) -> float:
    return max(0.0, math.exp(min(level, 5.0)) - _FLOOR) * features["spread"]


def telling(history: Sequence[Trained]) -> list[Trained]:
    """A model of labels that were all alike says nothing about the next."""
    return [each for each in history if each.features["spread"] > 0]


def timed(history: Sequence[Trained]) -> list[tuple[Features, float]]:
    return [(each.features, each.seconds) for each in history if each.seconds is not None]


def regressors(features: Features) -> Features:
    """Mostly logarithms, so that a difference between two tables is a ratio."""
    # The variance of two trees' mean is a quarter of their squared disagreement; that of twenty, a fortieth.
    forest = math.sqrt(max(0.0, features["trees"] ** 2 - (1 / 4 - 1 / 40) * features["trees.disagreement"] ** 2))
    return {
        "forest": level_of(forest),
        **{name: level_of(features[name]) for name in ("trees", "trees.disagreement", "linear")},
        **{name: math.log(features[name]) for name in ("rows", "columns", "trees.work", "trees.nodes")},
        **{name: math.log1p(features[name]) for name in ("eq_num_attr", "ns_ratio")},
        **{name: features[name] for name in _BOUNDED},
    }


def matrix(tables: Sequence[Features], names: Sequence[str] = ()) -> Floats:
    return np.array([[found[name] for name in names or found] for found in map(regressors, tables)])


def landmarks(tables: Sequence[Features]) -> Floats:
    """The level that the landmark trees alone suggest."""
    return matrix(tables, ["forest"])[:, 0]
