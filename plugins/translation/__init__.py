"""The `translation` kind of system: one language pair of a Marian or T5 model."""

from tunegate.core import Settings, SystemKind, hookimpl
from tunegate.plugins.translation.kind import Translation


@hookimpl
def system_kinds(settings: Settings) -> list[SystemKind]:
    return [Translation(settings)]
