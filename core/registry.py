"""Finds the installed plugins and what they provide."""

from pathlib import Path
from typing import Any, NoReturn, TypeVar

import pluggy

from tunegate.core import hooks
from tunegate.core.errors import TunegateError, describe
from tunegate.core.readers import Reader
from tunegate.core.settings import Settings
from tunegate.core.systems import Metric, SystemKind
from tunegate.core.tactics import Tactic, Utility
from tunegate.core.writers import Writer

PartT = TypeVar("PartT")


class Catalog(dict[str, PartT]):
    """Parts of one sort by name, with an error that lists the choices."""

    def __init__(self, sort: str) -> None:
        self.sort = sort

    def __missing__(self, name: str) -> NoReturn:
        choices = ", ".join(sorted(self)) or "none"
        raise TunegateError(f"There is no {self.sort} {name!r}. Available: {choices}.", 404)


class Registry:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._manager = pluggy.PluginManager(hooks.GROUP)
        self._manager.add_hookspecs(hooks)
        try:
            self._manager.load_setuptools_entrypoints(hooks.GROUP)
        except Exception as error:
            raise TunegateError(f"An installed plugin cannot be loaded: {describe(error)}") from error
        self.listing: list[dict[str, str]] = []
        self.kinds: Catalog[SystemKind] = self._collect("system_kinds", "system kind")
        self.tactics: Catalog[Tactic] = self._collect("tactics", "tactic")
        self.metrics: Catalog[Metric] = self._collect("metrics", "metric")
        self.utilities: Catalog[Utility] = self._collect("utilities", "utility")
        self.readers: Catalog[Reader] = self._collect("readers", "reader")
        self.writers: Catalog[Writer] = self._collect("writers", "writer")
        self.cards: list[Path] = [path for paths in self._manager.hook.cards(settings=settings) for path in paths]
        self.utility = self.utilities[settings.loop.utility]
        for table in settings.plugins.keys() - {part["name"] for part in self.listing}:
            raise TunegateError(f"Bad setting: plugins.{table}: no installed plugin provides {table!r}")

    def _collect(self, hook: str, sort: str) -> Catalog[Any]:
        catalog: Catalog[Any] = Catalog(sort)
        packages = {plugin: package.project_name for plugin, package in self._manager.list_plugin_distinfo()}
        for provider in getattr(self._manager.hook, hook).get_hookimpls():
            for part in provider.function(*[self._settings for _ in provider.argnames]):
                if part.name in catalog:
                    raise TunegateError(f"Two plugins provide the {sort} {part.name!r}. Uninstall one.")
                catalog[part.name] = part
                self.listing.append({"name": part.name, "sort": sort, "package": packages[provider.plugin]})
        return catalog
