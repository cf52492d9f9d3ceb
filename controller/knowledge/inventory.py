"""Systems, with their versions and releases."""

from collections.abc import Collection, Sequence

from tunegate.core import Spec, Version
from tunegate.core.database import Database
from tunegate.core.records import Release
from tunegate.core.settings import SystemSettings


class Inventory:
    def __init__(self, database: Database) -> None:
        self._database = database

    def specs(self) -> dict[str, Spec]:
        rows = self._database.rows("SELECT name, spec FROM systems ORDER BY name")
        return {name: Spec.model_validate_json(spec) for name, spec in rows}

    def register(self, spec: Spec) -> None:
        with self._database.transaction() as sql:
            sql.execute(
                "INSERT INTO systems (name, spec) VALUES (?, ?) ON CONFLICT DO UPDATE SET spec=excluded.spec",
                (spec.name, spec.model_dump_json()),
            )
            if not self.releases(spec):
                self.add_release(spec, Release(number=0, reason="the base model"))

    def added(self, *, removed_too: bool = False) -> dict[str, SystemSettings | None]:
        """Those that a command made, not the settings. None for one that was removed since."""
        rows = self._database.rows(
            "SELECT name, settings, removed>? FROM added_systems ORDER BY rowid", removed_too
        )
        return {
            name: None if removed else SystemSettings.model_validate_json(table) for name, table, removed in rows
        }

    def set_added(self, name: str, table: SystemSettings, *, removed: bool = False) -> None:
        self._database.rows(
            "INSERT OR REPLACE INTO added_systems VALUES (?, ?, ?)", name, table.model_dump_json(), removed
        )

    def paused(self, system: str) -> bool:
        return bool(self._database.rows("SELECT 1 FROM systems WHERE name=? AND paused", system))

    def set_paused(self, system: str, paused: bool) -> None:
        self._database.rows("UPDATE systems SET paused=? WHERE name=?", paused, system)

    def versions(self, spec: Spec) -> list[Version]:
        query = "SELECT record FROM versions WHERE system=? AND base=? ORDER BY rowid"
        return [Version.model_validate_json(row) for (row,) in self._database.rows(query, spec.name, spec.base)]

    def next_version(self, system: str) -> str:
        [(count,)] = self._database.rows(
            "SELECT count(*) FROM versions WHERE system=? AND name GLOB 'v[0-9]*'", system
        )
        return f"v{count + 1}"

    def add_version(self, spec: Spec, version: Version) -> None:
        values = spec.name, version.name, spec.base, version.model_dump_json()
        self._database.rows("INSERT INTO versions VALUES (?, ?, ?, ?)", *values)

    def withdraw(self, spec: Spec, names: Collection[str], releases: Sequence[Release]) -> None:
        """The earlier releases are rewritten, so that no rollback leads to one of them."""
        with self._database.transaction() as sql:
            for version in (each for each in self.versions(spec) if each.name in names):
                record = version.model_copy(update={"withdrawn": True}).model_dump_json()
                sql.execute(
                    "UPDATE versions SET record=? WHERE system=? AND name=?", (record, spec.name, version.name)
                )
            rows = [(release.model_dump_json(), spec.name, release.number) for release in releases]
            sql.executemany("UPDATE releases SET record=? WHERE system=? AND number=?", rows)

    def withdrawn(self, system: str) -> list[str]:
        query = "SELECT name FROM versions WHERE system=? AND json_extract(record, '$.withdrawn')"
        return [name for (name,) in self._database.rows(query, system)]

    def releases(self, spec: Spec) -> list[Release]:
        query = "SELECT record FROM releases WHERE system=? AND base=? ORDER BY number"
        return [Release.model_validate_json(row) for (row,) in self._database.rows(query, spec.name, spec.base)]

    def release(self, spec: Spec) -> Release:
        return self.releases(spec)[-1]

    def add_release(self, spec: Spec, draft: Release) -> Release:
        """Gives the draft the next number."""
        with self._database.transaction() as sql:
            [(number,)] = sql.execute("SELECT count(*) FROM releases WHERE system=?", (spec.name,))
            release = draft.model_copy(update={"number": number})
            values = spec.name, number, spec.base, release.model_dump_json()
            sql.execute("INSERT INTO releases VALUES (?, ?, ?, ?)", values)
        return release
