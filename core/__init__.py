"""What a plugin needs: the hook marker, the Protocols and the records that pass through them."""

from tunegate.core.errors import TunegateError
from tunegate.core.hooks import hookimpl
from tunegate.core.readers import Reader, Reading, Unit
from tunegate.core.records import BASE, Example, Forecast, Spec
from tunegate.core.settings import Section, Settings
from tunegate.core.systems import Features, Metric, Model, Monitor, Split, SystemKind
from tunegate.core.tactics import Gain, Job, Recipe, Situation, Tactic, Terms, Utility

__all__ = [
    "BASE",
    "Example",
    "Features",
    "Forecast",
    "Gain",
    "Job",
    "Metric",
    "Model",
    "Monitor",
    "Reader",
    "Reading",
    "Recipe",
    "Section",
    "Settings",
    "Situation",
    "Spec",
    "Split",
    "SystemKind",
    "Tactic",
    "Terms",
    "TunegateError",
    "Unit",
    "Utility",
    "hookimpl",
]
