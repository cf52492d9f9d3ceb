"""The optional features that need a network: embedding similarity, and COMET without a reference."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tunegate.core import Example, Metric

_MOST_REMEMBERED = 50_000

_embedding = threading.Lock()
_remembered: OrderedDict[tuple["Embedder", int], NDArray[np.float32]] = OrderedDict()


@dataclass(frozen=True)
class Embedder:
    name: str
    revision: str

    @classmethod
    def named(cls, name: str) -> "Embedder":
        from tunegate.engine.checkpoints import fetch

        found = fetch(name)
        return cls(found.name, found.revision)

    def embed(self, texts: Sequence[str]) -> dict[str, NDArray[np.float32]]:
        """Unit vectors. They are remembered, since cross-validation asks for each many times."""
        with _embedding:
            if unseen := [text for text in dict.fromkeys(texts) if (self, hash(text)) not in _remembered]:
                vectors = _model(self).encode(unseen, normalize_embeddings=True, show_progress_bar=False)
                _remembered.update(zip([(self, hash(text)) for text in unseen], vectors, strict=True))
            found = {text: _remembered[self, hash(text)] for text in texts}
            while len(_remembered) > _MOST_REMEMBERED:
                _remembered.popitem(last=False)
        return found


@cache
def _model(embedder: Embedder) -> Any:
    from tunegate.engine.checkpoints import fetch, loading

    with loading:
        import transformers
        from sentence_transformers import SentenceTransformer

        transformers.logging.disable_progress_bar()
        return SentenceTransformer(str(fetch(embedder.name, embedder.revision).folder))


def judged(metric: Metric, pairs: Sequence[tuple[str, str]]) -> dict[tuple[str, str], float]:
    """A reference-free metric's score for each source and output."""
    distinct = list(dict.fromkeys(pairs))
    rows = metric.statistics(
        [output for _, output in distinct], [Example(0, "", source, "") for source, _ in distinct]
    )
    return {pair: metric.score(row) for pair, row in zip(distinct, rows, strict=True)}
