"""IBM Model 1 over hashed stems: how well one side's words explain the other's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_MOST_WORDS = 80
_LEAST_CHANCE = 0.01


def _keys(given: Sequence[int], produced: Sequence[int]) -> NDArray[np.uint64]:
    """A row for each produced word. The first column is the empty word."""
    return np.array([0, *given], np.uint64) << np.uint64(32) | np.array(produced, np.uint64)[:, None]


@dataclass(frozen=True)
class Lexicon:
    keys: NDArray[np.uint64]
    chances: NDArray[np.float32]

    @classmethod
    def fit(cls, pairs: Sequence[tuple[Sequence[int], Sequence[int]]]) -> "Lexicon":
        grids = [_keys(*pair) for pair in pairs if all(0 < len(side) <= _MOST_WORDS for side in pair)]
        if not grids:
            return cls(np.zeros(1, np.uint64), np.zeros(1, np.float32))
        keys, links = np.unique(np.concatenate([grid.ravel() for grid in grids]), return_inverse=True)
        widths = np.concatenate([np.full(len(grid), grid.shape[1]) for grid in grids])
        rows = np.repeat(np.arange(len(widths)), widths)
        _, givens = np.unique(keys >> np.uint64(32), return_inverse=True)
        chances = np.ones(len(keys))
        for _round in range(4):
            shares = chances[links]
            counts = np.bincount(links, shares / np.bincount(rows, shares)[rows])
            # The 1 keeps a word seen once from claiming its whole sentence.
            chances = counts / (np.bincount(givens, counts)[givens] + 1)
        kept = chances >= min(_LEAST_CHANCE, chances.max())
        return cls(keys[kept], chances[kept].astype(np.float32))

    def support(self, given: Sequence[int], produced: Sequence[int]) -> float:
        """The mean, over the produced words, of the root of the chance of their best translation."""
        if not given or not produced:
            return 0.0
        grid = _keys(given, produced)[:, 1:]
        places = self.keys.searchsorted(grid).clip(max=len(self.keys) - 1)
        return float(np.sqrt((self.chances[places] * (self.keys[places] == grid)).max(1)).mean())

    def ambiguity(self, given: Sequence[int]) -> float:
        """The mean number of translations a word."""
        starts = np.array(given, np.uint64) << np.uint64(32)
        counts = self.keys.searchsorted(starts | np.uint64(2**32 - 1)) - self.keys.searchsorted(starts)
        return float(counts.sum()) / max(len(given), 1)
