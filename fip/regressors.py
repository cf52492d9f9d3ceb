"""The models that a predictor may be, each fitted to some of the features."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import ExtraTreesRegressor, GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import RidgeCV

from tunegate.core.systems import Features

Values = NDArray[np.float64]

_MOST_DEVIATIONS = 4

MODELS: dict[str, Callable[[], Any]] = {
    "linear": lambda: RidgeCV(np.logspace(0, 4, 9)),
    "forest": lambda: RandomForestRegressor(32, max_features=0.3, min_samples_leaf=2, random_state=0),
    "boosted": lambda: GradientBoostingRegressor(
        n_estimators=100, learning_rate=0.08, max_depth=4, max_features=0.2, min_samples_leaf=3, random_state=0
    ),
}


def smooth_forest() -> Any:
    return ExtraTreesRegressor(
        32, max_features=0.3, min_samples_leaf=20, bootstrap=True, oob_score=True, random_state=0
    )


def table(cases: Sequence[Features], names: Sequence[str]) -> Values:
    """Large counts come as their logarithms."""
    values = np.array([[case.get(name, np.nan) for name in names] for case in cases], float)
    return np.asarray(np.arcsinh(values))


class Regressor:
    """A missing feature counts as average, and one far outside what was seen as just outside it."""

    def __init__(self, model: Any, known: Values, wanted: Values, weights: Values) -> None:
        seen = np.ma.masked_invalid(known)
        self._mean, spread = seen.mean(0).filled(0), seen.std(0).filled(0)
        self._scale = np.where(spread > 1e-9, spread, np.inf)
        self.model = model.fit(self._standard(known), wanted, weights / weights.mean())

    def __call__(self, cases: Values) -> Values:
        return np.asarray(self.model.predict(self._standard(cases)))

    def outside(self, cases: Values) -> Values:
        """For each case, the share of its features that lie beyond what was seen."""
        return np.asarray((np.abs(self._standard(cases)) >= _MOST_DEVIATIONS).mean(1))

    def _standard(self, cases: Values) -> Values:
        standard: Values = np.nan_to_num((cases - self._mean) / self._scale)
        return standard.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)
