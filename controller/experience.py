"""What the FID and the cards say about one tactic on one system."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from tunegate.controller.forecasting import priors
from tunegate.core import Features, Forecast, Impact, Terms
from tunegate.fip.background import Library
from tunegate.fip.durations import expected_seconds
from tunegate.fip.feature_sets import OURS, REFERENCE_FREE, FeatureSet
from tunegate.fip.impacts import count_runs
from tunegate.fip.predictors import RUNS_FOR_GENERIC, Predictors

# A predictor cannot see past its data, so a bad start could mean `nop` for ever. Since each try at least
# quintuples what a domain has tried, their number grows only with the logarithm of the data.
_TIMES_ALL_TRIED = 4
_LEAST_WORTH_A_TRY = 12  # times the tactic's least amount


@dataclass(frozen=True)
class Stock:
    """A domain's data."""

    domain: str
    new: int
    tried: int
    passed_over: int | None = None
    """How much was new when the planner first chose to wait with it, since the domain's last adaptation."""


class Experience:
    def __init__(
        self,
        tactic: str,
        prior: Forecast | Mapping[str, Forecast],
        impacts: Sequence[Impact],
        library: Library,
        metrics: Sequence[str],
        sets: Mapping[str, FeatureSet] = OURS,
    ) -> None:
        self.tactic, self.prior, self.metrics = tactic, priors(prior, metrics), metrics
        self.impacts, self._library, self._sets = impacts, library, sets
        self._runs = count_runs(each for each in impacts if metrics[0] in each.gains)
        self.ready = self._runs >= RUNS_FOR_GENERIC or library.knows(metrics[0])

    @cached_property
    def predictors(self) -> dict[str, Predictors]:
        usual = next(iter(self._sets.values()))
        return {
            metric: Predictors(self.impacts, metric, self._library.background(metric, usual), self._sets)
            for metric in self.metrics
        }

    @cached_property
    def reference_free(self) -> Predictors:
        """For data that has no labels yet."""
        background = self._library.background(self.metrics[0], REFERENCE_FREE)
        return Predictors(self.impacts, self.metrics[0], background, {"reference-free": REFERENCE_FREE})

    def new_examples_needed(self, stock: Stock, terms: Terms) -> int:
        """Until there is something to predict from, a domain's data must double."""
        return terms.min_new if self.ready else max(terms.min_new, stock.tried)

    def why_explore(self, stock: Stock, terms: Terms, features: Features | None = None) -> str | None:
        if not self.ready:
            return (
                f"there is too little history to predict a gain ({self._runs} of {RUNS_FOR_GENERIC} runs), so"
                f" {self.tactic} is tried each time a domain's data doubles"
            )
        known = max(stock.tried, stock.passed_over or 0)
        if known and stock.new >= max(_TIMES_ALL_TRIED * known, _LEAST_WORTH_A_TRY * terms.min_new):
            return f"the new data is {_TIMES_ALL_TRIED} times all that was tried or passed over in its domain"
        if features and stock.new >= stock.tried and self.predictors[self.metrics[0]].is_blind_to(features):
            return "the cards are of other models, and this case is unlike any of them"
        return None

    def timed(self, terms: Terms, new: int) -> Terms:
        return replace(terms, seconds=expected_seconds(self.impacts, new, terms.seconds))
