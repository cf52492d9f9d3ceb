"""Looks a text up in one system's translation memory."""

import json
import sqlite3
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from babel.core import get_global

from tunegate.core.artifacts import ArtifactStore
from tunegate.core.memory import input_key
from tunegate.core.records import GENERAL, Feedback

_NOT_STORED_YET = 2**62


class Entry(NamedTuple):
    dated: float
    revision: int
    label: str
    domain: str
    context: str
    region: str


class StoredEntries:
    """A private copy of a memory file. It has no name on disk, so it goes with its last user, or with a crash."""

    def __init__(self, store: ArtifactStore, artifact: str) -> None:
        with tempfile.TemporaryDirectory() as folder:
            store.get_file(artifact, path := Path(folder, "memory"))
            self._sql = sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True, check_same_thread=False)
            weakref.finalize(self, self._sql.close)
            self._lock = threading.Lock()
            self.find(b"")

    def find(self, key: bytes) -> list[Entry]:
        with self._lock:
            query = "SELECT dated, revision, label, domain, context, region FROM entries WHERE key=?"
            rows = self._sql.execute(query, (key,)).fetchall()
        return [Entry(dated, revision, json.loads(label), *others) for dated, revision, label, *others in rows]


class Memory:
    def __init__(self, stored: Sequence[StoredEntries] = ()) -> None:
        self._stored = stored
        self._fresh: dict[bytes, list[Entry]] = {}

    def add(self, feedback: Feedback) -> None:
        """A correction that the controller has not stored yet."""
        place = feedback.domain, feedback.context, feedback.region
        for input, label in feedback.examples:
            entries = self._fresh.setdefault(input_key(input), [])
            entries.append(Entry(feedback.time, _NOT_STORED_YET + len(entries), str(label), *place))

    def recaller(self, domain: str, context: str, language: str, region: str) -> Callable[[str], str | None] | None:
        """None if the memory is empty."""
        if not self._stored and not self._fresh:
            return None
        usual_region = get_global("likely_subtags").get(language, "").rpartition("_")[2]

        @lru_cache(maxsize=8)  # a text of one sentence is asked for as both
        def recall(text: str) -> str | None:
            key = input_key(text)
            entries = [*self._fresh.get(key, ()), *(entry for file in self._stored for entry in file.find(key))]
            return best_label(entries, domain, context, region, usual_region) if entries else None

        return recall


def best_label(entries: Iterable[Entry], domain: str, context: str, region: str, usual_region: str) -> str | None:
    """The latest of the nearest. Another region's never answers for a region, nor another context's for a context.

    A request that names none gets one of those only for want of better, and only if the contexts agree.
    """

    def nearness(entry: Entry) -> tuple[object, ...]:
        at_home = (entry.region or usual_region) == (region or usual_region)
        return at_home, entry.domain == domain, entry.domain == GENERAL, entry.dated, entry.revision

    by_context: dict[str, str] = {}
    for entry in sorted((each for each in entries if not region or each.region in ("", region)), key=nearness):
        by_context[entry.context] = entry.label
    if found := by_context.get(context) or by_context.get(""):
        return found
    labels = set(by_context.values())
    return labels.pop() if len(labels) == 1 and not context else None
