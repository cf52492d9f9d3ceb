"""Inputs that wait for their labels, and labels that wait for their inputs, joined by their ids."""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator

from tunegate.core import Unit

WAITING_SECONDS = 180 * 24 * 3600
TRAFFIC = -1
"""In place of an import's id, for an input that is kept only as long as traffic is."""

_WAITING = "DELETE FROM halves WHERE system=? AND id=? RETURNING input, label, dated, batch"
_WHOLE = """SELECT input, dated FROM examples INDEXED BY examples_by_context
    WHERE system=? AND context=? AND context!='' ORDER BY id DESC LIMIT 1"""


class Joiner:
    def __init__(self, sql: sqlite3.Connection, system: str, batch: int) -> None:
        self._sql, self._system, self._batch = sql, system, batch
        self._any_wait = bool(sql.execute("SELECT 1 FROM halves WHERE system=? LIMIT 1", (system,)).fetchall())
        self.left_waiting = 0

    def wholes(self, units: Iterable[Unit]) -> Iterator[Unit]:
        for unit in units:
            is_half = unit.input is None or unit.label is None
            if not (unit.context and (is_half or self._any_wait)):
                yield unit
            elif whole := self._joined(unit):
                yield whole

    def _joined(self, unit: Unit) -> Unit | None:
        place, batch = (self._system, unit.context), self._batch
        input, label, dated = unit.input, unit.label, unit.dated
        for other_input, other_label, other_dated, other_batch in (
            waited := self._sql.execute(_WAITING, place).fetchall()
        ):
            if input is None:
                input, dated = json.loads(other_input), other_dated
            label = json.loads(other_label) if label is None else label
            batch = other_batch if batch == TRAFFIC else batch
        if input is None or label is None:
            for stored_input, stored_dated in self._sql.execute(_WHOLE, place).fetchall():
                if label is None:
                    return None
                input, dated = json.loads(stored_input), stored_dated
        if input is not None and label is not None:
            return unit._replace(input=input, label=label, dated=dated)
        row = *place, json.dumps(input, ensure_ascii=False), json.dumps(label), dated, time.time(), batch
        self._sql.execute("INSERT INTO halves VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        self._any_wait, self.left_waiting = True, self.left_waiting + (not waited)
        return None
