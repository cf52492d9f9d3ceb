"""Chooses among translations, and estimates their quality, without a reference."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tunegate.core import Metric
from tunegate.plugins.ranking import storage, untrained
from tunegate.plugins.ranking.features import Extractor, Features
from tunegate.plugins.ranking.linear import Rows
from tunegate.plugins.ranking.neural import Embedder
from tunegate.plugins.ranking.profiles import habits, likeness
from tunegate.plugins.ranking.segments import Floats, Segment
from tunegate.plugins.ranking.training import Lessons, Method, Models
from tunegate.plugins.ranking.views import View, rows_of

__all__ = ["Ranker", "Segment"]

_LEAST_SEGMENTS_A_SYSTEM = 30
_LEAST_LIKENESS = 0.6
_MOST_DRIFT = 0.3
_BROKEN = 1e6


@dataclass(frozen=True)
class Ranker:
    """Immutable, so threads may share one."""

    extractor: Extractor
    models: Models

    @classmethod
    def untrained(cls) -> "Ranker":
        return cls(Extractor(), Models({}, untrained.QUALITY, (0, 100)))

    @classmethod
    def train(
        cls,
        segments: Sequence[Segment],
        *,
        corpus: Sequence[tuple[str, str]] = (),
        method: Method = "pairwise",
        embedder: str | None = None,
        comet: Metric | None = None,
    ) -> "Ranker":
        """`corpus` holds further in-domain pairs of source and target, oldest first."""
        extractor = Extractor(embedder=Embedder.named(embedder) if embedder else None, comet=comet)
        lessons = Lessons.of(segments, corpus, extractor)
        return cls(lessons.extractor, lessons.fit(method))

    def best(self, sources: Sequence[str], candidates: Sequence[Sequence[str]]) -> list[int]:
        """Each choice depends on its own source and candidates alone. A tie goes to the first."""
        return self.pick([Segment(*pair) for pair in zip(sources, candidates, strict=True)])

    def pick(self, segments: Sequence[Segment], *, names: bool = True) -> list[int]:
        """Like `best`, but if the segments name their systems it uses all that they tell of them."""
        features = self.extractor(segments)
        view = self.view_for(segments, features, names=names)
        return [int(merits.argmax()) for merits in self.merits(segments, features, view)]

    def merits(self, segments: Sequence[Segment], features: Sequence[Features], view: View) -> list[Floats]:
        """Comparable only within a segment. Higher is better."""
        if model := self.models.orders.get(view):
            merits = [*map(model, rows_of(view, segments, features, self.models.usual_length))]
        else:
            merits = [*map(untrained.consensus, features)]
        return [values - _BROKEN * each.broken for values, each in zip(merits, features, strict=True)]

    def view_for(self, segments: Sequence[Segment], features: Sequence[Features], *, names: bool = True) -> View:
        """The best-informed view that can be trusted with these segments."""
        if not self.models.habits or not all(segment.systems for segment in segments):
            return "segment"
        rows = [system for segment in segments for system in segment.systems]
        named = names and set(rows) <= self.models.habits.keys()
        if len(rows) < _LEAST_SEGMENTS_A_SYSTEM * max(len(set(rows)), 1):
            return "names" if named else "segment"
        by_name, nearest = likeness(habits(segments, features), self.models.habits)
        if named and by_name >= nearest - _MOST_DRIFT:  # or else the names have passed to other systems
            return "names"
        # What a handful of systems taught about systems misleads on ones unlike them.
        return "file" if nearest >= _LEAST_LIKENESS else "segment"

    def estimate(self, sources: Sequence[str], outputs: Sequence[str]) -> list[float]:
        """On the scale of the training scores. A broken output gets the lowest."""
        segments = [Segment(source, [output]) for source, output in zip(sources, outputs, strict=True)]
        low, high = self.models.bounds
        return [
            float(low if each.broken[0] else np.clip(self.models.quality(Rows(each.alone))[0], low, high))
            for each in self.extractor(segments, compare=False)
        ]

    def save(self, folder: Path | str) -> None:
        storage.save(Path(folder), self.extractor, self.models)

    @classmethod
    def load(cls, folder: Path | str, comet: Callable[[], Metric] | None = None) -> "Ranker":
        """`comet` is called only if the ranker was trained with it."""
        return cls(*storage.load(Path(folder), comet))
