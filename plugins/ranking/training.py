"""Gives training segments their scores, and features that never saw their own reference."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tunegate.plugins.ranking.domain import Domain
from tunegate.plugins.ranking.features import Extractor, Features
from tunegate.plugins.ranking.overlap import chrf
from tunegate.plugins.ranking.segments import Floats, Segment, folds_of
from tunegate.plugins.ranking.text import Text

_FOLDS = 5
MOST_PAIRS = 10_000


def scores_of(segments: Sequence[Segment]) -> list[Floats]:
    """The given scores if there are any, or else chrF against the references. NaN where there is none."""
    given = any(score is not None for segment in segments for score in segment.scores)
    scores = []
    for segment in segments:
        if given and len(segment.scores):
            scores.append(np.array(segment.scores, np.float64))
        elif not given and segment.reference:
            scores.append(chrf([*segment.outputs, segment.reference])[:-1, -1])
        else:
            scores.append(np.full(len(segment.outputs), np.nan))
    return scores


def held_out(
    segments: Sequence[Segment], pairs: Sequence[tuple[str, str]], extractor: Extractor
) -> tuple[list[Features], Extractor]:
    """Each segment's features, by models of the `pairs` of other folds, and an extractor that knows them all."""
    pairs = list(dict.fromkeys(pairs))[-MOST_PAIRS:]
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
