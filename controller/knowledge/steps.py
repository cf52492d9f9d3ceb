"""A stream's steps: what each was like, and each version's quality in it."""

import json
from collections.abc import Mapping

from tunegate.core import Features, Spec
from tunegate.core.database import Database

_STEPS_READ = 400


class Steps:
    def __init__(self, database: Database) -> None:
        self._database = database

    def set_climates(self, spec: Spec, climates: Mapping[int, Features]) -> None:
        rows = [(spec.name, spec.base, number, json.dumps(climate)) for number, climate in climates.items()]
        with self._database.transaction() as sql:
            sql.executemany("INSERT OR REPLACE INTO steps VALUES (?, ?, ?, ?)", rows)

    def climates(self, spec: Spec) -> list[Features]:
        """Oldest first."""
        query = "SELECT climate FROM steps WHERE system=? AND base=? ORDER BY number DESC LIMIT ?"
        return [json.loads(it) for (it,) in reversed(self._database.rows(query, spec.name, spec.base, _STEPS_READ))]

    def set_quality(self, spec: Spec, version: str, step: int, stamp: int, scores: Mapping[str, float]) -> None:
        values = spec.name, spec.base, step, version, stamp, json.dumps(scores)
        self._database.rows("INSERT OR REPLACE INTO tracks VALUES (?, ?, ?, ?, ?, ?)", *values)

    def stamps(self, spec: Spec) -> dict[tuple[str, int], int]:
        return {(version, step): stamp for version, step, stamp, _ in self._latest(spec)}

    def tracks(self, spec: Spec) -> dict[str, dict[int, dict[str, float]]]:
        """By version and step."""
        tracks: dict[str, dict[int, dict[str, float]]] = {}
        for version, step, _, scores in self._latest(spec):
            tracks.setdefault(version, {})[step] = json.loads(scores)
        return tracks

    def _latest(self, spec: Spec) -> list[tuple[str, int, int, str]]:
        query = """SELECT version, step, stamp, scores FROM tracks WHERE system=?1 AND base=?2
            AND step > (SELECT max(step) FROM tracks WHERE system=?1 AND base=?2) - ?3 ORDER BY step"""
        return self._database.rows(query, spec.name, spec.base, _STEPS_READ)
