"""Linear models, fitted to pairs of candidates or to their scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tunegate.plugins.ranking.segments import Floats

Columns = Mapping[str, Floats]


@dataclass(frozen=True)
class Linear:
    weights: dict[str, float]
    bias: float = 0.0

    def __call__(self, columns: Columns) -> Floats:
        total = np.full(len(next(iter(columns.values()))), self.bias, np.float64)
        # Not a matrix product, whose rounding can depend on the row and so break a tie.
        for name, weight in self.weights.items():
            total += weight * columns[name]
        return total


def _matrix(columns: Columns) -> Floats:
    return np.column_stack([*columns.values()])


def regression(segments: Sequence[Columns], scores: Sequence[Floats], penalty: float = 100) -> Linear:
    """Ridge regression. A score of NaN is missing."""
    x, y = np.vstack([*map(_matrix, segments)]), np.concatenate(scores)
    x, y = x[~np.isnan(y)], y[~np.isnan(y)]
    mean, scale = x.mean(0), x.std(0).clip(0.02)
    x = (x - mean) / scale
    weights = np.linalg.solve(x.T @ x + penalty * np.eye(len(mean)), x.T @ (y - y.mean())) / scale
    return Linear(dict(zip(segments[0], weights.tolist(), strict=True)), float(y.mean() - mean @ weights))


def pairwise(segments: Sequence[Columns], scores: Sequence[Floats], penalty: float = 100) -> Linear | None:
    """Logistic regression on the better candidate's features less the worse one's. None if all pairs tie."""
    differences, gaps = [], []
    for columns, score in zip(segments, scores, strict=True):
        better, worse = np.nonzero(score[:, None] > score)
        rows = _matrix(columns)
        differences.append(rows[better] - rows[worse])
        gaps.append(score[better] - score[worse])
    x, weight = np.vstack(differences), np.concatenate(gaps)
    if not len(x):
        return None
    scale = np.sqrt((x**2).mean(0)).clip(0.02)
    x, weight = x / scale, weight / weight.mean()
    weights = np.zeros(len(scale))
    for _ in range(10):
        wrong = 0.5 - 0.5 * np.tanh(x @ weights / 2)
        curvature = (x.T * weight * wrong * (1 - wrong)) @ x + penalty * np.eye(len(scale))
        weights += np.linalg.solve(curvature, x.T @ (weight * wrong) - penalty * weights)
    return Linear(dict(zip(segments[0], (weights / scale).tolist(), strict=True)))
