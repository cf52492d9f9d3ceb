"""Cross-validates rankers beside the baselines, with no source on both sides."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tunegate.core import TunegateError
from tunegate.plugins.ranking.features import Extractor
from tunegate.plugins.ranking.measures import by_chance, gap_closed, means, measure
from tunegate.plugins.ranking.overlap import mean_of_others
from tunegate.plugins.ranking.ranker import Ranker
from tunegate.plugins.ranking.segments import Floats, Segment, folds_of, identity
from tunegate.plugins.ranking.training import Lessons, Method, scores_of
from tunegate.plugins.ranking.views import View

BASELINE = "best system"
_METHODS: tuple[Method, ...] = ("regression", "pairwise")


@dataclass(frozen=True)
class Trial:
    """A held-out segment, and how each selector orders its candidates."""

    segment: Segment
    scores: Floats
    merits: dict[str, Floats]

    def measured(self, merits: Floats) -> Floats:
        known = ~np.isnan(self.scores)
        return measure(self.scores[known], merits[known])


def cross_validate(segments: Sequence[Segment], extractor: Extractor, folds: int = 5) -> list[Trial]:
    scores = scores_of(segments)
    judged = [np.count_nonzero(~np.isnan(score)) > 1 for score in scores]
    if len({identity(each.source) for each, kept in zip(segments, judged, strict=True) if kept}) < 2 * folds:
        raise TunegateError(f"{folds} folds need {2 * folds} different sources with two or more scored outputs.")
    own = folds_of([segment.source for segment in segments], folds)
    found: list[Trial] = []
    for fold in range(folds):
        if tested := [place for place, kept in enumerate(judged) if kept and own[place] == fold]:
            lessons = Lessons.of([each for place, each in enumerate(segments) if own[place] != fold], (), extractor)
            found += trials(lessons, [segments[place] for place in tested], [scores[place] for place in tested])
    return found


def trials(lessons: Lessons, segments: Sequence[Segment], scores: Sequence[Floats]) -> Iterator[Trial]:
    features = lessons.extractor(segments)
    merits = {
        BASELINE: _by_system(segments, lessons.segments, lessons.scores),
        "consensus": [mean_of_others(each.chrf).round(9) for each in features],
    }
    for method in _METHODS:
        ranker = Ranker(lessons.extractor, lessons.fit(method))
        views: dict[str, View] = {
            f"{method}, independent": "segment",
            f"{method}, no names": ranker.view_for(segments, features, names=False),
            method: ranker.view_for(segments, features),
        }
        merits |= {name: ranker.merits(segments, features, view) for name, view in views.items()}
    for place, segment in enumerate(segments):
        yield Trial(segment, scores[place], {name: each[place] for name, each in merits.items()})


def summary(found: Sequence[Trial]) -> dict[str, Any]:
    segments, scores = [trial.segment for trial in found], [trial.scores for trial in found]
    orders = {name: [trial.merits[name] for trial in found] for name in found[0].merits}
    hindsight = _by_system(segments, segments, scores)
    orders = {BASELINE: orders[BASELINE], "best system, hindsight": hindsight} | orders | {"oracle": scores}
    rows = {"random": np.array([by_chance(score[~np.isnan(score)]) for score in scores])}
    rows |= {name: np.array([*map(Trial.measured, found, merits)]) for name, merits in orders.items()}
    baseline, sources = rows[BASELINE][:, 0], [identity(segment.source) for segment in segments]
    gaps = rows["oracle"][:, 0] - baseline
    selectors = {
        name: means(each) | gap_closed(each[:, 0] - baseline, gaps, sources) for name, each in rows.items()
    }
    return {"segments": len(found), "selectors": selectors}


def _by_system(segments: Sequence[Segment], known: Sequence[Segment], scores: Sequence[Floats]) -> list[Floats]:
    """Each candidate's merit is its system's mean lead over its rivals in the `known` segments."""
    leads: defaultdict[str, list[float]] = defaultdict(list)
    for segment, score in zip(known, scores, strict=True):
        for system, lead in zip(segment.systems, score - np.nanmean(score), strict=True):
            if not np.isnan(lead):
                leads[system].append(lead)
    lead_of = {system: np.mean(each) for system, each in leads.items()}
    return [np.array([lead_of.get(system, 0.0) for system in segment.systems]) for segment in segments]
