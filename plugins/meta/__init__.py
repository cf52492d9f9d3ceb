"""Carneiro et al.'s meta-learning: a predictor, the metric that it predicts, and their threshold policy."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tunegate.core import Metric, Predictor, Settings, Utility, hookimpl
from tunegate.plugins.meta.fit import Fit
from tunegate.plugins.meta.predictor import MetaPredictor
from tunegate.plugins.meta.threshold import Threshold, ThresholdOptions

if TYPE_CHECKING:
    import typer


@hookimpl
def metrics() -> list[Metric]:
    return [Fit()]


@hookimpl
def predictors() -> list[Predictor]:
    return [MetaPredictor()]


@hookimpl
def utilities(settings: Settings) -> list[Utility]:
    return [Threshold(settings.section(Threshold.name, ThresholdOptions).share)]


@hookimpl
def commands() -> list[typer.Typer]:
    from tunegate.plugins.meta.command import app

    return [app]
