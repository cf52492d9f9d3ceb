"""Chooses among translations, and estimates their quality, without a reference."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from tunegate.core import TunegateError
from tunegate.plugins.ranking.domain import Domain
from tunegate.plugins.ranking.features import Extractor
from tunegate.plugins.ranking.linear import Linear, pairwise, regression
from tunegate.plugins.ranking.neural import Embedder
from tunegate.plugins.ranking.segments import Segment
from tunegate.plugins.ranking.training import held_out, scores_of

__all__ = ["Ranker", "Segment"]

_CONSENSUS = Linear({"chrF agreement": 1.0})


@dataclass(frozen=True)
class Ranker:
    extractor: Extractor
    order: Linear
    quality: Linear
    bounds: tuple[float, float]

    @classmethod
    def untrained(cls) -> "Ranker":
        return cls(Extractor(), _CONSENSUS, Linear({"length gap": -30.0, "copied words": -20.0}, 70), (0, 100))

    @classmethod
    def train(
        cls,
        segments: Sequence[Segment],
        *,
        corpus: Sequence[tuple[str, str]] = (),
        method: str = "pairwise",
        embedder: str | None = None,
    ) -> "Ranker":
        pairs = [*corpus, *((each.source, each.reference) for each in segments if each.reference)]
        scored = [pair for pair in zip(segments, scores_of(segments), strict=True) if not np.isnan(pair[1]).all()]
        if not scored:
            raise TunegateError("A ranker needs scores or references to learn from.")
        scores = [score for _, score in scored]
        extractor = Extractor(embedder=Embedder.named(embedder) if embedder else None)
        features, extractor = held_out([segment for segment, _ in scored], pairs, extractor)
        columns = [each.alone | each.compared for each in features]
        order = pairwise(columns, scores) if method == "pairwise" else regression(columns, scores)
        flat = np.concatenate(scores)
        bounds = float(np.nanmin(flat)), float(np.nanmax(flat))
        return cls(extractor, order or _CONSENSUS, regression([each.alone for each in features], scores), bounds)

    def best(self, sources: Sequence[str], candidates: Sequence[Sequence[str]]) -> list[int]:
        found = self.extractor([Segment(*pair) for pair in zip(sources, candidates, strict=True)])
        return [
            int((self.order(each.alone | each.compared) - 1e6 * np.array(each.broken)).argmax()) for each in found
        ]

    def estimate(self, sources: Sequence[str], outputs: Sequence[str]) -> list[float]:
        segments = [Segment(source, [output]) for source, output in zip(sources, outputs, strict=True)]
        return [
            float(self.bounds[0] if each.broken[0] else self.quality(each.alone).clip(*self.bounds)[0])
            for each in self.extractor(segments, compare=False)
        ]

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        embedder, domain = self.extractor.embedder, self.extractor.domain
        model = {"order": asdict(self.order), "quality": asdict(self.quality), "bounds": self.bounds}
        np.savez_compressed(folder / "domain.npz", allow_pickle=False, **(domain.arrays() if domain else {}))
        (folder / "ranker.json").write_text(json.dumps(model | {"embedder": embedder and asdict(embedder)}))

    @classmethod
    def load(cls, folder: Path) -> "Ranker":
        model = json.loads((folder / "ranker.json").read_text())
        with np.load(folder / "domain.npz") as arrays:
            domain = Domain.of(arrays) if arrays.files else None
        extractor = Extractor(domain, model["embedder"] and Embedder(**model["embedder"]))
        return cls(extractor, Linear(**model["order"]), Linear(**model["quality"]), tuple(model["bounds"]))
