"""Naive Bayes over hashed features: which domain a text is most like, and how much."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_DISCOUNT = 0.5
_STEPS_A_NAT = 16
_MOST_WEIGHTS = 2**24
_WORTH_OF_A_LEAD = 0.5


class Match(NamedTuple):
    domain: int
    likeness: float
    """The share of the text's features that the domain has seen, plus some of its lead over the other domains."""
    margin: float
    """In nats, over the runner-up."""


@dataclass(frozen=True, eq=False)
class Table:
    keys: NDArray[np.uint32]
    """Sorted."""
    weights: NDArray[np.uint8]
    """Keys by domains: how much likelier a feature is there for having been seen there. 0 if it was not."""
    backoff: NDArray[np.float32]
    """The logarithm of the probability that each domain keeps for features that it has not seen."""

    def match(self, features: NDArray[np.uint32]) -> Match:
        places = self.keys.searchsorted(features)
        rows = self.weights.take(places[self.keys.take(places, mode="clip") == features], axis=0)
        # A text has under 256 features, so their sum fits. Python is quicker than numpy on what follows.
        scores = (rows.sum(axis=0, dtype=np.uint16) / _STEPS_A_NAT + len(rows) * self.backoff).tolist()
        best = scores.index(top := max(scores))
        del scores[best]
        lead, margin = (top - sum(scores) / len(scores), top - max(scores)) if scores else (0.0, 0.0)
        likeness = (int(np.count_nonzero(rows[:, best])) + _WORTH_OF_A_LEAD * lead) / len(features)
        return Match(best, likeness, margin)


class Counts:
    """The features of each domain's texts, sorted once so that tables of several subsets are cheap."""

    def __init__(self, texts: Sequence[NDArray[np.uint32]], domains: NDArray[np.int64]) -> None:
        self._sizes, self._width = [len(text) for text in texts], int(domains.max()) + 1
        cells = np.concatenate(texts).astype(np.int64) * self._width + np.repeat(domains, self._sizes)
        cells, self._cell_of = np.unique(cells, return_inverse=True)
        keys, self._row = np.unique(cells // self._width, return_inverse=True)
        self._keys, self._column = keys.astype(np.uint32), cells % self._width

    def table(self, chosen: NDArray[np.bool_]) -> Table:
        """Of the chosen texts. With absolute discounting, a small domain expects more that is new."""
        counts = np.bincount(self._cell_of[np.repeat(chosen, self._sizes)], minlength=len(self._row))
        row, column, counts = (each[counts > 0] for each in (self._row, self._column, counts))
        totals = np.bincount(column, counts, self._width).clip(min=1)
        backoff = _DISCOUNT * np.bincount(column, minlength=self._width).clip(min=1) / totals
        background = (np.bincount(row) + 0.5) / (1.5 * max(1, len(row)))
        gains = np.log1p((counts - _DISCOUNT) / (totals * backoff)[column] / background[row])

        use = np.bincount(row, counts / totals[column], len(self._keys))
        kept = np.flatnonzero(use)
        if len(kept) > (most := _MOST_WEIGHTS // self._width):
            kept = np.sort(np.argsort(-use, kind="stable")[:most])
        places = np.full(len(self._keys), -1)
        places[kept] = np.arange(len(kept))
        weights = np.zeros((len(kept) + 1, self._width), np.uint8)  # the last row takes what is dropped
        weights[places[row], column] = (gains * _STEPS_A_NAT).round().clip(1, 255)
        return Table(self._keys[kept], weights[:-1], np.log(backoff).astype(np.float32))
