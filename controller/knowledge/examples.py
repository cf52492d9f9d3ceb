"""Feedback, supplied test sets, and what has been done with them."""

import json
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tunegate.core import Example, Spec
from tunegate.core.database import Database
from tunegate.core.records import Feedback

_SAME_INPUT = "FROM examples WHERE system=:system AND domain=:domain AND supplied_test=:test AND input=:input"
_INSERT = "INSERT INTO examples SELECT NULL, :system, :domain, :test, :input, :label, :time, :origin"
# A correction may go A, B, A, so only the latest counts as a repeat. A file may be imported again at any time.
_ADD_FEEDBACK = f"{_INSERT} WHERE :label IS NOT (SELECT label {_SAME_INPUT} ORDER BY id DESC LIMIT 1)"
_ADD_IMPORTED = f"{_INSERT} WHERE NOT EXISTS (SELECT 1 {_SAME_INPUT} AND label=:label)"


def _encoded(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


class Examples:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add_feedback(self, event: Feedback) -> int:
        """Returns how many examples were new. An event that was stored before adds none."""
        last_word = {_encoded(input): (input, label, event.domain) for input, label in event.examples}
        with self._database.transaction() as sql:
            if not sql.execute("INSERT OR IGNORE INTO events VALUES (?)", (event.id,)).rowcount:
                return 0
            return self._add(_ADD_FEEDBACK, event.system, last_word.values(), False, "feedback")

    def add_imported(self, system: str, examples: Iterable[tuple[Any, Any, str]], test: bool) -> int:
        return self._add(_ADD_IMPORTED, system, examples, test, "import")

    def keep_unreadable(self, payload: str) -> None:
        self._database.rows("INSERT INTO unreadable_events VALUES (?, ?)", payload, time.time())

    def all(self, spec: Spec) -> list[Example]:
        rows = self._database.rows(
            """SELECT id, domain, input, label, supplied_test, example IS NOT NULL
            FROM examples LEFT JOIN tried ON example=id AND base=? WHERE system=? ORDER BY id""",
            spec.base,
            spec.name,
        )
        return [_example(*row) for row in rows]

    def latest(self, system: str, domain: str | None, most: int) -> list[Example]:
        rows = self._database.rows(
            """SELECT id, domain, input, label, supplied_test FROM examples WHERE id IN
            (SELECT id FROM examples WHERE system=? AND domain=coalesce(?, domain) ORDER BY id DESC LIMIT ?)""",
            system,
            domain,
            most,
        )
        return [_example(*row) for row in rows]

    def counts(self, system: str) -> dict[str, int]:
        return dict(self._database.rows("SELECT domain, count(*) FROM examples WHERE system=? GROUP BY 1", system))

    def arrivals(self, system: str, domain: str, since: float) -> int:
        query = "SELECT count(*) FROM examples WHERE system=? AND domain=? AND time>=? AND origin='feedback'"
        return int(self._database.rows(query, system, domain, since)[0][0])

    def mark_tried(self, spec: Spec, examples: Sequence[Example], decision: int, harmful: bool) -> None:
        with self._database.transaction() as sql:
            rows = [(example.id, spec.base, decision, harmful) for example in examples]
            sql.executemany("INSERT INTO tried VALUES (?, ?, ?, ?)", rows)

    def harmful(self, spec: Spec) -> set[int]:
        return {
            id for (id,) in self._database.rows("SELECT example FROM tried WHERE base=? AND harmful", spec.base)
        }

    def generation(self, system: str) -> tuple[int, dict[str, list[int]]]:
        """The latest generation's number, and its test sets as ids."""
        query = "SELECT number, tests FROM generations WHERE system=? ORDER BY number DESC LIMIT 1"
        for number, tests in self._database.rows(query, system):
            return number, json.loads(tests)
        return 0, {}

    def fix_tests(self, system: str, tests: Mapping[str, Sequence[Example]]) -> int:
        """The number of the generation that has these test sets: a new one if they changed."""
        ids = {domain: [example.id for example in examples] for domain, examples in tests.items()}
        with self._database.transaction() as sql:
            number, current = self.generation(system)
            if ids != current:
                number += 1
                sql.execute("INSERT INTO generations VALUES (?, ?, ?)", (system, number, json.dumps(ids)))
        return number

    def _add(
        self, statement: str, system: str, examples: Iterable[tuple[Any, Any, str]], test: bool, origin: str
    ) -> int:
        shared = {"system": system, "test": test, "time": time.time(), "origin": origin}
        rows = (
            {**shared, "domain": domain, "input": _encoded(input), "label": _encoded(label)}
            for input, label, domain in examples
        )
        with self._database.transaction() as sql:
            return max(0, sql.executemany(statement, rows).rowcount)


def _example(id: int, domain: str, input: str, label: str, test: int, tried: int = 0) -> Example:
    return Example(id, domain, json.loads(input), json.loads(label), bool(test), bool(tried))
