"""Asks the plugins that add features and forecasts."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from tunegate.controller.guard import SetAside
from tunegate.core import Features, Forecast, Question, Situation

NOTHING = Forecast(0.0, 0.0, 0.0)


def priors(stated: Forecast | Mapping[str, Forecast], metrics: Sequence[str]) -> dict[str, Forecast]:
    by_metric = stated if isinstance(stated, Mapping) else dict.fromkeys(metrics, stated)
    return {metric: Forecast(*by_metric.get(metric, NOTHING)) for metric in metrics}


def added_features(sources: Iterable[Any], situation: Situation) -> Features:
    found = Features()
    for source in sources:
        with suppress(SetAside):
            found |= {f"{source.name}.{name}": value for name, value in source.measure(situation).items()}
    return found


def finite(features: Features) -> Features:
    """Not a number is no JSON, and the predictors take a feature that is missing."""
    return {name: value for name, value in features.items() if math.isfinite(value)}


def answer(predictor: Any, method: str, question: Question) -> Any:
    """None if there is no such predictor, or it has no such method, or is set aside."""
    with suppress(SetAside):
        return getattr(predictor, method)(question) if hasattr(predictor, method) else None
    return None


def told(predictor: Any, method: str, question: Question) -> list[dict[str, Forecast]]:
    """For each step of the horizon, the metrics on which it has a word."""
    steps = answer(predictor, method, question) or [{}]
    padded = (steps[min(step, len(steps) - 1)] for step in range(question.horizon))
    return [{metric: step[metric] for metric in question.prior if metric in step} for step in padded]
