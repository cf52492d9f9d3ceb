"""Formiga et al.'s measures of a ranking, taken for each segment and then averaged."""

from collections.abc import Sequence

import numpy as np

from tunegate.plugins.ranking.segments import Floats

MEASURES = ("score", "kendall", "pairwise", "pairwise_with_ties", "best_pick")
_RESAMPLES = 2000


def measure(scores: Floats, merits: Floats) -> Floats:
    """Tau-b and `pairwise` are NaN if all the true scores tie. `pairwise` counts a predicted tie as half."""
    pairs = np.triu_indices(len(scores), 1)
    true, predicted = (np.sign(values[:, None] - values)[pairs] for values in (scores, merits))
    unequal, concordance = np.count_nonzero(true) or np.nan, true @ predicted
    kendall = concordance / np.sqrt(unequal * (np.count_nonzero(predicted) or 1))
    picked = scores[merits.argmax()]
    return np.array(
        [picked, kendall, (1 + concordance / unequal) / 2, (true == predicted).mean(), picked == scores.max()]
    )


def by_chance(scores: Floats) -> Floats:
    """What `measure` gives a random order, on average."""
    unequal = (scores[:, None] != scores).sum() / len(scores) / (len(scores) - 1)
    kendall, pairwise = (0, 0.5) if unequal else (np.nan, np.nan)
    return np.array([scores.mean(), kendall, pairwise, unequal / 2, (scores == scores.max()).mean()])


def means(rows: Floats) -> dict[str, float | None]:
    known = (column[~np.isnan(column)] for column in rows.T)
    return {
        name: float(column.mean()) if len(column) else None for name, column in zip(MEASURES, known, strict=True)
    }


def gap_closed(gains: Floats, gaps: Floats, sources: Sequence[int]) -> dict[str, float | None]:
    """With a 95% bootstrap interval. Copies of a source are drawn together, as they are not independent."""
    if gaps.sum() <= 0:
        return dict.fromkeys(("gap_closed", "low", "high"))
    _, groups = np.unique(sources, return_inverse=True)
    totals = np.array([np.bincount(groups, gains), np.bincount(groups, gaps)])
    random, count = np.random.default_rng(0), totals.shape[1]
    gain, gap = np.array(
        [totals @ np.bincount(random.integers(count, size=count), minlength=count) for _ in range(_RESAMPLES)]
    ).T
    low, high = np.percentile(gain[gap > 0] / gap[gap > 0], [2.5, 97.5]).tolist()
    return {"gap_closed": float(gains.sum() / gaps.sum()), "low": low, "high": high}
