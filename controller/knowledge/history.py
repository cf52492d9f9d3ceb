"""Decisions, and the FID that their outcomes fill."""

import json
from collections.abc import Mapping, Sequence

from tunegate.controller.records import Decision, State
from tunegate.core import Impact, Spec, TunegateError
from tunegate.core.database import Database

_AMONG = "(?1 IS NULL OR system IN (SELECT value FROM json_each(?1)))"


def _listed(systems: Sequence[str] | None) -> str | None:
    return None if systems is None else json.dumps(systems)


class History:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, decision: Decision) -> int:
        """Gives a new decision its id."""
        [(id,)] = self._database.rows(
            "INSERT OR REPLACE INTO decisions VALUES (?, ?, ?, ?, ?) RETURNING id",
            *(decision.id, decision.system, decision.state, decision.started, decision.model_dump_json()),
        )
        decision.id = id
        return int(id)

    def get(self, id: int, systems: Sequence[str] | None = None) -> Decision:
        for decision in self._select(f"{_AMONG} AND id=?2", _listed(systems), id):
            return decision
        raise TunegateError(f"There is no decision {id}. 'tunegate history' lists them.", 404)

    def latest(self, systems: Sequence[str] | None, most: int) -> list[Decision]:
        return self._select(f"{_AMONG} ORDER BY id DESC LIMIT ?2", _listed(systems), most)

    def in_state(self, state: State, system: str | None = None) -> list[Decision]:
        return self._select("state=? AND system=coalesce(?, system) ORDER BY id", state, system)

    def adaptations_since(self, moment: float) -> int:
        query = "SELECT count(*) FROM decisions WHERE started>=? AND json_extract(record, '$.light') IS NOT 1"
        return int(self._database.rows(query, moment)[0][0])

    def pass_over(self, system: str, new: Mapping[str, int]) -> None:
        """Keeps how much each domain had when the planner first waited with it."""
        for domain, count in new.items():
            self._database.rows("INSERT OR IGNORE INTO passed_over VALUES (?, ?, ?)", system, domain, count)

    def take_up(self, system: str, domain: str) -> None:
        self._database.rows("DELETE FROM passed_over WHERE system=? AND domain=?", system, domain)

    def passed_over(self, system: str) -> dict[str, int]:
        return dict(self._database.rows("SELECT domain, new FROM passed_over WHERE system=?", system))

    def last_impact(self, spec: Spec) -> int | None:
        [(row,)] = self._database.rows("SELECT max(rowid) FROM impacts WHERE system=?", spec.name)
        return row and int(row)

    def add_impacts(self, spec: Spec, impacts: Sequence[Impact]) -> None:
        rows = [(spec.name, spec.base, impact.tactic, impact.model_dump_json()) for impact in impacts]
        with self._database.transaction() as sql:
            sql.executemany("INSERT INTO impacts VALUES (?, ?, ?, ?)", rows)

    def impacts(self, spec: Spec, tactic: str | None = None, most: int = -1) -> list[Impact]:
        """The latest, oldest first."""
        query = """SELECT record FROM impacts WHERE system=? AND base=? AND tactic=coalesce(?, tactic)
            ORDER BY rowid DESC LIMIT ?"""
        rows = self._database.rows(query, spec.name, spec.base, tactic, most)
        return [Impact.model_validate_json(record) for (record,) in reversed(rows)]

    def _select(self, condition: str, *values: object) -> list[Decision]:
        rows = self._database.rows(f"SELECT id, record FROM decisions WHERE {condition}", *values)
        return [Decision.model_validate_json(record).model_copy(update={"id": id}) for id, record in rows]
