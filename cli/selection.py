"""Which systems a start is about."""

from collections.abc import Mapping
from contextlib import closing

from tunegate.controller.knowledge import Knowledge
from tunegate.core import Settings, Spec
from tunegate.core.access import tenant_of
from tunegate.core.home import Home
from tunegate.core.settings import SystemSettings
from tunegate.core.snapshot import SNAPSHOT, Snapshot

_WITH_FALLBACK = SystemSettings.model_validate({"fallback_model": "google-t5/t5-small"})


def recorded_systems(settings: Settings) -> dict[str, Spec]:
    if not (path := Home(settings).knowledge).exists():
        return {}
    with closing(Knowledge(path)) as knowledge:
        return knowledge.inventory.specs()


def _follows_its_pair(name: str, recorded: Mapping[str, Spec]) -> bool:
    """A tenant's system does, unless it was given options of its own."""
    shared = recorded.get(name.rpartition("/")[2])
    return bool(tenant_of(name) and shared and shared.options == recorded[name].options)


def wanted_systems(
    settings: Settings, recorded: Mapping[str, Spec], added: Mapping[str, SystemSettings | None] | None = None
) -> dict[str, SystemSettings]:
    """Those that the settings name; with none, those of the last start; in a new home, English to French.

    Those that a command `added` come in any case, unless it removed them again.
    """
    pairs = (pair.lower() if pair.count("-") == 1 else pair for pair in settings.pairs)
    wanted, added = {pair: SystemSettings() for pair in pairs} | settings.systems, added or {}
    if not wanted and (last := Home(settings).artifacts().read(SNAPSHOT, Snapshot)):
        names = [name for name in (*last.systems, *last.unavailable) if name in recorded and name not in added]
        wanted = {
            name: _WITH_FALLBACK
            if recorded[name].options.get("model_is_fallback")
            else SystemSettings(kind=recorded[name].kind)
            for name in names
            if not _follows_its_pair(name, recorded)
        }
    wanted |= {name: table for name, table in added.items() if table and name not in wanted}
    return wanted or {"en-fr": _WITH_FALLBACK}
