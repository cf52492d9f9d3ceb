"""ARIMA forecasts of what a stream's next steps will be like, such as their volume and fraud rate."""

import warnings
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from tunegate.core import Features

_LEAST_STEPS = 8
_MOST_STEPS = 100


def climate_features(past: Sequence[Features], delay: int, horizon: int) -> Features:
    """`delay` steps lie between the last of the past and step 0 of the forecast."""
    found = Features()
    for name, latest in past[-1].items() if past else ():
        series = tuple(step[name] for step in past[-_MOST_STEPS:] if name in step)
        ahead = _forecast(series, delay + horizon)[delay:]
        found |= {f"climate.{name}": latest} | {f"forecast.{name}.{step}": it for step, it in enumerate(ahead)}
    return found


@lru_cache(maxsize=256)
def _forecast(series: tuple[float, ...], steps: int) -> list[float]:
    mean, spread = float(np.mean(series)), float(np.std(series))
    if len(series) < _LEAST_STEPS or not spread:
        return [mean] * steps
    from statsmodels.tsa.arima.model import ARIMA

    with warnings.catch_warnings(action="ignore"):  # about its starting values and convergence on a short series
        ahead = ARIMA((np.array(series) - mean) / spread, order=(1, 0, 1)).fit().forecast(steps)
    return [*map(float, np.clip(mean + spread * np.nan_to_num(ahead), min(series), max(series)))]
