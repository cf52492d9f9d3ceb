"""Embeds and counts each sentence once, and remembers the result."""

import hashlib
import heapq
import threading
from collections import OrderedDict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from tunegate.core.database import Database
from tunegate.engine.checkpoints import fetch, loading
from tunegate.fip.text import Profile, Sketch

MOST_SENTENCES_A_PROFILE = 2000
MOST_EMBEDDED = 128
"""Enough for a mean. Embedding is the dearest part of a decision."""
_MOST_TRAFFIC_SKETCHES = 20_000
_MIGRATIONS = ["CREATE TABLE sketches (key BLOB PRIMARY KEY, identity INTEGER, words BLOB, embedding BLOB)"]

_embedding = threading.Lock()


@cache
def _embedder(name: str, revision: str | None) -> Any:
    with loading:
        import transformers
        from sentence_transformers import SentenceTransformer

        transformers.logging.disable_progress_bar()
        return SentenceTransformer(str(fetch(name, revision).folder))


class Sketcher:
    def __init__(self, embedder: str, revision: str | None, folder: Path) -> None:
        self._model = embedder, revision
        identity = hashlib.sha256(f"{embedder}@{revision}".encode()).hexdigest()[:16]
        self._path = folder / f"sketches-{identity}.sqlite"
        self._stored = Database(self._path, _MIGRATIONS)
        self._traffic: OrderedDict[bytes, Sketch] = OrderedDict()

    def profile(self, sentences: Iterable[str], *, traffic: bool = False) -> Profile:
        """Of a stable sample, if there are many. What is derived from `traffic` never reaches the disk."""
        keyed = {hashlib.blake2b(text.encode(), digest_size=16).digest(): text for text in sentences}
        counted = heapq.nsmallest(MOST_SENTENCES_A_PROFILE, keyed)
        keys = counted[:MOST_EMBEDDED]
        with _embedding:
            sketches = {key: found for key in keys if (found := self._recall(key))}
            if unseen := [key for key in keys if key not in sketches]:
                texts = [keyed[key] for key in unseen]
                vectors = _embedder(*self._model).encode(texts, normalize_embeddings=True, show_progress_bar=False)
                sketches |= dict(zip(unseen, map(Sketch.of, texts, vectors), strict=True))
            if traffic:
                self._traffic.update(sketches)
                while len(self._traffic) > _MOST_TRAFFIC_SKETCHES:
                    self._traffic.popitem(last=False)
            else:
                self._store({key: sketches[key] for key in {*unseen, *(self._traffic.keys() & keys)}})
        return Profile([sketches.get(key) or Sketch.of(keyed[key], None) for key in counted])

    def forget(self) -> None:
        """Also what other embedders have left."""
        with _embedding:
            self._stored.rows("DELETE FROM sketches")
            self._traffic.clear()
            self._stored.scrub()
        for path in self._path.parent.glob("sketches-*"):
            if not path.name.startswith(self._path.stem):
                path.unlink()

    def _recall(self, key: bytes) -> Sketch | None:
        for identity, words, embedding in self._stored.rows(
            "SELECT identity, words, embedding FROM sketches WHERE key=?", key
        ):
            return Sketch(identity, np.frombuffer(words, np.uint32), np.frombuffer(embedding, np.float32))
        return self._traffic.get(key)

    def _store(self, sketches: dict[bytes, Sketch]) -> None:
        rows = [
            (key, sketch.identity, sketch.words.tobytes(), np.asarray(sketch.embedding, np.float32).tobytes())
            for key, sketch in sketches.items()
        ]
        with self._stored.transaction() as sql:
            sql.executemany("INSERT OR IGNORE INTO sketches VALUES (?, ?, ?, ?)", rows)
