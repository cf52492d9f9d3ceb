"""What a plugin needs: the hook marker, the Protocols and the records that pass through them."""

from tunegate.core.errors import OtherLanguages, TunegateError
from tunegate.core.hooks import hookimpl
from tunegate.core.predictors import NOP, FeatureSource, Forecasts, Impact, Predictor, Question
from tunegate.core.readers import AlignedReader, Reader, Reading, Unit
from tunegate.core.records import BASE, Example, Forecast, Spec, Version
from tunegate.core.settings import Section, Settings
from tunegate.core.shelf import Shelf
from tunegate.core.streams import StreamMonitor, Timeline
from tunegate.core.systems import Answers, Features, Metric, Model, Monitor, Rows, Split, SystemKind
from tunegate.core.tactics import (
    Gain,
    Job,
    Outlook,
    Probe,
    Recipe,
    Situation,
    Start,
    Survey,
    Tactic,
    Terms,
    Utility,
)
from tunegate.core.writers import Writer

__all__ = [
    "BASE",
    "NOP",
    "AlignedReader",
    "Answers",
    "Example",
    "FeatureSource",
    "Features",
    "Forecast",
    "Forecasts",
    "Gain",
    "Impact",
    "Job",
    "Metric",
    "Model",
    "Monitor",
    "OtherLanguages",
    "Outlook",
    "Predictor",
    "Probe",
    "Question",
    "Reader",
    "Reading",
    "Recipe",
    "Rows",
    "Section",
    "Settings",
    "Shelf",
    "Situation",
    "Spec",
    "Split",
    "Start",
    "StreamMonitor",
    "Survey",
    "SystemKind",
    "Tactic",
    "Terms",
    "Timeline",
    "TunegateError",
    "Unit",
    "Utility",
    "Version",
    "Writer",
    "hookimpl",
]
