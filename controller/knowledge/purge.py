"""Finds the examples that are to be forgotten, and removes every trace of them from the store."""

import json
import math
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from pydantic import BaseModel, Field, model_validator

from tunegate.controller.knowledge.ledger import delete_examples
from tunegate.controller.knowledge.lineage import Trace
from tunegate.core import Spec, TunegateError
from tunegate.core.database import Database
from tunegate.core.memory import input_key, loose_key, loosely

_TELLING = 16  # characters
_AMONG = "IN (SELECT value FROM json_each(?))"
_ONLY_FROM = """SELECT id FROM examples WHERE system=?1
    AND id IN (SELECT example FROM claims WHERE batch IN {imports} UNION SELECT example FROM givers WHERE key=?2)
    AND NOT EXISTS (SELECT 1 FROM claims WHERE example=id AND batch AND claims.batch NOT IN {imports})
    AND NOT EXISTS (SELECT 1 FROM givers WHERE example=id AND key IS NOT ?2)"""
_IMPORTS = "(SELECT id FROM imports WHERE system=?1 AND (key=?2 OR id=?3))"


class Selection(BaseModel):
    """One way to name them."""

    texts: list[str] = Field([], max_length=1000)
    """Whole sources or translations."""
    containing: str | None = Field(None, min_length=3)
    batch: int | None = Field(None, alias="import", ge=1, le=2**62)
    key: str | None = Field(None, min_length=1)

    @model_validator(mode="after")
    def _names_one_way(self) -> "Selection":
        if sum(map(bool, (self.texts, self.containing, self.batch, self.key))) != 1:
            raise ValueError("name texts, or a part of one, or an import, or a key")
        if self.containing is not None and len(self.containing.strip()) < 3:
            raise ValueError("a part of a text has three characters or more")
        return self


class Found(NamedTuple):
    ids: list[int]
    examples: list[tuple[Any, Any]]
    traces: dict[str, list[Trace]]
    """By base model. Of these, and of those that match but were deleted before."""
    ghosts: list[int]


class Purge:
    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, system: str, chosen: Selection) -> Found:
        """An example that another import or key has given too is not one import's or key's to forget."""
        rows = self._database.rows
        if chosen.texts or chosen.containing:
            with self._database.transaction() as sql:
                stored = sql.execute("SELECT id, input, label FROM examples WHERE system=?", (system,))
                matches = _matcher(chosen, None)
                ids = [id for id, *sides in stored if any(matches(json.loads(each)) for each in sides)]
        else:
            ids = [id for (id,) in rows(_ONLY_FROM.format(imports=_IMPORTS), system, chosen.key, chosen.batch)]
        keys = json.dumps([key(text).hex().upper() for text in chosen.texts for key in (input_key, loose_key)])
        ghosts = rows(
            f"""SELECT rowid, base, domain, first, last FROM ghosts WHERE system=?
            AND (hex(key) {_AMONG} OR hex(input) {_AMONG} OR hex(label) {_AMONG} OR batch=? OR giver=? OR ?)""",
            *(system, keys, keys, keys, chosen.batch, chosen.key, bool(chosen.containing)),
        )
        if chosen.batch and not (
            ghosts or rows("SELECT 1 FROM imports WHERE system=? AND id=?", system, chosen.batch)
        ):
            raise TunegateError(f"{system} has no import {chosen.batch}. 'tunegate imports' lists them.", 404)
        had = "SELECT example, base, decision FROM tried UNION SELECT example, base, decision FROM shown"
        live = rows(
            f"SELECT base, domain, decision FROM ({had}) JOIN examples ON id=example WHERE id {_AMONG}",
            json.dumps(ids),
        )
        traces: dict[str, list[Trace]] = {}
        spans: set[Any] = {*((*it, math.inf) for it in live), *(it[1:] for it in ghosts)}
        for base, domain, first, last in spans:
            traces.setdefault(base, []).append((domain, first, last))
        found = rows(f"SELECT input, label FROM examples WHERE id {_AMONG}", json.dumps(ids))
        return Found(
            ids, [(json.loads(it), json.loads(label)) for it, label in found], traces, [it[0] for it in ghosts]
        )

    def remove(self, system: str, chosen: Selection, found: Found) -> None:
        matches = _matcher(chosen, [side for example in found.examples for side in example])
        with self._database.transaction() as sql:
            [(last_ghost,)] = sql.execute("SELECT coalesce(max(rowid), 0) FROM ghosts")
            delete_examples(sql, system, f"id {_AMONG}", json.dumps(found.ids))
            gone = f"FROM ghosts WHERE rowid>? OR rowid {_AMONG}", (last_ghost, json.dumps(found.ghosts))
            sql.execute(f"DELETE FROM tried_inputs WHERE (system, key) IN (SELECT system, key {gone[0]})", gone[1])
            sql.execute(f"DELETE {gone[0]}", gone[1])
            by = system, chosen.key, chosen.batch
            sql.execute(f"DELETE FROM claims WHERE batch IN {_IMPORTS}", by)
            sql.execute(f"DELETE FROM imports WHERE id IN {_IMPORTS}", by)
            sql.execute(
                "DELETE FROM givers WHERE key=? AND example IN (SELECT id FROM examples WHERE system=?)", by[1::-1]
            )
            seen = sql.execute("SELECT id, input FROM traffic_inputs WHERE system=?", (system,)).fetchall()
            sql.executemany(
                "DELETE FROM traffic_inputs WHERE id=?", [(id,) for id, it in seen if matches(json.loads(it))]
            )
            sql.execute("DELETE FROM unreadable_events")  # nobody can tell whose they are

    def make_new(self, spec: Spec, decisions: Collection[int]) -> None:
        """What only withdrawn versions have had is as good as untried. What did harm stays known for it."""
        listed = json.dumps([*decisions])
        with self._database.transaction() as sql:
            sql.execute(
                f"DELETE FROM tried WHERE base=? AND NOT harmful AND decision {_AMONG}", (spec.base, listed)
            )
            sql.execute(f"DELETE FROM shown WHERE base=? AND decision {_AMONG}", (spec.base, listed))


def _matcher(chosen: Selection, sides: Sequence[Any] | None) -> Callable[[Any], bool]:
    """With the `sides` of the pairs, it is for traffic, where any text that holds the start of one goes too."""
    whole, part = {*map(loosely, (*chosen.texts, *(sides or ())))}, chosen.containing and loosely(chosen.containing)
    starts = {text[:_TELLING] for text in whole if sides is not None and len(text) >= _TELLING}

    def matches(value: Any) -> bool:
        text = loosely(value)
        inside = starts and any(text[at : at + _TELLING] in starts for at in range(len(text)))
        return bool(text in whole or (part and part in text) or inside)

    return matches
