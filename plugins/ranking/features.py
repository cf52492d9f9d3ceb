"""Puts the families of features together, as one matrix a segment."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tunegate.core import Metric
from tunegate.plugins.ranking.agreement import agreement
from tunegate.plugins.ranking.domain import Domain
from tunegate.plugins.ranking.neural import Embedder, judged
from tunegate.plugins.ranking.overlap import mean_of_others
from tunegate.plugins.ranking.segments import Columns, Floats, Segment
from tunegate.plugins.ranking.surface import broken, surface
from tunegate.plugins.ranking.text import Text


@dataclass(frozen=True)
class Features:
    alone: Columns
    compared: Columns
    chrf: Floats
    words: Sequence[NDArray[np.int64]]
    broken: NDArray[np.bool_]


@dataclass(frozen=True)
class Extractor:
    domain: Domain | None = None
    embedder: Embedder | None = None
    comet: Metric | None = None

    def __call__(self, segments: Sequence[Segment], *, compare: bool = True) -> list[Features]:
        """Reads only sources and outputs."""
        pairs = [(segment.source, output) for segment in segments for output in segment.outputs]
        vectors = self.embedder.embed([text for pair in pairs for text in pair]) if self.embedder else {}
        verdicts = judged(self.comet, pairs) if self.comet and pairs else {}
        found = []
        for segment in segments:
            source, outputs = Text(segment.source), [*map(Text, segment.outputs)]
            alone = _columns([surface(source, output) for output in outputs])
            compared, chrf = agreement(outputs) if compare else ({}, np.eye(len(outputs)))
            if self.domain:
                alone |= _columns(self.domain.describe(source, outputs))
            if vectors:
                embedded = np.array([vectors[output] for output in segment.outputs], np.float64)
                alone["embedding similarity"] = embedded @ vectors[segment.source]
                compared["embedding agreement"] = mean_of_others(embedded @ embedded.T)
            if verdicts:
                alone["COMET"] = np.array([verdicts[segment.source, output] for output in segment.outputs])
            words = [output.bag for output in outputs] if compare else []
            found.append(
                Features(alone, compared, chrf, words, np.array([broken(source, each) for each in outputs]))
            )
        return found


def _columns(rows: Sequence[dict[str, float]]) -> Columns:
    return dict(zip(rows[0], np.array([[*row.values()] for row in rows], np.float64).T, strict=True))
