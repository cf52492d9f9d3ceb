"""Linear models over named columns and hashed words, fitted to pairs of candidates or to their scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tunegate.plugins.ranking.segments import Columns, Floats
from tunegate.plugins.ranking.text import BUCKETS

_PENALTY, _WORD_PENALTY = 200.0, 2.0
_LEAST_SCALE = 0.02
_MOST_PAIRS_FOR_SCALE = 20_000
# With little data a pairwise model falls back on consensus, not on noise.
_PRIOR = {"chrF agreement": 0.3}


class Rows(NamedTuple):
    """One segment's candidates."""

    columns: Columns
    words: Sequence[NDArray[np.int64]] = ()


@dataclass(frozen=True)
class Linear:
    weights: dict[str, float]
    bias: float = 0.0
    words: NDArray[np.float32] = field(default_factory=lambda: np.zeros(0, np.float32))

    def __call__(self, rows: Rows) -> Floats:
        weights = np.array([self.weights.get(name, 0.0) for name in rows.columns])
        total: Floats = self.bias + weights @ np.array([*rows.columns.values()])
        if len(self.words):
            total += [self.words[each].sum() / len(each) ** 0.5 for each in rows.words]
        return total.round(9)  # or rounding errors would break the tie between equal outputs


def pairwise(segments: Sequence[Rows], scores: Sequence[Floats]) -> Linear | None:
    """Logistic loss on each pair of unequal scores, weighted by the gap. None if there is no such pair."""
    starts = np.cumsum([0, *map(len, scores[:-1])])
    pairs = [start + np.argwhere(score[:, None] > score) for start, score in zip(starts, scores, strict=True)]
    better, worse = np.vstack(pairs).T
    if not len(better):
        return None
    (names, x), y = _matrix(segments), np.concatenate(scores)
    gaps = (y[better] - y[worse]) / (y[better] - y[worse]).mean()
    step = 1 + len(better) // _MOST_PAIRS_FOR_SCALE
    differences = x[better[::step]] - x[worse[::step]]
    scale = np.sqrt((differences**2).mean(0)).clip(_LEAST_SCALE)
    x, differences = x / scale, differences / scale
    prior = np.array([_PRIOR.get(name, 0.0) for name in names])
    start = x @ prior

    def loss(predicted: Floats) -> tuple[float, Floats]:
        margins = (predicted + start)[better] - (predicted + start)[worse]
        pull = gaps * (1 - np.tanh(margins / 2)) / 2
        slopes = np.bincount(worse, pull, len(y)) - np.bincount(better, pull, len(y))
        return float(gaps @ np.logaddexp(0, -margins)), slopes.astype(np.float64)

    weights, words = _minimise(loss, x, segments, differences.T @ differences * step / 4)
    return Linear(dict(zip(names, ((weights + prior) / scale).tolist(), strict=True)), 0.0, words)


def regression(segments: Sequence[Rows], scores: Sequence[Floats]) -> Linear:
    """Ridge regression. A score of NaN is missing."""
    (names, x), y = _matrix(segments), np.concatenate(scores)
    known = ~np.isnan(y)
    mean, scale, level, spread = (
        x[known].mean(0),
        x[known].std(0).clip(_LEAST_SCALE),
        y[known].mean(),
        y[known].std(),
    )
    x, y = (x - mean) / scale, (y - level) / (spread or 1)

    def loss(predicted: Floats) -> tuple[float, Floats]:
        errors = np.where(known, predicted - y, 0)
        return float(errors @ errors) / 2, errors

    weights, words = _minimise(loss, x, segments, x[known].T @ x[known])
    weights *= spread / scale
    return Linear(
        dict(zip(names, weights.tolist(), strict=True)), float(level - mean @ weights), words * float(spread)
    )


def _matrix(segments: Sequence[Rows]) -> tuple[list[str], Floats]:
    """A column that a segment lacks is 0 there."""
    names = list(dict.fromkeys(name for segment in segments for name in segment.columns))
    blocks = []
    for columns, _ in segments:
        zeros = np.zeros_like(next(iter(columns.values())))
        blocks.append([columns.get(name, zeros) for name in names])
    return names, np.hstack(blocks).T


def _minimise(
    loss: Callable[[Floats], tuple[float, Floats]], x: Floats, segments: Sequence[Rows], curvature: Floats
) -> tuple[Floats, NDArray[np.float32]]:
    """The weights of the columns and of the words, given the loss and its slope at each row's prediction."""
    from scipy.optimize import minimize
    from scipy.sparse import csr_array

    width, bags = x.shape[1], [bag for segment in segments for bag in segment.words]
    used, places = np.unique(np.concatenate([np.zeros(0, np.int64), *bags]), return_inverse=True)
    sizes = np.array([len(bag) for bag in bags] or [0] * len(x))
    words = csr_array((np.repeat(sizes, sizes) ** -0.5, places, np.cumsum([0, *sizes])), (len(x), len(used)))
    # The columns are strongly correlated. Whitened, they take tens of steps instead of hundreds.
    whitening = 3 * np.linalg.inv(np.linalg.cholesky(curvature + _PENALTY * np.eye(width))).T

    def objective(point: Floats) -> tuple[float, Floats]:
        dense, sparse = whitening @ point[:width], point[width:]
        value, slopes = loss(x @ dense + words @ sparse)
        value += float(_PENALTY * dense @ dense + _WORD_PENALTY * sparse @ sparse) / 2
        return value, np.r_[(slopes @ x + _PENALTY * dense) @ whitening, slopes @ words + _WORD_PENALTY * sparse]

    start = np.zeros(width + len(used))
    point = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": 30, "maxcor": 5}).x
    table = np.zeros(BUCKETS if bags else 0, np.float32)
    table[used] = point[width:]
    return whitening @ point[:width], table
