"""Gives segments their scores and features that never saw their own reference, and fits the models."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from tunegate.core import TunegateError
from tunegate.plugins.ranking.domain import Domain
from tunegate.plugins.ranking.features import Extractor, Features
from tunegate.plugins.ranking.linear import Linear, Rows, pairwise, regression
from tunegate.plugins.ranking.overlap import chrf
from tunegate.plugins.ranking.profiles import habits
from tunegate.plugins.ranking.segments import Floats, Segment, folds_of
from tunegate.plugins.ranking.text import Text
from tunegate.plugins.ranking.views import View, rows_of

Method = Literal["pairwise", "regression"]

_FOLDS = 5
_MOST_PAIRS = 10_000
_MOST_NAMES = 50


@dataclass(frozen=True)
class Models:
    orders: dict[View, Linear]
    """Empty if no two candidates of a segment differed in score."""
    quality: Linear
    bounds: tuple[float, float]
    usual_length: float = 0.0
    habits: dict[str, list[float]] = field(default_factory=dict)
    """Of the systems in training, if there are `file` and `names` orders."""


@dataclass(frozen=True)
class Lessons:
    segments: Sequence[Segment]
    features: Sequence[Features]
    scores: Sequence[Floats]
    extractor: Extractor

    @classmethod
    def of(cls, segments: Sequence[Segment], corpus: Sequence[tuple[str, str]], extractor: Extractor) -> "Lessons":
        scores = scores_of(segments)
        if not (places := [place for place, score in enumerate(scores) if not np.isnan(score).all()]):
            raise TunegateError("A ranker needs scores or references to learn from.")
        pairs = [*corpus, *((segment.source, segment.reference) for segment in segments if segment.reference)]
        scored = [segments[place] for place in places]
        features, extractor = _held_out(scored, list(dict.fromkeys(pairs))[-_MOST_PAIRS:], extractor)
        return cls(scored, features, [scores[place] for place in places], extractor)

    def fit(self, method: Method) -> Models:
        learn = {"pairwise": pairwise, "regression": regression}[method]
        length = float(np.mean([each.alone["source length"][0] for each in self.features]))
        systems = {system for segment in self.segments for system in segment.systems}
        named = len(systems) <= _MOST_NAMES and all(segment.systems for segment in self.segments)
        views: list[View] = ["segment", "file", "names"] if named else ["segment"]
        orders = {}
        if any(np.nanmin(score) < np.nanmax(score) for score in self.scores):
            for view in views:
                if model := learn(rows_of(view, self.segments, self.features, length), self.scores):
                    orders[view] = model
        quality = regression([Rows(each.alone) for each in self.features], self.scores)
        flat = np.concatenate(self.scores)
        known = habits(self.segments, self.features) if "names" in orders else {}
        return Models(orders, quality, (float(np.nanmin(flat)), float(np.nanmax(flat))), length, known)


def has_scores(segments: Sequence[Segment]) -> bool:
    return any(score is not None for segment in segments for score in segment.scores)


def scores_of(segments: Sequence[Segment]) -> list[Floats]:
    """The given scores if there are any, or else chrF against the references. NaN where there is none."""
    given, scores = has_scores(segments), []
    for segment in segments:
        if given and len(segment.scores):
            scores.append(np.array(segment.scores, np.float64))
        elif not given and segment.reference:
            scores.append(chrf([*segment.outputs, segment.reference])[:-1, -1])
        else:
            scores.append(np.full(len(segment.outputs), np.nan))
    return scores


def _held_out(
    segments: Sequence[Segment], pairs: Sequence[tuple[str, str]], extractor: Extractor
) -> tuple[list[Features], Extractor]:
    """Each segment's features, by models of the `pairs` of other folds, and an extractor that knows them all."""
    if not pairs:
        return extractor(segments), extractor
    texts = [(Text(source), Text(target)) for source, target in pairs]
    folds = folds_of([source for source, _ in pairs] + [segment.source for segment in segments], _FOLDS)
    pair_folds, segment_folds = folds[: len(pairs)], folds[len(pairs) :]
    features: dict[int, Features] = {}
    for fold in set(segment_folds):
        domain = Domain.fit([pair for pair, own in zip(texts, pair_folds, strict=True) if own != fold])
        places = [place for place, own in enumerate(segment_folds) if own == fold]
        found = replace(extractor, domain=domain)([segments[place] for place in places])
        features.update(zip(places, found, strict=True))
    return [features[place] for place in range(len(segments))], replace(extractor, domain=Domain.fit(texts))
