"""Inputs that wait for their labels, and labels that wait for their inputs, joined by their ids."""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator

from tunegate.controller.knowledge.claims import key_of
from tunegate.core import Unit

WAITING_SECONDS = 180 * 24 * 3600
TRAFFIC = -1
"""In place of an import's id, for an input that is kept only as long as traffic is."""

_WAITING = "SELECT input, label, position, batch FROM halves WHERE system=? AND id=?"
_WHOLE = "SELECT input, position FROM examples INDEXED BY examples_by_key WHERE system=? AND key=? ORDER BY id DESC"


class Joiner:
    def __init__(self, sql: sqlite3.Connection, system: str, batch: int) -> None:
        self._sql, self._system, self._batch = sql, system, batch
        self._any_wait = bool(sql.execute("SELECT 1 FROM halves WHERE system=? LIMIT 1", (system,)).fetchall())
        self.left_waiting = 0

    def wholes(self, units: Iterable[Unit]) -> Iterator[Unit]:
        for unit in units:
            is_half = unit.input is None or unit.label is None
            if not (unit.id and (is_half or self._any_wait)):
                yield unit
            elif whole := self._joined(unit):
                yield whole

    def _joined(self, unit: Unit) -> Unit | None:
        sql, place, batch = self._sql, (self._system, unit.id), self._batch
        input, label, position = unit.input, unit.label, unit.position
        if waited := sql.execute(_WAITING, place).fetchone():
            if input is None:
                input, position = json.loads(waited[0]), waited[2]
            label = json.loads(waited[1]) if label is None else label
            batch = waited[3] if batch == TRAFFIC else batch
        if (input is None or label is None) and (
            stored := sql.execute(_WHOLE, (self._system, key_of(unit))).fetchone()
        ):
            if label is None:
                return None
            input, position = json.loads(stored[0]), stored[1]
        if input is None or label is None:
            row = *place, json.dumps(input, ensure_ascii=False), json.dumps(label), position, time.time(), batch
            sql.execute("INSERT OR REPLACE INTO halves VALUES (?, ?, ?, ?, ?, ?, ?, 0)", row)
            self._any_wait, self.left_waiting = True, self.left_waiting + (not waited)
            return None
        if self._batch > 0:  # the import may be undone, and the other half must then still be there
            sql.execute("UPDATE halves SET joined=? WHERE system=? AND id=?", (self._batch, *place))
        else:
            sql.execute("DELETE FROM halves WHERE system=? AND id=?", place)
        return unit._replace(input=input, label=label, position=position)
