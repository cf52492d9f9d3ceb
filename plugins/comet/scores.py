"""Scores each segment once, and remembers the result under a hash. No text reaches the disk."""

import hashlib
import json
import threading
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from tunegate.core.database import Database

_MIGRATIONS = ["CREATE TABLE scores (key BLOB PRIMARY KEY, score REAL NOT NULL) WITHOUT ROWID"]
_SEGMENTS_A_COMMIT = 128  # little is lost to a stop, and other threads get their turn

_scoring = threading.Lock()


def remembered(
    folder: Path,
    scorer: str,
    segments: Sequence[dict[str, str]],
    score: Callable[[list[dict[str, str]]], list[float]],
) -> list[float]:
    """`scorer` names all that the scores depend on, besides the segment."""
    keys = [hashlib.blake2b(json.dumps([scorer, each]).encode(), digest_size=16).digest() for each in segments]
    keyed = dict(zip(keys, segments, strict=True))
    with closing(Database(folder / "scores.sqlite", _MIGRATIONS)) as database:

        def recall(key: bytes) -> list[tuple[float]]:
            return database.rows("SELECT score FROM scores WHERE key=?", key)

        # Segments of like size batch well.
        missing = sorted((key for key in keyed if not recall(key)), key=lambda key: len(keyed[key]["src"]))
        for start in range(0, len(missing), _SEGMENTS_A_COMMIT):
            with _scoring:
                if unseen := [key for key in missing[start : start + _SEGMENTS_A_COMMIT] if not recall(key)]:
                    rows = zip(unseen, score([keyed[key] for key in unseen]), strict=True)
                    with database.transaction() as sql:
                        sql.executemany("INSERT OR IGNORE INTO scores VALUES (?, ?)", rows)
        # The batch moves a score's last digits, so every process takes the one that was stored first.
        return [recall(key)[0][0] for key in keys]
