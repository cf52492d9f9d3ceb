"""How far two samples of a column, or of a model's scores, lie apart."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

from tunegate.core import Features
from tunegate.plugins.classifier.encoding import Encoding
from tunegate.plugins.tabular.schema import Schema

_MOST_ROWS = 1000
_MOST_COLUMNS_NAMED = 50
_DECILES = np.arange(1, 10) / 10
_UPPER_TAIL = np.array([*_DECILES, 0.95, 0.98, 0.99])

RowT = TypeVar("RowT")


def thinned(rows: Sequence[RowT], most: int = _MOST_ROWS) -> Sequence[RowT]:
    return rows[:: -(-len(rows) // most) or 1]


def score_shift(before: NDArray[np.float64], after: NDArray[np.float64]) -> float:
    return _divergence(_shares(before, after, np.quantile(before, _UPPER_TAIL)))


def column_shifts(schema: Schema, before: Sequence[Any], after: Sequence[Any]) -> Features:
    """Columns go by their places, since their names must not get into cards."""
    if not (before and after and (schema.numbers or schema.texts)):
        return {}
    encoding, found, divergences = Encoding.of(schema, [*before, *after]), Features(), []
    for place, (old, new) in enumerate(zip(encoding(before).T, encoding(after).T, strict=True)):
        is_number = place < len(schema.numbers)
        edges = np.sort(old)[(_DECILES * len(old)).astype(int)] if is_number else np.arange(20.0)
        shares = _shares(old, new, np.r_[edges, np.inf])  # the missing ones lie beyond infinity
        divergences.append(_divergence(shares))
        if place < _MOST_COLUMNS_NAMED and np.ptp(shares, axis=1).all():
            found[f"correlation.{place}"] = float(np.corrcoef(shares)[0, 1])
    return {"js_most": max(divergences), "js_mean": float(np.mean(divergences))} | found


def _shares(before: NDArray[np.float64], after: NDArray[np.float64], edges: NDArray[np.float64]) -> Any:
    edges = np.sort(edges[~np.isnan(edges)])
    counts = (np.bincount(np.searchsorted(edges, each), minlength=len(edges) + 1) for each in (before, after))
    return np.array([each / each.sum() for each in counts])


def _divergence(shares: NDArray[np.float64]) -> float:
    """Jensen and Shannon's, in bits."""
    return max(0.0, float(entr(shares.mean(0)).sum() - entr(shares).sum(1).mean()) / np.log(2).item())
