"""Decides what an incoming example changes.

Each import, and feedback as a whole, has a claim on the examples that it gave. An example is as recent as its
latest claim, and goes with its last one.
"""

import json
import sqlite3
import time
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from tunegate.core import Unit
from tunegate.core.memory import input_key

FEEDBACK = 0
"""In place of an import's id."""

_EARLIER = """SELECT claims.dated, revision, id, label, claims.batch, stated,
    (SELECT name FROM imports WHERE imports.id=claims.batch), coalesce(position, id)
    FROM examples INDEXED BY examples_by_key JOIN claims ON example=id
    WHERE system=? AND key=? AND domain=? AND context=? AND region=? AND supplied_test=?"""
_INSERT = """INSERT INTO examples
    (system, key, domain, context, region, supplied_test, input, label, dated, revision, time, batch, position)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"""
_CLAIM = """INSERT INTO claims VALUES (?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET dated=excluded.dated, stated=excluded.stated WHERE excluded.dated>dated"""
_A_MOMENT = 1e-3
_encoded = json.JSONEncoder(ensure_ascii=False, sort_keys=True).encode


class _Claim(NamedTuple):
    dated: float
    revision: int
    example: int
    label: str
    batch: int
    stated: float
    """The date that its file gave."""
    file: str | None
    position: float


def key_of(unit: Unit) -> bytes:
    return input_key([unit.id] if unit.id else unit.input)


def store_units(
    sql: sqlite3.Connection,
    system: str,
    units: Iterable[Unit],
    test: bool,
    batch: int,
    file: str | None,
    giver: str = "",
) -> tuple[int, bool]:
    """How many examples were added, and whether anything changed at all."""
    [(first,)] = sql.execute("SELECT coalesce(max(revision), 0) FROM examples WHERE system=?", (system,))
    added, revision, now = 0, first, time.time()
    for unit in units:
        slot = system, key_of(unit), unit.domain, unit.context, unit.region, test
        earlier, label = [_Claim(*row) for row in sql.execute(_EARLIER, slot)], _encoded(unit.label)
        stated = max(0, unit.dated or 0)
        # A date in the future would shut out every correction until then.
        dated = _news(min(stated, now), stated, unit.own_date, label, earlier, file) if batch else stated
        is_row = bool(unit.id) or unit.position is not None
        if is_row and file and not any(it.label == label and _same_name(it.file, file) for it in earlier):
            dated = 0  # a row's labels have no dates: the last file that is new has the last word
        same = max((claim for claim in earlier if claim.label == label), default=None)
        overrules = dated is not None and earlier and max(earlier).label != label and dated >= max(earlier).dated
        if not same or overrules:
            added, revision = added + 1, revision + 1
            position = earlier[0].position if is_row and earlier else unit.position
            row = *slot, _encoded(unit.input), label, dated or 0, revision, now, batch, position
            example = sql.execute(_INSERT, row).lastrowid
        else:
            example = same.example
            if dated and dated > same.dated:
                revision += 1
                sql.execute("UPDATE examples SET dated=?, revision=? WHERE id=?", (dated, revision, example))
        sql.execute(_CLAIM, (example, batch, dated or 0, stated))
        if batch == FEEDBACK:
            sql.execute("INSERT OR IGNORE INTO givers VALUES (?, ?)", (example, giver))
    return added, revision > first


def _same_name(file: str | None, other: str) -> bool:
    return bool(file) and PurePosixPath(str(file)).name == PurePosixPath(other).name


def _news(
    dated: float, stated: float, own_date: bool, label: str, earlier: Sequence[_Claim], file: str | None
) -> float | None:
    """The date that an imported example counts with, or None if it only repeats what is known."""
    if not (same := [claim for claim in earlier if claim.label == label]):
        return dated
    imported = [claim for claim in earlier if claim.batch != FEEDBACK]
    if not stated:
        # An undated file that has gone from A to B and back to A.
        last = max((claim.batch for claim in imported if claim.file == file), default=None)
        return 0 if last and not any(claim.batch == last for claim in same) else None
    if any(claim.stated >= stated for claim in same):
        return None
    if not own_date and imported and max(imported).label == label:
        # The file was saved again for another unit's sake, which must not undo a correction of this one.
        corrections = [claim.dated for claim in earlier if claim.batch == FEEDBACK and claim.label != label]
        return min([dated, *(each - _A_MOMENT for each in corrections if each > max(same).dated)])
    return dated
