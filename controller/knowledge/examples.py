"""The stored examples as the loop sees them, and what it has done with them."""

import json
from collections.abc import Iterable, Mapping, Sequence

from pydantic_core import from_json

from tunegate.controller.knowledge.lineage import Trace
from tunegate.core import Example, Spec
from tunegate.core.database import Database
from tunegate.core.records import GENERAL

MOST_NEW_A_DOMAIN = 50_000
MOST_OLD_A_DOMAIN = 5000


class Examples:
    def __init__(self, database: Database) -> None:
        self._database = database

    def in_view(self, spec: Spec, tests: Iterable[int] = (), *, all_tried: bool = True) -> list[Example]:
        """Oldest first: those supplied as tests, the given ones, and each domain's newest tried and untried ones.

        Older untried ones wait until those have been tried, which bounds what a large import costs each pass.
        """
        newest = """SELECT id FROM examples INDEXED BY examples_in_order WHERE system=? AND domain=?
            AND EXISTS (SELECT 1 FROM tried WHERE example=id AND base=?)=? ORDER BY id DESC LIMIT ?"""
        ids = list(tests)
        for domain in self.counts(spec.name):
            for tried, most in ((False, MOST_NEW_A_DOMAIN), (True, -1 if all_tried else MOST_OLD_A_DOMAIN)):
                ids += [id for (id,) in self._database.rows(newest, spec.name, domain, spec.base, tried, most)]
        rows = self._database.rows(
            """SELECT id, domain, input, label, supplied_test,
                EXISTS (SELECT 1 FROM tried WHERE example=id AND base=?2)
                OR EXISTS (SELECT 1 FROM tried_inputs WHERE (system, key, base)=(?1, it.key, ?2)),
                region || ' ' || context
            FROM examples AS it WHERE system=?1 AND key IN (SELECT key FROM examples WHERE id IN (
                SELECT value FROM json_each(?3)
                UNION SELECT id FROM examples WHERE system=?1 AND supplied_test)) ORDER BY dated, revision""",
            *(spec.name, spec.base, json.dumps(ids)),
        )
        return [_example(*row) for row in rows]

    def newest(self, spec: Spec, most: int) -> tuple[list[Example], int]:
        """A stream's, in order, and how many came before them.

        A corrected one keeps its place, and stays tried.
        """
        with self._database.transaction() as sql:
            rows = sql.execute(
                """SELECT id, key, context, input, label,
                    EXISTS (SELECT 1 FROM examples INDEXED BY examples_by_key JOIN tried ON example=id
                        WHERE (system, key, context, base)=(?1, it.key, it.context, ?2))
                    OR EXISTS (SELECT 1 FROM tried_inputs WHERE (system, key, base)=(?1, it.key, ?2))
                FROM examples AS it INDEXED BY examples_by_position WHERE system=?1
                ORDER BY coalesce(position, id) DESC, id DESC LIMIT ?3""",
                (spec.name, spec.base, most),
            ).fetchall()[::-1]
            [(count,)] = sql.execute("SELECT count(*) FROM examples WHERE system=?", (spec.name,))
        values = from_json("[" + ",".join(f"[{input},{label}]" for *_, input, label, _ in rows) + "]")
        found: dict[tuple[bytes, str], Example] = {}
        for (id, key, context, *_, tried), (input, label) in zip(rows, values, strict=True):
            found[key, context] = Example(id, GENERAL, input, label, False, bool(tried))
        return [*found.values()], count - len(rows)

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

    def tried(self, spec: Spec, domain: str) -> int:
        query = "SELECT count(*) FROM examples JOIN tried ON example=id WHERE system=? AND domain=? AND base=?"
        return int(self._database.rows(query, spec.name, domain, spec.base)[0][0])

    def arrivals(self, system: str, domain: str, since: float) -> int:
        query = "SELECT count(*) FROM examples WHERE system=? AND domain=? AND time>=? AND NOT batch"
        return int(self._database.rows(query, system, domain, since)[0][0])

    def mark_tried(self, spec: Spec, examples: Sequence[Example], decision: int, harmful: bool) -> None:
        with self._database.transaction() as sql:
            rows = [(example.id, spec.base, decision, harmful) for example in examples]
            sql.executemany("INSERT OR REPLACE INTO tried VALUES (?, ?, ?, ?)", rows)
            sql.executemany("DELETE FROM shown WHERE (example, base, decision)=(?, ?, ?)", [it[:3] for it in rows])

    def mark_shown(self, spec: Spec, examples: Iterable[Example], decision: int) -> None:
        """Before a run, so that one that is deleted meanwhile leaves its trace too."""
        query = """INSERT OR IGNORE INTO shown SELECT ?1, ?2, ?3
            WHERE NOT EXISTS (SELECT 1 FROM tried WHERE example=?1 AND base=?2)"""
        with self._database.transaction() as sql:
            sql.executemany(query, [(each.id, spec.base, decision) for each in examples])

    def shown(self, spec: Spec) -> set[int]:
        """Those that a version has seen, though they are still new."""
        query = """SELECT id FROM shown JOIN examples ON id=example WHERE base=?1 AND system=?2
            AND NOT EXISTS (SELECT 1 FROM tried WHERE example=id AND tried.base=?1)"""
        return {id for (id,) in self._database.rows(query, spec.base, spec.name)}

    def deleted(self, spec: Spec) -> list[Trace]:
        query = "SELECT DISTINCT domain, first, last FROM ghosts WHERE system=? AND base=? AND domain NOT NULL"
        return self._database.rows(query, spec.name, spec.base)

    def count_of(self, system: str, keys: Sequence[bytes]) -> int:
        """How many of these inputs have a label."""
        return sum(
            len(self._database.rows("SELECT 1 FROM examples WHERE system=? AND key=? LIMIT 1", system, it))
            for it in keys
        )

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

    def fix_tests(self, system: str, tests: Mapping[str, Sequence[Example]], *, keep_earlier: bool = True) -> int:
        """The number of the generation that has these test sets: a new one if they changed."""
        ids = {domain: [example.id for example in examples] for domain, examples in tests.items()}
        with self._database.transaction() as sql:
            number, current = self.generation(system)
            if ids != current:
                number += 1
                sql.execute("DELETE FROM generations WHERE system=? AND NOT ?", (system, keep_earlier))
                sql.execute("INSERT INTO generations VALUES (?, ?, ?)", (system, number, json.dumps(ids)))
        return number


def _example(id: int, domain: str, input: str, label: str, test: int, tried: int = 0, variant: str = "") -> Example:
    return Example(id, domain, json.loads(input), json.loads(label), bool(test), bool(tried), variant.strip())
