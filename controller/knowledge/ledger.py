"""How examples come in and go out: feedback, imports, exports and deletion."""

import json
import sqlite3
import time
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from tunegate.core import TunegateError, Unit
from tunegate.core.database import Database
from tunegate.core.memory import ENTRIES, input_key
from tunegate.core.records import Feedback

_SLOT = "system=? AND key=? AND domain=? AND context=? AND region=? AND supplied_test=?"
_INSERT = """INSERT INTO examples
    (system, key, domain, context, region, supplied_test, input, label, dated, time, batch)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"""
_encoded = json.JSONEncoder(ensure_ascii=False, sort_keys=True).encode


class _Earlier(NamedTuple):
    dated: float
    id: int
    label: str
    batch: int | None


def _repeats(label: str, dated: float, own_date: bool, batch: int | None, earlier: Sequence[_Earlier]) -> bool:
    """A correction may go A, B, A. A file may be imported again at any time, also when other units have changed."""
    if batch is None:
        return bool(earlier) and max(earlier)[2:] == (label, None)
    imported = [each for each in earlier if each.batch is not None]
    if not own_date and imported and max(imported).label == label:
        return True
    return any(each.label == label and each.dated >= dated for each in earlier)


class Ledger:
    def __init__(self, database: Database, path: Path) -> None:
        self._database, self._path = database, path

    def add_feedback(self, event: Feedback) -> int:
        """Returns how many examples were new. An event that was stored before adds none."""
        last_word = {
            input_key(input): Unit(input, label, event.domain, event.context, event.region, event.time)
            for input, label in event.examples
        }
        with self._database.transaction() as sql:
            if not sql.execute("INSERT OR IGNORE INTO events VALUES (?)", (event.id,)).rowcount:
                return 0
            return _add(sql, event.system, last_word.values(), False, None)

    def keep_unreadable(self, payload: str) -> None:
        self._database.rows("INSERT INTO unreadable_events VALUES (?, ?)", payload, time.time())

    def add_import(
        self, system: str, units: Iterable[Unit], name: str, *, test: bool, preview: bool
    ) -> tuple[int | None, int]:
        """The import's id if anything was stored, and how many examples were new."""
        with self._database.transaction() as sql:
            values = system, name, test, time.time()
            [(id,)] = sql.execute("INSERT INTO imports VALUES (NULL, ?, ?, ?, ?) RETURNING id", values)
            added = _add(sql, system, units, test, id)
            if preview or not added:
                sql.rollback()
                return None, added
        return id, added

    def imports(self, system: str) -> list[dict[str, Any]]:
        query = """SELECT id, name, test, time, (SELECT count(*) FROM examples WHERE batch=imports.id)
            FROM imports WHERE system=? ORDER BY id"""
        rows = self._database.rows(query, system)
        return [dict(zip(("id", "name", "test", "time", "pairs"), row, strict=True)) for row in rows]

    def undo_import(self, system: str, id: int) -> int:
        with self._database.transaction() as sql:
            if not sql.execute("DELETE FROM imports WHERE system=? AND id=?", (system, id)).rowcount:
                raise TunegateError(f"{system} has no import {id}. 'tunegate imports' lists them.", 404)
            return _delete(sql, system, "batch=?", id)

    def delete(self, system: str, inputs: Sequence[Any] | None, domain: str | None) -> int:
        with self._database.transaction() as sql:
            if inputs is None:
                return _delete(sql, system, "domain=?", domain)
            return sum(
                _delete(sql, system, "key=? AND domain=coalesce(?, domain)", input_key(input), domain)
                for input in inputs
            )

    def page(self, system: str, domain: str | None, test: bool, after: int, most: int) -> list[tuple[int, Unit]]:
        """Of the examples that no later one has replaced."""
        rows = self._database.rows(
            """SELECT id, input, label, domain, context, region, dated FROM examples AS it
            WHERE id>? AND +system=? AND domain=coalesce(?, domain) AND supplied_test=? AND NOT EXISTS (
                SELECT 1 FROM examples WHERE system=it.system AND key=it.key AND +domain=it.domain
                AND (context, region, supplied_test)=(it.context, it.region, it.supplied_test)
                AND (dated, id)>(it.dated, it.id))
            ORDER BY id LIMIT ?""",
            *(after, system, domain, test, most),
        )
        return [
            (id, Unit(json.loads(input), json.loads(label), domain, context, region, dated or None))
            for id, input, label, domain, context, region, dated in rows
        ]

    def state(self, system: str) -> tuple[int, int]:
        """How often examples have been deleted, and the id of the last that was added."""
        query = "SELECT deletions, last_example FROM systems WHERE name=?"
        [(deletions, last_example)] = self._database.rows(query, system)
        return deletions, last_example

    def write_memory(self, system: str, after: int, last: int, path: Path) -> None:
        """On a connection of its own, so that nothing waits for a large one."""
        # A range of ids finds a few recent rows, and the index finds all of them in order.
        chosen = "+system=? AND id>? AND id<=?" if after else "system=? AND +id>? AND +id<=?"
        with closing(sqlite3.connect(path)) as sql:
            sql.executescript(f"PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; CREATE TABLE {ENTRIES}")
            sql.execute("ATTACH ? AS knowledge", (str(self._path),))
            sql.execute(
                f"""INSERT INTO entries SELECT key, id, label, domain, context, region, dated FROM examples
                WHERE {chosen} AND NOT supplied_test ORDER BY key""",
                (system, after, last),
            )
            sql.commit()


def _add(sql: sqlite3.Connection, system: str, units: Iterable[Unit], test: bool, batch: int | None) -> int:
    added, last, now = 0, None, time.time()
    for unit in units:
        slot = system, input_key(unit.input), unit.domain, unit.context, unit.region, test
        rows = sql.execute(
            f"SELECT dated, id, label, batch FROM examples INDEXED BY examples_by_key WHERE {_SLOT}", slot
        )
        earlier, label, dated = [_Earlier(*row) for row in rows], _encoded(unit.label), max(0, unit.dated or 0)
        # A date in the future would shut out every correction until then. It counts as now, once.
        ahead = batch is not None and dated > now
        if not _repeats(label, 0 if ahead else dated, unit.own_date, batch, earlier):
            last = sql.execute(
                _INSERT, (*slot, _encoded(unit.input), label, now if ahead else dated, now, batch)
            ).lastrowid
            added += 1
    sql.execute("UPDATE systems SET last_example=coalesce(?, last_example) WHERE name=?", (last, system))
    return added


def _delete(sql: sqlite3.Connection, system: str, condition: str, *values: Any) -> int:
    chosen, values = f"FROM examples WHERE system=? AND {condition}", (system, *values)
    sql.execute(
        f"""INSERT OR IGNORE INTO tried_inputs SELECT system, key, base FROM tried JOIN
        (SELECT id, system, key {chosen}) ON id=example""",
        values,
    )
    for table in ("tried", "outputs"):
        sql.execute(f"DELETE FROM {table} WHERE example IN (SELECT id {chosen})", values)
    deleted = sql.execute(f"DELETE {chosen}", values).rowcount
    sql.execute("UPDATE systems SET deletions=deletions+? WHERE name=?", (deleted > 0, system))
    return deleted
