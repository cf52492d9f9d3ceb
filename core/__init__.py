"""What a plugin needs: the hook marker, the Protocols and the records that pass through them."""

from tunegate.core.errors import OtherLanguages, TunegateError
from tunegate.core.hooks import hookimpl
from tunegate.core.readers import AlignedReader, Reader, Reading, Unit
from tunegate.core.records import BASE, Example, Forecast, Spec
from tunegate.core.settings import Section, Settings
from tunegate.core.systems import Answers, Features, Metric, Model, Monitor, Split, SystemKind
from tunegate.core.tactics import Gain, Job, Outlook, Probe, Recipe, Situation, Tactic, Terms, Utility
from tunegate.core.writers import Writer

__all__ = [
    "BASE",
    "AlignedReader",
    "Answers",
    "Example",
    "Features",
    "Forecast",
    "Gain",
    "Job",
    "Metric",
    "Model",
    "Monitor",
    "OtherLanguages",
    "Outlook",
    "Probe",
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
    "Writer",
    "hookimpl",
]
