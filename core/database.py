"""SQLite with durable commits and ordered migrations."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from tunegate.core.errors import TunegateError

_PRAGMAS = "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON;"


class Database:
    """One connection that threads take in turn. Never edit a released migration: add another."""

    def __init__(self, path: Path, migrations: Sequence[str]) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._lock = threading.RLock()
        self._connection = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
        with FileLock(path.with_suffix(".lock")):
            try:
                self._connection.executescript(_PRAGMAS)
            except sqlite3.DatabaseError as error:
                self.close()
                raise TunegateError(f"Cannot open {path}: {error}.") from None
            [(applied,)] = self.rows("PRAGMA user_version")
            if applied > len(migrations):
                self.close()
                raise TunegateError(f"{path} was written by a newer tunegate. Upgrade to open it.")
            for number, script in enumerate(migrations[applied:], start=applied + 1):
                self._connection.executescript(f"BEGIN; {script}; PRAGMA user_version={number}; COMMIT;")

    def rows(self, query: str, *values: Any) -> list[Any]:
        with self._lock:
            return self._connection.execute(query, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All or nothing. An inner transaction is part of the outer one."""
        with self._lock:
            if self._connection.in_transaction:
                yield self._connection
                return
            self._connection.execute("BEGIN IMMEDIATE")
            with self._connection:
                yield self._connection

    def scrub(self) -> None:
        """Leaves no deleted bytes in the file or in its write-ahead log."""
        with self._lock:
            self._connection.execute("VACUUM")
            [(busy, *_)] = self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        if busy:
            raise TunegateError("Another process keeps the store's log from being emptied. Try again.", 503)

    def close(self) -> None:
        with self._lock:
            self._connection.close()
