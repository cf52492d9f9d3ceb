"""Forecasts for a live system. Its models need not be the paper's, and are scored on rows newer than their own.

Such a score is far noisier than a cross-validated one, so these lean less on the last model than a replay does.
"""

from collections.abc import Sequence

import numpy as np
from scipy import stats

from tunegate.core import Features, Forecast
from tunegate.fip.meta.generic import Generic, shipped
from tunegate.fip.meta.history import Trained, error_at, telling, timed
from tunegate.fip.meta.specific import WARM_UP, Specific

_M1 = Specific(memory=0.8, ridge=0.3)
_MISSES_KEPT = 20


def error_ahead(features: Features, history: Sequence[Trained], generic: Generic | None = None) -> Forecast:
    """The interval is as wide as this predictor's misses on the stream. Those on other tables count as one."""
    generic, known = generic or shipped(), telling(history)
    level = _level(features, known, generic)
    low, high = np.quantile(generic.surprises, [0.05, 0.95])
    if known:
        recent = range(len(known))[-_MISSES_KEPT:]
        misses = [known[at].level - _level(known[at].features, known[:at], generic) for at in recent]
        misses.append((high - low) / 2 / stats.norm.ppf(0.95))
        weights = np.append(_M1.memory ** np.arange(len(recent))[::-1], _M1.memory ** len(recent))
        scale = np.sqrt(np.average(np.square(misses), weights=weights))
        high = scale * stats.t.ppf(0.95, weights.sum() ** 2 / (weights**2).sum())
        low = -high
    return Forecast(*(error_at(level + offset, features) for offset in (low, 0.0, high)))


def _level(features: Features, known: Sequence[Trained], generic: Generic) -> float:
    if len(known) >= WARM_UP:
        return _M1.level(features, known)
    *before, level = generic.levels([*(each.features for each in known), features])
    if known:
        residuals = [each.level - expected for each, expected in zip(known, before, strict=True)]
        level += np.average(residuals, weights=_M1.memory ** np.arange(len(known))[::-1])
    return float(level)


def seconds_ahead(features: Features, history: Sequence[Trained]) -> float:
    return (_M1 if len(timed(history)) >= WARM_UP else shipped()).seconds(features, history)
