"""The `translation` kind of system: one language pair of a Marian or T5 model."""

from tunegate.core import Settings, SystemKind, Tactic, hookimpl
from tunegate.plugins.translation.kind import Translation
from tunegate.plugins.translation.replacing import Replace, ReplaceOptions


@hookimpl
def system_kinds(settings: Settings) -> list[SystemKind]:
    return [Translation(settings)]


@hookimpl
def tactics(settings: Settings) -> list[Tactic]:
    return [Replace(settings.section(Replace.name, ReplaceOptions))]
