"""Two versions' statistics on one test set, with equal examples counted together, and their paired bootstrap."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

RESAMPLES = 2000
SEED = 0


class Tally(BaseModel):
    rows: list[list[float]]
    """The candidate's statistics, then the incumbent's."""
    counts: list[int]

    @classmethod
    def of(cls, candidate: NDArray[np.float64], incumbent: NDArray[np.float64]) -> "Tally":
        both = np.ascontiguousarray(np.c_[candidate, incumbent], float)
        _, first, counts = np.unique(both.view(f"V{both.strides[0]}"), return_index=True, return_counts=True)
        return cls(rows=both[first].tolist(), counts=counts.tolist())

    def leads(self, metric: Any) -> NDArray[np.float64]:
        """The candidate's, in each resample."""
        counts = np.array(self.counts)
        totals = np.random.default_rng(SEED).multinomial(counts.sum(), counts / counts.sum(), RESAMPLES) @ self.rows
        score = getattr(metric, "score_many", lambda rows: np.array([*map(metric.score, rows)]))
        candidate, incumbent = map(score, np.hsplit(totals, 2))
        return np.asarray(candidate - incumbent)
