"""Finds the installed plugins and what they provide. One that is broken is set aside."""

from collections.abc import Callable, Mapping
from functools import partial
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import pluggy

from tunegate.core import hooks
from tunegate.core.answers import checked_answer
from tunegate.core.errors import TunegateError, describe
from tunegate.core.patience import Hung, within
from tunegate.core.predictors import NOP, FeatureSource, Predictor
from tunegate.core.readers import Reader
from tunegate.core.settings import BadSetting, Settings
from tunegate.core.systems import Metric, SystemKind
from tunegate.core.tactics import Tactic, Utility
from tunegate.core.writers import Writer

PartT = TypeVar("PartT")

SORTS: dict[str, tuple[str, type]] = {
    "system_kinds": ("system kind", SystemKind),
    "tactics": ("tactic", Tactic),
    "metrics": ("metric", Metric),
    "features": ("feature", FeatureSource),
    "predictors": ("predictor", Predictor),
    "utilities": ("utility", Utility),
    "readers": ("reader", Reader),
    "writers": ("writer", Writer),
}
"""By hook: what its parts are called, and their Protocol."""

_hanging: dict[str, Hung] = {}


class Catalog(dict[str, PartT]):
    """Parts of one sort by name, with an error that lists the choices."""

    def __init__(self, sort: str, set_aside: Mapping[str, str] | None = None) -> None:
        self.sort, self._set_aside = sort, {} if set_aside is None else set_aside

    def __missing__(self, name: str) -> NoReturn:
        choices = ", ".join(sorted(self)) or "none"
        broken = "".join(f" The plugin {plugin} is set aside: {why}." for plugin, why in self._set_aside.items())
        raise TunegateError(f"There is no {self.sort} {name!r}. Available: {choices}.{broken}", 404)


class Registry:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.set_aside: dict[str, str] = {}
        """By plugin, the reason."""
        self.listing: list[dict[str, str]] = []
        self.parts: list[tuple[str, Any]] = []
        """With their hooks, in the order of the listing."""
        self.cards: list[Path] = []
        self._catalogs = {hook: Catalog[Any](sort, self.set_aside) for hook, (sort, _) in SORTS.items()}
        for entry in _entries():
            self._add(entry)
        self.kinds: Catalog[SystemKind] = self._catalogs["system_kinds"]
        self.metrics: Catalog[Metric] = self._catalogs["metrics"]
        self.features: Catalog[FeatureSource] = self._catalogs["features"]
        self.predictors: Catalog[Predictor] = self._catalogs["predictors"]
        self.utilities: Catalog[Utility] = self._catalogs["utilities"]
        self.readers: Catalog[Reader] = self._catalogs["readers"]
        self.writers: Catalog[Writer] = self._catalogs["writers"]
        self.utility = self.utilities[settings.loop.utility]
        if not self.set_aside:  # else the table may be a broken plugin's
            for table in settings.plugins.keys() - {part["name"] for part in self.listing}:
                raise BadSetting(f"plugins.{table}: no installed plugin provides {table!r}")

    def tactics_for(self, kind: str) -> Catalog[Tactic]:
        """Tactics for different kinds may share a name."""
        found: Catalog[Tactic] = Catalog(f"{kind} tactic", self.set_aside)
        found.update({part.name: part for hook, part in self.parts if hook == "tactics" and kind in part.kinds})
        return found

    def features_for(self, kind: str) -> list[FeatureSource]:
        return [each for each in self.features.values() if kind in each.kinds]

    def _add(self, entry: EntryPoint) -> None:
        """All of its parts, or none."""
        try:
            provided = within(self._settings.plugin_seconds, partial(self._provided_by, entry))
        except BadSetting:
            raise
        except Exception as error:
            if isinstance(error, Hung):
                _hanging[entry.value] = error
            self.set_aside[entry.name] = describe(error)
            return
        self.cards += provided.pop("cards")
        for hook, parts in provided.items():
            self._catalogs[hook].update({part.name: part for part in parts} | self._catalogs[hook])
            self.parts += [(hook, part) for part in parts]
            self.listing += [{"name": it.name, "sort": SORTS[hook][0], "package": _package(entry)} for it in parts]

    def _provided_by(self, entry: EntryPoint) -> dict[str, list[Any]]:
        manager = _manager(entry)
        provided = {
            hook: [part for parts in getattr(manager.hook, hook)(settings=self._settings) for part in parts]
            for hook in (*SORTS, "cards")
        }
        for hook, (sort, protocol) in SORTS.items():
            for number, part in enumerate(provided[hook]):
                # A property is not read, as it may be slow.
                if lacking := [
                    it for it in _members(protocol) if not (hasattr(type(part), it) or hasattr(part, it))
                ]:
                    raise TunegateError(f"its {sort} {type(part).__name__} lacks {', '.join(lacking)}")
                if hook == "tactics":
                    checked_answer("prior", part.prior)
                if not (isinstance(part.name, str) and hasattr(getattr(part, "kinds", ()), "__contains__")):
                    raise TunegateError(f"its {sort} {type(part).__name__} has an unusable name or kinds")
                earlier = (*(it for place, it in self.parts if place == hook), *provided[hook][:number])
                if part.name == NOP or any(_clash(hook, part, each) for each in earlier):
                    raise TunegateError(f"there is a {sort} {part.name!r} already")
        return provided


def plugin_commands(build: Callable[[Any], PartT]) -> tuple[list[PartT], dict[str, str]]:
    """What `build` makes of each Typer application that plugins offer, and why any plugin was set aside."""

    def built(entry: EntryPoint) -> list[PartT]:
        return [build(app) for apps in _manager(entry).hook.commands() for app in apps]

    found, set_aside = [], {}
    for entry in _entries():
        try:  # `--help` must work whatever the settings hold, so they are not read
            found += within(Settings.model_fields["plugin_seconds"].default, partial(built, entry))
        except Exception as error:
            set_aside[entry.name] = describe(error)
    return found, set_aside


def _clash(hook: str, part: Any, other: Any) -> bool:
    return bool(part.name == other.name and (hook != "tactics" or any(it in other.kinds for it in part.kinds)))


def _entries() -> list[EntryPoint]:
    """Of two that use one name, the built-in one keeps it, so those come first."""
    return sorted(entry_points(group=hooks.GROUP), key=lambda each: _package(each) != hooks.GROUP)


def _manager(entry: EntryPoint) -> pluggy.PluginManager:
    if (hung := _hanging.get(entry.value)) and not hung.ended():
        raise hung
    manager = pluggy.PluginManager(hooks.GROUP)
    manager.add_hookspecs(hooks)
    manager.register(entry.load())
    manager.check_pending()
    return manager


def _members(protocol: type) -> list[str]:
    return [name for name in dir(protocol) if not name.startswith("_")]


def _package(entry: EntryPoint) -> str:
    return entry.dist.name if entry.dist else entry.name
