"""Adds, changes and removes systems, in a home whose server runs or not."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tunegate.controller.knowledge import Knowledge
from tunegate.controller.registration import prepare_system
from tunegate.controller.streams.founding import found
from tunegate.core import Settings, Spec, TunegateError
from tunegate.core.registry import Registry
from tunegate.core.settings import SystemSettings

_NAME = re.compile(r"([a-z0-9][a-z0-9_-]{0,39}/)?[a-z0-9][a-z0-9_-]{0,63}")


class Roster:
    def __init__(self, knowledge: Knowledge, registry: Registry, settings: Settings) -> None:
        self._knowledge, self._registry, self._settings = knowledge, registry, settings
        self._inventory = knowledge.inventory

    def specs(self) -> dict[str, Spec]:
        added = self._inventory.added()
        return {name: spec for name, spec in self._inventory.specs().items() if added.get(name, True)}

    def add(self, name: str, given: Mapping[str, Any], table: Path | None, served: Mapping[str, Any]) -> Spec:
        """One that was removed comes back with its settings, rows and versions."""
        if not _NAME.fullmatch(name):
            raise TunegateError("A system's name has up to 64 small letters, digits, hyphens and underscores.")
        if self._inventory.added().get(name) or name in self._settings.systems or name in served:
            raise TunegateError(f"There is a system {name} already. See 'tunegate systems set' and 'remove'.", 409)
        recorded = self._inventory.specs().get(name)
        if recorded and recorded.kind != given.get("kind"):
            raise TunegateError(
                f"This home keeps the data of a {recorded.kind} system {name}. Take another name.", 409
            )
        before = self._inventory.added(removed_too=True).get(name)
        return self._keep(name, (before.model_dump() if before else {}) | dict(given), table, recorded)

    def change(self, name: str, changes: Mapping[str, Any]) -> Spec:
        before = self._added(name)
        if changes.get("kind", before.kind) != before.kind:
            raise TunegateError("A system keeps its kind.")
        return self._keep(name, before.model_dump() | dict(changes), None, self._inventory.specs()[name])

    def remove(self, name: str) -> None:
        self._inventory.set_added(name, self._added(name), removed=True)

    def _added(self, name: str) -> SystemSettings:
        if name in self._settings.systems:
            raise TunegateError(f"{name} is in the settings file. Change it there, and restart the server.", 409)
        if not (table := self._inventory.added().get(name)):
            raise TunegateError(f"No system {name!r} was made with 'tunegate systems add'.", 404)
        return table

    def _keep(self, name: str, given: Mapping[str, Any], table: Path | None, recorded: Spec | None) -> Spec:
        if "table" in given:
            raise TunegateError("The table is sent with the request, not named in it.")
        chosen = SystemSettings.read(given, f"systems.{name}")
        with_table = chosen.model_copy(update={"table": table} if table else {})
        spec = prepare_system(name, with_table, recorded, self._registry)
        found(spec, table, self._knowledge, self._registry, self._settings)
        self._inventory.set_added(name, chosen)
        return spec
