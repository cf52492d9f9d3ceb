"""FIPs: regressors that say what an adaptation will gain on a domain, with an interval."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy import stats
from sklearn.ensemble import RandomForestRegressor

from tunegate.core.records import Forecast
from tunegate.core.systems import Features
from tunegate.fip.impacts import Impact

RUNS_FOR_GENERIC = 3
RUNS_FOR_SPECIFIC = 8

DEEPEST_LOSS = -3.0
"""The gate never serves a loss, so its depth is of no use, and one ruined run would widen every interval."""

_LEAST_ERROR = 0.3  # the sampling error of a gain on a few hundred test examples
_TREES = 64


class Fip:
    """A random forest. Its interval comes from the errors on rows that each tree did not see."""

    def __init__(self, impacts: Sequence[Impact], metric: str) -> None:
        self._names = sorted({name for impact in impacts for name in impact.features})
        gains = np.array([max(impact.gains[metric], DEEPEST_LOSS) for impact in impacts])
        self._forest = RandomForestRegressor(_TREES, max_features=0.5, oob_score=True, random_state=0)
        self._forest.fit(self._matrix([impact.features for impact in impacts]), gains)
        error = max(_LEAST_ERROR, float(np.sqrt(np.mean((self._forest.oob_prediction_ - gains) ** 2))))
        self._half_width = error * float(stats.t.ppf(0.95, _runs(impacts) - 1))

    def predict(self, cases: Sequence[Features]) -> list[Forecast]:
        medians = self._forest.predict(self._matrix(cases)).tolist()
        return [Forecast(median - self._half_width, median, median + self._half_width) for median in medians]

    def _matrix(self, cases: Sequence[Features]) -> list[list[float]]:
        return [[case.get(name, np.nan) for name in self._names] for case in cases]


class Predictors:
    """The FIPs of one tactic and one metric, each fitted when it is first asked."""

    def __init__(self, impacts: Sequence[Impact], metric: str) -> None:
        self._impacts = [impact for impact in impacts if metric in impact.gains]
        self._metric = metric
        self._fitted: dict[str | None, Fip] = {}
        self.ready = _runs(self._impacts) >= RUNS_FOR_GENERIC

    def basis(self, domain: str, trained_domain: str) -> Literal["specific", "generic"]:
        """A domain's own FIP must have seen this case: its own data trained on, or another domain's."""
        rows = self._rows(domain)
        alike = [row for row in rows if (row.trained_domain == domain) == (trained_domain == domain)]
        known = _runs(rows) >= RUNS_FOR_SPECIFIC and _runs(alike) >= RUNS_FOR_GENERIC
        return "specific" if known else "generic"

    def predict(self, domain: str, trained_domain: str, cases: Sequence[Features]) -> list[Forecast]:
        key = domain if self.basis(domain, trained_domain) == "specific" else None
        if key not in self._fitted:
            self._fitted[key] = Fip(self._rows(key) if key else self._impacts, self._metric)
        return self._fitted[key].predict(cases)

    def _rows(self, domain: str) -> list[Impact]:
        return [impact for impact in self._impacts if impact.domain == domain]


def _runs(impacts: Sequence[Impact]) -> int:
    return len({impact.decision for impact in impacts})
