"""How well a study's gains can be predicted, with no adaptation on both sides of a split."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tunegate.controller.study.outcomes import Outcomes
from tunegate.core import Forecast, Impact
from tunegate.fip.background import Library
from tunegate.fip.feature_sets import FeatureSet
from tunegate.fip.impacts import count_runs
from tunegate.fip.predictors import RUNS_FOR_GENERIC, Fip

_RESAMPLES = 1000


class Prediction(NamedTuple):
    run: int
    domain: str
    own: bool
    one_step: bool
    real: float
    forecast: Forecast
    choice: str | None


class Examination:
    """The first half of the study's adaptations is learned from, and the second is predicted."""

    def __init__(self, outcomes: Outcomes, library: Callable[[str | None], Library]) -> None:
        """`library` takes a domain to leave out."""
        self._domains, self._metric, self._library = outcomes.domains, outcomes.metric.name, library
        self._rows, links = outcomes.fid(), outcomes.design.links
        cut = links[len(links) // 2].step
        self._later = [row for row in self._rows if row.began >= cut]
        parents = {row.parent for row in self._later}
        early = (row for row in self._rows if row.decision < cut)
        self._earlier = [row for row in early if outcomes.study.links[row.decision].name not in parents]

    def specific(self, sets: Mapping[str, FeatureSet]) -> Iterator[Prediction]:
        for domain in self._domains:
            known, asked = ([row for row in rows if row.domain == domain] for rows in (self._earlier, self._later))
            yield from self._predict(known, asked, None, sets)

    def generic(self, sets: Mapping[str, FeatureSet]) -> Iterator[Prediction]:
        """Neither the cards nor the rows involve the domain, so its own earlier adaptations are predicted too."""
        for domain in self._domains:
            known = [row for row in self._earlier if domain not in (row.domain, row.trained_domain)]
            own = [row for row in self._rows if row.trained_domain == domain]
            others = [row for row in self._later if row.trained_domain != domain]
            yield from self._predict(known, [row for row in own + others if row.domain == domain], domain, sets)

    def _predict(
        self, known: Sequence[Impact], asked: Sequence[Impact], without: str | None, sets: Mapping[str, FeatureSet]
    ) -> Iterator[Prediction]:
        background = self._library(without).background(self._metric, next(iter(sets.values())))
        if asked and (background or count_runs(known) >= RUNS_FOR_GENERIC):
            fip = Fip(known, self._metric, background, sets)
            for row, forecast in zip(asked, fip.predict([row.features for row in asked]), strict=True):
                own, real = row.domain == row.trained_domain, row.gains[self._metric]
                yield Prediction(row.decision, row.domain, own, row.runs == 1, real, forecast, fip.choice)


def summary(predictions: Sequence[Prediction]) -> dict[str, Any]:
    one_step = [each for each in predictions if each.one_step]
    domains = dict.fromkeys(each.domain for each in predictions)
    by_domain = {domain: _measures([each for each in predictions if each.domain == domain]) for domain in domains}
    return _measures(predictions) | {
        "one_step": _measures(one_step) | {"mae_interval": _error_interval(one_step)},
        "one_step_own_domain": _measures([each for each in one_step if each.own]),
        "domains": by_domain,
        "chosen": {each.domain: each.choice or "the cards alone" for each in predictions},
    }


def _measures(predictions: Sequence[Prediction]) -> dict[str, Any]:
    if not predictions:
        return {"rows": 0, "pcc": None, "mae": None, "coverage": None}
    real, low, median, high = np.array([(each.real, *each.forecast) for each in predictions]).T
    return {
        "rows": len(real),
        "pcc": float(np.corrcoef(real, median)[0, 1]) if min(np.ptp(real), np.ptp(median)) > 1e-9 else None,
        "mae": float(np.abs(real - median).mean()),
        "coverage": float(((low <= real) & (real <= high)).mean()),
    }


def _error_interval(predictions: Sequence[Prediction]) -> list[float] | None:
    """At 90%. Whole adaptations are resampled, since the errors of one go together."""
    if not predictions:
        return None
    _, runs = np.unique([each.run for each in predictions], return_inverse=True)
    sums, counts = np.bincount(runs, [abs(it.real - it.forecast.median) for it in predictions]), np.bincount(runs)
    drawn = np.random.default_rng(0).integers(len(sums), size=(_RESAMPLES, len(sums)))
    return [*map(float, np.quantile(sums[drawn].sum(1) / counts[drawn].sum(1), [0.05, 0.95]))]
