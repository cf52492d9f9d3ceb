"""A week of traffic: how much each domain had, and its latest inputs."""

import json
import math
import time
from collections.abc import Collection, Sequence
from typing import Any

from tunegate.controller.knowledge.halves import TRAFFIC, WAITING_SECONDS
from tunegate.core.database import Database
from tunegate.core.events import RETENTION_SECONDS
from tunegate.core.records import Traffic

INPUTS_KEPT_A_DOMAIN = 2000
_INPUTS_KEPT_A_STREAM = 10_000  # enough to hold some of a rare class
_MOST_DOMAINS = 200  # clients choose the names


class TrafficRecords:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, events: Sequence[Traffic], streams: Collection[str] = ()) -> None:
        with self._database.transaction() as sql:
            domains = set(sql.execute("SELECT DISTINCT system, domain FROM traffic_counts"))
            for event in events:
                place = event.system, event.domain
                taught = sql.execute("SELECT 1 FROM examples WHERE system=? AND domain=? LIMIT 1", place).fetchall()
                if not taught and place not in domains and len(domains) >= _MOST_DOMAINS:
                    continue
                domains.add(place)
                sql.execute(
                    """INSERT INTO traffic_counts VALUES (?, ?, ?, ?4, ?5, ?6)
                    ON CONFLICT DO UPDATE SET count=count+?4, routed=routed+?5, unknown=unknown+?6""",
                    (*place, int(event.time // 3600), event.count, event.routed, event.unknown),
                )
                rows = [(*place, event.time, json.dumps(input, ensure_ascii=False)) for input in event.inputs]
                sql.executemany("INSERT INTO traffic_inputs VALUES (NULL, ?, ?, ?, ?)", rows)
                sql.execute(
                    """DELETE FROM traffic_inputs WHERE id IN (SELECT id FROM traffic_inputs
                    WHERE system=? AND domain=? ORDER BY id DESC LIMIT -1 OFFSET ?)""",
                    (*place, _INPUTS_KEPT_A_STREAM if event.system in streams else INPUTS_KEPT_A_DOMAIN),
                )

    def expire(self, keep_text: bool) -> None:
        oldest = time.time() - RETENTION_SECONDS
        with self._database.transaction() as sql:
            sql.execute("DELETE FROM traffic_counts WHERE hour<?", (oldest // 3600,))
            sql.execute("DELETE FROM traffic_inputs WHERE time<? OR NOT ?", (oldest, keep_text))
            sql.execute("DELETE FROM halves WHERE batch=? AND time<?", (TRAFFIC, oldest if keep_text else math.inf))
            sql.execute("DELETE FROM halves WHERE time<?", (time.time() - WAITING_SECONDS,))

    def counts(self, system: str, since: float = 0, until: float = math.inf) -> dict[str, int]:
        """Of the hours that the period touches."""
        query = """SELECT domain, sum(count) FROM traffic_counts
            WHERE system=? AND (hour+1)*3600>? AND hour*3600<? GROUP BY 1"""
        return dict(self._database.rows(query, system, since, until))

    def routing(self, system: str, since: float) -> tuple[int, int]:
        """How many inputs the router placed, and how many it could not."""
        query = "SELECT total(routed), total(unknown) FROM traffic_counts WHERE system=? AND (hour+1)*3600>?"
        [(routed, unknown)] = self._database.rows(query, system, since)
        return int(routed), int(unknown)

    def inputs_a_second(self, system: str) -> float:
        """Since the first that is still on record, but over a day at least, so that one burst is no trend."""
        query = "SELECT coalesce(sum(count), 0), min(hour) FROM traffic_counts WHERE system=?"
        [(count, first_hour)] = self._database.rows(query, system)
        return float(count / max(24 * 3600, time.time() - 3600 * first_hour)) if count else 0.0

    def inputs(self, system: str, domain: str) -> list[Any]:
        rows = self._database.rows(
            "SELECT input FROM traffic_inputs WHERE system=? AND domain=? ORDER BY id", system, domain
        )
        return [json.loads(input) for (input,) in rows]
