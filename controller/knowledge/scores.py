"""What each version answered on an example, and the quality that adds up to."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any

from tunegate.controller.records import Matrix
from tunegate.core import Spec
from tunegate.core.database import Database


def _model(spec: Spec, version: str) -> str:
    # Options such as the beam size change the outputs too.
    return f"{hashlib.sha256(spec.model_dump_json().encode()).hexdigest()[:16]}/{version}"


class Scores:
    def __init__(self, database: Database) -> None:
        self._database = database

    def outputs(self, spec: Spec, version: str, examples: Sequence[int]) -> dict[int, Any]:
        query = "SELECT example, output FROM outputs WHERE model=? AND example IN (SELECT value FROM json_each(?))"
        rows = self._database.rows(query, _model(spec, version), json.dumps(examples))
        return {example: json.loads(output) for example, output in rows}

    def add_outputs(self, spec: Spec, version: str, outputs: Mapping[int, Any]) -> None:
        model = _model(spec, version)
        rows = [(model, example, json.dumps(output, ensure_ascii=False)) for example, output in outputs.items()]
        with self._database.transaction() as sql:
            sql.executemany("INSERT OR REPLACE INTO outputs VALUES (?, ?, ?)", rows)

    def discard(self, spec: Spec, version: str) -> None:
        """For a candidate that came to nothing, whose name the next one will take."""
        with self._database.transaction() as sql:
            for table in ("outputs", "quality"):
                sql.execute(f"DELETE FROM {table} WHERE model=?", (_model(spec, version),))

    def discard_everywhere(self, system: str, version: str) -> None:
        """Its outputs, whichever options it had."""
        query = "DELETE FROM outputs WHERE model GLOB ? AND example IN (SELECT id FROM examples WHERE system=?)"
        self._database.rows(query, f"*/{version}", system)

    def set_quality(self, spec: Spec, version: str, generation: int, domain: str, scores: dict[str, float]) -> None:
        values = _model(spec, version), generation, domain, json.dumps(scores)
        self._database.rows("INSERT OR REPLACE INTO quality VALUES (?, ?, ?, ?)", *values)

    def matrix(self, spec: Spec, generation: int, versions: Mapping[str, str]) -> Matrix:
        """The quality of the given version in each domain, where it has been measured."""
        matrix: Matrix = {}
        query = "SELECT scores FROM quality WHERE model=? AND generation=? AND domain=?"
        for domain, version in versions.items():
            for (scores,) in self._database.rows(query, _model(spec, version), generation, domain):
                for metric, score in json.loads(scores).items():
                    matrix.setdefault(metric, {})[domain] = score
        return matrix
