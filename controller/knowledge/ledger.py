"""How examples come in and go out: feedback, imports, exports and deletion."""

import json
import sqlite3
import time
from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any

from tunegate.controller.knowledge.claims import FEEDBACK, store_units
from tunegate.controller.knowledge.halves import TRAFFIC, Joiner
from tunegate.core import TunegateError, Unit
from tunegate.core.database import Database
from tunegate.core.memory import ENTRIES, input_key, loose_key
from tunegate.core.records import Feedback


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
            rows = (Unit(it[0], it[1], event.domain, it[2], position=it[3], id=it[4]) for it in event.rows)
            units = chain(last_word.values(), Joiner(sql, event.system, FEEDBACK).wholes(rows))
            return store_units(sql, event.system, units, False, FEEDBACK, None, event.key)[0]

    def await_labels(self, system: str, units: Iterable[Unit]) -> int:
        """For inputs from traffic. Returns how many found their label waiting."""
        with self._database.transaction() as sql:
            return store_units(sql, system, Joiner(sql, system, TRAFFIC).wholes(units), False, FEEDBACK, None)[0]

    def unmatched(self, system: str) -> dict[str, int]:
        query = "SELECT count(*), coalesce(sum(input='null'), 0) FROM halves WHERE system=? AND NOT joined"
        [(halves, labels)] = self._database.rows(query, system)
        return {"rows": halves - labels, "labels": labels}

    def keep_unreadable(self, payload: str) -> None:
        self._database.rows("INSERT INTO unreadable_events VALUES (?, ?)", payload, time.time())

    def add_import(
        self, system: str, units: Iterable[Unit], name: str, *, test: bool, preview: bool, key: str = ""
    ) -> tuple[int | None, int]:
        """The import's id if anything was stored, and how many examples were new."""
        with self._database.transaction() as sql:
            values = system, name, test, time.time(), key
            [(id,)] = sql.execute("INSERT INTO imports VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id", values)
            joiner = Joiner(sql, system, id)
            added, changed = store_units(sql, system, joiner.wholes(units), test, id, name)
            added += joiner.left_waiting
            if preview or not (changed or added):
                sql.rollback()
                return None, added
        return id, added

    def imports(self, system: str) -> list[dict[str, Any]]:
        query = """SELECT id, name, test, time, (SELECT count(*) FROM claims WHERE batch=imports.id)
            FROM imports WHERE system=? ORDER BY id"""
        rows = self._database.rows(query, system)
        return [dict(zip(("id", "name", "test", "time", "pairs"), row, strict=True)) for row in rows]

    def undo_import(self, system: str, id: int) -> int:
        with self._database.transaction() as sql:
            if not sql.execute("SELECT 1 FROM imports WHERE system=? AND id=?", (system, id)).fetchall():
                raise TunegateError(f"{system} has no import {id}. 'tunegate imports' lists them.", 404)
            claimed = "id IN (SELECT example FROM claims WHERE batch=?)"
            latest_other = "SELECT max(claims.dated) FROM claims WHERE example=id AND claims.batch!=?"
            sql.execute(f"UPDATE examples SET dated=({latest_other}) WHERE {claimed}", (id, id))
            deleted = delete_examples(sql, system, "dated IS NULL")
            sql.execute("DELETE FROM claims WHERE batch=?", (id,))
            sql.execute("DELETE FROM imports WHERE id=?", (id,))
            sql.execute("UPDATE halves SET joined=0 WHERE system=? AND joined=?", (system, id))
            return deleted + sql.execute("DELETE FROM halves WHERE batch=?", (id,)).rowcount

    def delete(self, system: str, inputs: Sequence[Any] | None, domain: str | None) -> int:
        with self._database.transaction() as sql:
            if inputs is None:
                return delete_examples(sql, system, "domain=?", domain)
            return sum(
                delete_examples(sql, system, "key=? AND domain=coalesce(?, domain)", input_key(input), domain)
                for input in inputs
            )

    def page(self, system: str, domain: str | None, test: bool, after: int, most: int) -> list[tuple[int, Unit]]:
        """Of the examples that no later one has replaced."""
        rows = self._database.rows(
            """SELECT id, input, label, domain, context, region, dated FROM examples AS it
            WHERE id>? AND +system=? AND domain=coalesce(?, domain) AND supplied_test=? AND NOT EXISTS (
                SELECT 1 FROM examples WHERE system=it.system AND key=it.key AND +domain=it.domain
                AND (context, region, supplied_test)=(it.context, it.region, it.supplied_test)
                AND (dated, revision)>(it.dated, it.revision))
            ORDER BY id LIMIT ?""",
            *(after, system, domain, test, most),
        )
        return [
            (id, Unit(json.loads(input), json.loads(label), domain, context, region, dated or None))
            for id, input, label, domain, context, region, dated in rows
        ]

    def state(self, system: str) -> tuple[int, int]:
        """How often examples have been deleted, and the revision that the last one added or renewed got."""
        query = """SELECT deletions, (SELECT coalesce(max(revision), 0) FROM examples WHERE system=name)
            FROM systems WHERE name=?"""
        [(deletions, revision)] = self._database.rows(query, system)
        return deletions, revision

    def write_memory(self, system: str, after: int, last: int, path: Path) -> None:
        """On a connection of its own, so that nothing waits for a large one."""
        with closing(sqlite3.connect(path)) as sql:
            sql.executescript(f"PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; CREATE TABLE {ENTRIES}")
            sql.execute("ATTACH ? AS knowledge", (str(self._path),))
            sql.execute(
                """INSERT INTO entries SELECT key, revision, label, domain, context, region, dated FROM examples
                WHERE system=? AND revision>? AND revision<=? AND NOT supplied_test ORDER BY key""",
                (system, after, last),
            )
            sql.commit()


def delete_examples(sql: sqlite3.Connection, system: str, condition: str, *values: Any) -> int:
    chosen, values = f"FROM examples WHERE system=? AND {condition}", (system, *values)
    sql.execute(
        f"""INSERT OR IGNORE INTO tried_inputs SELECT system, key, base FROM tried JOIN
        (SELECT id, system, key {chosen}) ON id=example""",
        values,
    )
    had = sql.execute(
        f"""SELECT system, base, domain, decision, (SELECT max(id) FROM decisions), it.key, claims.batch,
            coalesce(imports.key, givers.key), input, label
        FROM (SELECT id, system, domain, key, input, label {chosen}) AS it
        JOIN (SELECT example, base, decision FROM tried UNION ALL SELECT * FROM shown) AS had ON had.example=it.id
        LEFT JOIN claims ON claims.example=it.id
        LEFT JOIN (SELECT id, key FROM imports) AS imports ON imports.id=claims.batch
        LEFT JOIN givers ON givers.example=it.id AND NOT claims.batch""",
        values,
    ).fetchall()
    ghosts = ((*row, *(loose_key(json.loads(side)) for side in (input, label))) for *row, input, label in had)
    sql.executemany("INSERT INTO ghosts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", ghosts)
    for table in ("tried", "shown", "outputs", "claims", "givers"):
        sql.execute(f"DELETE FROM {table} WHERE example IN (SELECT id {chosen})", values)
    deleted = sql.execute(f"DELETE {chosen}", values).rowcount
    sql.execute("UPDATE systems SET deletions=deletions+1 WHERE name=?", (system,))
    return deleted
