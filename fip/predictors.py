"""FIPs: regressors that say what an adaptation will gain on a domain, with an interval."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import stats

from tunegate.core import Impact
from tunegate.core.records import Forecast
from tunegate.core.systems import Features
from tunegate.fip.feature_sets import OURS, FeatureSet
from tunegate.fip.impacts import count_runs
from tunegate.fip.prior import Prior, weights_of
from tunegate.fip.selection import select

RUNS_FOR_GENERIC = 3
RUNS_FOR_SPECIFIC = 8

DEEPEST_LOSS = -3.0
"""The gate never serves a loss, so its depth is of no use, and one ruined run would widen every interval."""

_LEAST_ERROR = 0.3  # the sampling error of a gain on a few hundred test examples
_RUNS_THAT_CARDS_ARE_WORTH = 24, 3  # of the same model, and of another
_WIDENING_FOR_ANOTHER_MODEL = 2.0
_MOST_ROWS = 2000
_PRIOR = "prior"


@dataclass(frozen=True)
class Background:
    """What is known from elsewhere."""

    prior: Prior
    covers_the_model: bool


class Fip:
    """Corrects the prior, or stands alone if there is none. Its intervals come from its errors on later runs."""

    def __init__(
        self, rows: Sequence[Impact], metric: str, background: Background | None, sets: Mapping[str, FeatureSet]
    ) -> None:
        self._prior, runs = background and background.prior, count_runs(rows)
        is_foreign = bool(background and not background.covers_the_model)
        self._widening = np.full(2, _WIDENING_FOR_ANOTHER_MODEL if is_foreign else 1.0)
        self._correction, self._shifts = None, np.zeros(2)
        if runs < RUNS_FOR_GENERIC:
            return
        rows = sorted(rows, key=lambda row: (row.runs, -row.decision))[:_MOST_ROWS]
        expected, below, above = self._expected([row.features for row in rows])
        gains = np.maximum([row.gains[metric] for row in rows], np.minimum(expected - below, DEEPEST_LOSS))
        if not background:
            self._correction, _, errors = select(rows, gains, sets, optional=False)
            self._widening *= max(_LEAST_ERROR, np.sqrt(np.mean(errors**2))) * stats.t.ppf(0.95, runs - 1)
            return

        told = (row.features | {_PRIOR: it} for row, it in zip(rows, expected, strict=True))
        rows = [row.model_copy(update={"features": it}) for row, it in zip(rows, told, strict=True)]
        sets = {"the prior's forecast": (_PRIOR, "own_domain"), **sets}
        self._correction, tested, errors = select(rows, gains - expected, sets, optional=True)
        worth, weights = _RUNS_THAT_CARDS_ARE_WORTH[is_foreign], weights_of(rows)
        excess = np.c_[-errors / below[tested], errors / above[tested]]
        measured = np.quantile(excess, 0.95, axis=0, weights=weights[tested], method="inverted_cdf").clip(min=0.5)
        self._widening += (measured - self._widening) * runs / (runs + worth)
        for own in (0, 1):
            alike = _own([row.features for row in rows]) == own
            count = count_runs(itertools.compress(rows, alike))
            if count and not self._correction:
                self._shifts[own] = (
                    np.average((gains - expected)[alike], weights=weights[alike]) * count / (count + worth)
                )

    @property
    def choice(self) -> str | None:
        return self._correction.name if self._correction else None

    def predict(self, cases: Sequence[Features]) -> list[Forecast]:
        expected, below, above = self._expected(cases)
        told = [case | {_PRIOR: it} for case, it in zip(cases, expected, strict=True)]
        medians = expected + (self._correction(told) if self._correction else self._shifts[_own(cases)])
        lows, highs = medians - self._widening[0] * below, medians + self._widening[1] * above
        return [*map(Forecast._make, np.c_[lows, medians, highs].tolist())]

    def _expected(self, cases: Sequence[Features]) -> np.ndarray:
        return np.array([each[:3] for each in self._prior(cases)] if self._prior else [(0, 1, 1)] * len(cases)).T


def _own(cases: Sequence[Features]) -> np.ndarray:
    return np.array([bool(case.get("own_domain")) for case in cases], int)


class Predictors:
    """The FIPs of one tactic and one metric, each fitted when it is first asked."""

    def __init__(
        self,
        impacts: Sequence[Impact],
        metric: str,
        background: Background | None = None,
        sets: Mapping[str, FeatureSet] = OURS,
    ) -> None:
        self._impacts = [impact for impact in impacts if metric in impact.gains]
        self._metric, self._background, self._sets = metric, background, sets
        self._fitted: dict[str | None, Fip] = {}
        self._has_history = count_runs(self._impacts) >= RUNS_FOR_GENERIC
        self.ready = self._has_history or bool(background)

    def basis(self, domain: str, trained_domain: str) -> Literal["specific", "generic", "cards"]:
        """A domain's own FIP must have seen this case: its own data trained on, or another domain's."""
        rows = self._rows(domain)
        alike = [row for row in rows if (row.trained_domain == domain) == (trained_domain == domain)]
        if count_runs(rows) >= RUNS_FOR_SPECIFIC and count_runs(alike) >= RUNS_FOR_GENERIC:
            return "specific"
        return "generic" if self._has_history else "cards"

    def fip(self, domain: str, trained_domain: str) -> Fip:
        key = domain if self.basis(domain, trained_domain) == "specific" else None
        if key not in self._fitted:
            rows = self._rows(key) if key else self._impacts
            self._fitted[key] = Fip(rows, self._metric, self._background, self._sets)
        return self._fitted[key]

    def predict(self, domain: str, trained_domain: str, cases: Sequence[Features]) -> list[Forecast]:
        return self.fip(domain, trained_domain).predict(cases)

    def is_blind_to(self, case: Features) -> bool:
        """If all that it has is cards of other models, and none of them is like this case."""
        known = self._background
        return bool(known and not (self._has_history or known.covers_the_model) and known.prior.is_strange(case))

    def expect(self, cases: Sequence[Features]) -> None:
        """Asking the prior about many cases takes hardly longer than about one, and it remembers."""
        if self._background:
            self._background.prior(cases)

    def margin(self, domain: str, case: Features) -> float:
        """The gain that the gate will need there. It grows with how much the outputs change."""
        rows = self._rows(domain) or self._impacts
        if not self._background:
            return float(np.median([row.margin for row in rows]))
        guess, *past = self._background.prior([case, *(row.features for row in rows[-_MOST_ROWS:])])
        ratios = [row.margin / each.margin for row, each in zip(rows[-_MOST_ROWS:], past, strict=True)]
        return guess.margin * float(np.median([1, 1, *ratios]))

    def _rows(self, domain: str) -> list[Impact]:
        return [impact for impact in self._impacts if impact.domain == domain]
