"""Analyze: what a tactic would gain on a domain's new data. The loop and a replay both come through here."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from scipy import stats

from tunegate.controller.experience import Experience, Stock
from tunegate.controller.forecasting import NOTHING
from tunegate.controller.mdp import Option, split_latency
from tunegate.controller.records import Prospect
from tunegate.core import Features, Forecast, Gain, Outlook, Start, Terms, Utility
from tunegate.fip.impacts import with_more_data

_DRAWS = 401
_PERCENTILES = [0.05, 0.5, 0.95, *(np.arange(20) + 0.5) / 20]
Table = dict[str, dict[str, Forecast]]
"""Metric, then tested domain."""


@dataclass(frozen=True)
class Case:
    """One tactic on one domain, as things stand."""

    stock: Stock
    old: int
    parent: str
    terms: Terms
    inflow: float
    """New examples a step."""
    features: dict[str, Features]
    leads: Mapping[str, Mapping[str, float]]
    """By tested domain and metric: how far the parent is ahead of the version that serves there."""
    told: Sequence[Table] = ()
    seconds: float | None = None
    """What the system's own predictor says: of each step, and of the time that the tactic takes."""
    tactic: str | None = None
    """If it only shares the experience of another."""


@dataclass(frozen=True)
class Circumstances:
    weights: Sequence[Mapping[str, float]]
    """Of the domains, in each step of the horizon."""
    utility: Utility
    step_seconds: float
    budget: int


@dataclass(frozen=True)
class Opportunity:
    prospect: Prospect
    option: Option


def analyze(case: Case, experience: Experience, around: Circumstances, *, certain: bool = False) -> Opportunity:
    """With `certain`, each forecast is taken as a point and nothing is explored that can be predicted."""
    stock, terms = case.stock, experience.timed(case.terms, case.stock.new)
    terms = replace(terms, seconds=case.seconds or terms.seconds)
    is_told = any(len(table.get(experience.metrics[0], ())) == len(case.features) for table in case.told)
    predicts = is_told or (certain and experience.ready)
    exploring = None if predicts else experience.why_explore(stock, terms, case.features[stock.domain])
    gating = experience.predictors[experience.metrics[0]]
    amounts = [stock.new + case.inflow * step for step in range(len(around.weights))]
    tables = [] if exploring else _forecasts(case, experience, [amount / stock.new for amount in amounts])
    tested = {} if exploring else case.features
    margins = {domain: gating.margin(domain, it) if gating.ready else 0.0 for domain, it in tested.items()}

    @cache
    def gains(step: int, since: int | None) -> list[Gain]:
        """At the three branches' percentiles, and then at those of the spread."""
        if since is not None and (exploring or not terms.min_new or amounts[step] - amounts[since] < terms.min_new):
            return []
        if exploring:
            return [
                {metric: it[branch] + case.leads[stock.domain][metric] for metric, it in experience.prior.items()}
                for branch in range(3)
            ]
        table = tables[step]
        if since is not None:
            table = _further(tables[since], table, amounts[since] / amounts[step])
        return aggregate(table, around.weights[step], margins, certain)[: 3 if certain else None]

    return opportunity_of(
        case.tactic or experience.tactic,
        case,
        terms,
        around,
        gains,
        exploring=exploring,
        features=case.features,
        basis={it: "plugin" if is_told else gating.basis(it, stock.domain) for it in margins},
        forecasts=tables[0] if tables else {},
    )


def opportunity_of(
    tactic: str,
    start: Start | Case,
    terms: Terms,
    around: Circumstances,
    gains: Callable[[int, int | None], Sequence[Gain] | None],
    exploring: str | None = None,
    **shown: Any,
) -> Opportunity:
    """`gains` gives those of the three branches, and then any that the utility is averaged over."""
    running = max(0, math.ceil(terms.seconds / around.step_seconds) - 1)
    latency, late = split_latency(running if terms.latency is None else terms.latency)
    now, price = gains(0, None) or [], price_of(terms, around.utility)
    if isinstance(start, Case):
        domain, new, old = start.stock.domain, start.stock.new, start.old
    else:
        domain, new, old = start.situation.domain, len(start.situation.new), len(start.situation.old)
    prospect = Prospect(
        tactic=tactic,
        domain=domain,
        parent=start.parent,
        new=new,
        old=old,
        price=price,
        seconds=terms.seconds,
        latency_steps=latency,
        exploring=exploring,
        gain={metric: Forecast(*(it[metric] for it in now[:3])) for metric in now[0]},
        **shown,
    )
    spread = (lambda *moment: (gains(*moment) or [])[3:]) if now[3:] else None
    return Opportunity(
        prospect, Option(tactic, price, latency, lambda *it: (gains(*it) or [])[:3] or None, spread, late)
    )


def utility_within(utility: Utility, outlook: Outlook) -> Utility:
    return utility.within(outlook) if hasattr(utility, "within") else utility


def price_of(terms: Terms, utility: Utility) -> float:
    return float(utility.price(terms)) if hasattr(utility, "price") else terms.price


def _forecasts(case: Case, experience: Experience, factors: Sequence[float]) -> list[Table]:
    """For each amount of new data. A FIP says what changes from the parent, whose lead is known."""
    tables: list[Table] = [{} for _ in factors]
    grown = {domain: [with_more_data(found, it) for it in factors] for domain, found in case.features.items()}
    for metric, predictors in experience.predictors.items():
        predictors.expect([each for cases in grown.values() for each in cases])
        for domain, cases in grown.items():
            changes = [table[metric][domain] for table in case.told if domain in table.get(metric, ())]
            if len(changes) < len(cases):
                changes = predictors.predict(domain, case.stock.domain, cases) if predictors.ready else []
            for table, change in zip(tables, changes or [NOTHING] * len(tables), strict=True):
                table.setdefault(metric, {})[domain] = Forecast(*(it + case.leads[domain][metric] for it in change))
    return tables


def _further(before: Table, after: Table, share_tried: float) -> Table:
    """What a second adaptation adds. As in the FID, a chain of them stands for one on all their data."""

    def added(first: Forecast, both: Forecast) -> Forecast:
        median = both.median - max(0.0, first.median)
        return Forecast(*(median + (each - both.median) * math.sqrt(1 - share_tried) for each in both))

    return {
        metric: {domain: added(before[metric][domain], it) for domain, it in row.items()}
        for metric, row in after.items()
    }


def aggregate(
    table: Table, weights: Mapping[str, float], margins: Mapping[str, float], certain: bool
) -> list[Gain]:
    """The domains' errors are taken as independent, and a gain counts only where the gate would promote."""
    draws = np.zeros((1, len(weights))) if certain else _draws(len(weights))

    def outcomes(row: Mapping[str, Forecast]) -> np.ndarray:
        low, median, high = np.array([row[domain] for domain in weights]).T
        return np.asarray(median + draws * np.where(draws < 0, median - low, high - median))

    counted = (outcomes(next(iter(table.values()))) > [margins[domain] for domain in weights]) * [*weights.values()]
    totals = [np.quantile((outcomes(row) * counted).sum(1), _PERCENTILES).tolist() for row in table.values()]
    return [dict(zip(table, gains, strict=True)) for gains in zip(*totals, strict=True)]


@cache
def _draws(domains: int) -> np.ndarray:
    """Evenly spread over a normal distribution whose 95th percentile is 1, in another order for each domain."""
    evenly = stats.norm.ppf((np.arange(_DRAWS) + 0.5) / _DRAWS) / stats.norm.ppf(0.95)
    return np.random.default_rng(0).permuted(np.tile(evenly, (domains, 1)), axis=1).T
