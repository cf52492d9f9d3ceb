"""Chooses a model and a set of features by validation in time order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from tunegate.core import Impact
from tunegate.core.systems import Features
from tunegate.fip.feature_sets import ALL, FeatureSet, among
from tunegate.fip.prior import weights_of
from tunegate.fip.regressors import MODELS, Regressor, Values, table

_CUTS = 3
_RUNS_FOR_A_CHOICE = 8  # among so many candidates, fewer runs would choose by luck
_ROWS_FOR_TREES = 80  # as a correction of the prior
_CONFIDENCE = 0.99


@dataclass(frozen=True)
class Chosen:
    name: str
    names: tuple[str, ...]
    regressor: Regressor
    reach: tuple[float, float]
    """Of what it learned from. On few rows, a linear model would stray far beyond it."""

    def __call__(self, cases: Sequence[Features]) -> Values:
        return self.regressor(table(cases, self.names)).clip(*self.reach)


def select(
    rows: Sequence[Impact], wanted: Values, sets: Mapping[str, FeatureSet], *, optional: bool
) -> tuple[Chosen | None, NDArray[np.intp], Values]:
    """The best, the rows that were predicted from earlier ones alone, and its errors there.

    With `optional`, predicting zero is a candidate too, and wins unless another is clearly better.
    """
    began, ended = np.array([(row.began, row.decision) for row in rows]).T
    runs, weights = np.unique(ended), weights_of(rows)
    cuts = sorted({runs[max(1, len(runs) * cut // (_CUTS + 1))] for cut in range(1, _CUTS + 1)})
    periods = np.asarray(np.searchsorted(cuts, began, side="right"))
    tested = np.flatnonzero(periods) if periods.any() else np.flatnonzero(ended >= cuts[0])
    periods[tested] = periods[tested].clip(min=1)

    every = among({name for row in rows for name in row.features}, ALL)
    values = table([row.features for row in rows], every)
    by_name: dict[str, list[int]] = {}
    for name, chosen in sets.items():
        if (places := [*map(every.index, among(every, chosen))]) and places not in by_name.values():
            by_name[name] = places
    found: dict[tuple[str, str], Values] = {}

    def fit(model: str, features: str, past: NDArray[np.bool_]) -> Regressor:
        # One row is too few to choose a linear model's penalty from.
        new = MODELS[model if past.sum() > 2 else "forest"]
        return Regressor(new(), values[past][:, by_name[features]], wanted[past], weights[past])

    def mean_error(candidate: tuple[str, str]) -> float:
        if candidate not in found:
            errors = wanted.copy()
            for period in np.unique(periods[tested]):
                model, later = fit(*candidate, ended < cuts[period - 1]), periods == period
                errors[later] -= model(values[later][:, by_name[candidate[1]]])
            found[candidate] = errors[tested]
        return float(np.average(np.abs(found[candidate]), weights=weights[tested]))

    nothing = None, tested, wanted[tested]
    if not by_name:
        return nothing
    usual = next(iter(by_name))
    best = "linear" if optional else "forest", usual
    if len(runs) >= _RUNS_FOR_A_CHOICE:
        best = min((("linear", features) for features in by_name), key=mean_error)  # the quickest to fit
        if len(rows) >= _ROWS_FOR_TREES or not optional:
            best = min(((model, features) for model in MODELS for features in (usual, best[1])), key=mean_error)
    mean_error(best)
    if optional and not _clearly_less(found[best], wanted[tested], ended[tested]):
        return nothing
    reach = float(wanted.min()), float(wanted.max())
    names = tuple(every[place] for place in by_name[best[1]])
    return Chosen(" on ".join(best), names, fit(*best, np.full(len(rows), True)), reach), tested, found[best]


def _clearly_less(errors: Values, others: Values, runs: NDArray[np.intp]) -> bool:
    """By a paired test over whole runs, and a strict one, since the best of many candidates is put to it."""
    leads = np.array(
        [np.mean(np.abs(others[runs == run]) - np.abs(errors[runs == run])) for run in np.unique(runs)]
    )
    doubt = stats.t.ppf(_CONFIDENCE, len(leads) - 1) * stats.sem(leads) if len(leads) > 1 else np.inf
    return bool(leads.mean() > doubt)
