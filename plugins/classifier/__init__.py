"""Binary classifiers of table rows, served here or elsewhere, with their tactics, metrics and utility."""

from tunegate.core import Metric, SystemKind, Tactic, Utility, hookimpl
from tunegate.plugins.classifier.adapting import Replace, Retrain
from tunegate.plugins.classifier.confusion import KeptSla, Rate
from tunegate.plugins.classifier.kinds import ClassifierKind, ExternalKind
from tunegate.plugins.classifier.sla import SlaUtility


@hookimpl
def system_kinds() -> list[SystemKind]:
    return [ClassifierKind(), ExternalKind()]


@hookimpl
def tactics() -> list[Tactic]:
    return [Retrain(), Replace()]


@hookimpl
def metrics() -> list[Metric]:
    return [KeptSla(), Rate("tpr"), Rate("tnr")]


@hookimpl
def utilities() -> list[Utility]:
    return [SlaUtility()]
