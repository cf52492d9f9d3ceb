"""A version's outputs on some examples, with their scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tunegate.core import Example, Metric


@dataclass(frozen=True)
class Scored:
    outputs: list[Any]
    scores: dict[str, float]
    statistics: NDArray[np.float64]
    """Of the gate's metric, one row an example."""


def score_outputs(metrics: Sequence[Metric], outputs: list[Any], examples: Sequence[Example]) -> Scored:
    statistics = [metric.statistics(outputs, examples) for metric in metrics]
    scores = {each.name: each.score(rows.sum(axis=0)) for each, rows in zip(metrics, statistics, strict=True)}
    return Scored(outputs, scores, statistics[0])
