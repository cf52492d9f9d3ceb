"""The event log of one machine without Redis."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tunegate.core.database import Database
from tunegate.core.events import MOST_EVENTS, RETENTION_SECONDS, Delivery, LogUnavailable, Stream

_POLL_SECONDS = 0.05
_MIGRATIONS = [
    """CREATE TABLE events (position INTEGER PRIMARY KEY AUTOINCREMENT, stream TEXT, time REAL, payload TEXT);
    CREATE INDEX events_in_order ON events (stream, position);
    CREATE INDEX events_by_age ON events (stream, time)"""
]


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise LogUnavailable(error) from error


class SqliteLog:
    def __init__(self, path: Path) -> None:
        self._database = Database(path, _MIGRATIONS)

    def append(self, stream: Stream, payloads: Sequence[str]) -> None:
        now = time.time()
        with _reported(), self._database.transaction() as sql:
            sql.executemany(
                "INSERT INTO events VALUES (NULL, ?, ?, ?)", [(stream, now, payload) for payload in payloads]
            )
            if stream in MOST_EVENTS:
                sql.execute("DELETE FROM events WHERE stream=? AND time<?", (stream, now - RETENTION_SECONDS))
                sql.execute(
                    """DELETE FROM events WHERE stream=:stream AND position <= (SELECT position FROM events
                    WHERE stream=:stream ORDER BY position DESC LIMIT 1 OFFSET :most)""",
                    {"stream": stream, "most": MOST_EVENTS[stream]},
                )

    def consume(self, stream: Stream, limit: int) -> list[Delivery]:
        return self._read(stream, 0, limit)

    def acknowledge(self, stream: Stream, positions: Sequence[str]) -> None:
        with _reported(), self._database.transaction() as sql:
            sql.executemany("DELETE FROM events WHERE position=?", [(int(each),) for each in positions])

    def tail(self, stream: Stream, after: str | None, seconds: float) -> list[Delivery]:
        deadline = time.monotonic() + seconds
        while not (found := self._read(stream, int(after or 0), -1)) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
        return found

    def scrub(self) -> None:
        with _reported():
            self._database.scrub()

    def close(self) -> None:
        self._database.close()

    def _read(self, stream: Stream, after: int, limit: int) -> list[Delivery]:
        query = "SELECT position, payload FROM events WHERE stream=? AND position>? ORDER BY position LIMIT ?"
        with _reported():
            rows = self._database.rows(query, stream, after, limit)
        return [Delivery(str(position), payload) for position, payload in rows]
