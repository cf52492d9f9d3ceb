"""Analyze: what each tactic would gain on each domain's new data."""

import math
import statistics
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from tunegate.controller.mdp import Branches, Option
from tunegate.controller.monitor import Census, Observation
from tunegate.controller.records import Prospect
from tunegate.controller.workspace import Activity, System, Workspace
from tunegate.core import Features, Forecast, Situation, Tactic, Terms
from tunegate.core.records import Release
from tunegate.fip.durations import expected_seconds
from tunegate.fip.impacts import with_more_data
from tunegate.fip.predictors import RUNS_FOR_GENERIC, Predictors

_ARRIVAL_WINDOW_SECONDS = 7 * 24 * 3600
# A forest cannot see past its data. Without this, a bad start would mean `nop` for ever.
_TIMES_ALL_EXPERIENCE = 4


class Experience:
    """What the FID says about one tactic on one system."""

    def __init__(self, workspace: Workspace, system: System, tactic: Tactic) -> None:
        self.tactic = tactic
        self._impacts = workspace.knowledge.history.impacts(system.spec, tactic.name)
        self.predictors = {metric.name: Predictors(self._impacts, metric.name) for metric in system.metrics}
        self.ready = self.predictors[system.metrics[0].name].ready

    def new_examples_needed(self, census: Census, domain: str) -> int:
        """Until there is a history to predict from, a domain's data must double."""
        least = self.tactic.terms(census.situations[domain]).min_new
        return least if self.ready else max(least, census.tried[domain])

    def why_explore(self, census: Census, domain: str) -> str | None:
        if not self.ready:
            runs = len({impact.decision for impact in self._impacts})
            return (
                f"there is too little history to predict a gain ({runs} of {RUNS_FOR_GENERIC} runs), so"
                f" {self.tactic.name} is tried each time a domain's data doubles"
            )
        if len(census.situations[domain].new) >= _TIMES_ALL_EXPERIENCE * sum(census.tried.values()):
            return f"the new data is {_TIMES_ALL_EXPERIENCE} or more times all that the predictors have seen"
        return None

    def terms(self, situation: Situation) -> Terms:
        stated = self.tactic.terms(situation)
        return replace(stated, seconds=expected_seconds(self._impacts, len(situation.new), stated.seconds))

    def margin(self, domain: str) -> float:
        """The gain that the gate usually needs there."""
        rows = [impact for impact in self._impacts if impact.domain == domain] or self._impacts
        return statistics.median(impact.margin for impact in rows)


@dataclass(frozen=True)
class Opportunity:
    prospect: Prospect
    option: Option


def analyze(
    seen: Observation, release: Release, experience: Experience, domain: str, step_seconds: float
) -> Opportunity:
    situation, tactic = seen.situations[domain], experience.tactic
    terms = experience.terms(situation)
    features = _features(seen, release, situation)
    exploring = experience.why_explore(seen, domain)
    horizon, new = seen.workspace.settings.loop.horizon, len(situation.new)

    arrivals = seen.workspace.knowledge.examples.arrivals(
        situation.spec.name, domain, time.time() - _ARRIVAL_WINDOW_SECONDS
    )
    inflow = arrivals * step_seconds / _ARRIVAL_WINDOW_SECONDS

    def amount(step: int, since: int | None) -> float:
        return new + inflow * step if since is None else inflow * (step - since)

    if exploring:
        forecasts = {}
        gains = {amount(step, None): dict.fromkeys(experience.predictors, tactic.prior) for step in range(horizon)}
    else:
        later = {amount(step, since) for step in range(horizon) for since in (None, 0)}
        amounts = [new, *(each for each in later if each >= terms.min_new and each != new)]
        tables = _forecasts(experience, domain, features, [each / new for each in amounts])
        forecasts = tables[0]
        gains = {
            each: _aggregate(table, seen.weights, experience) for each, table in zip(amounts, tables, strict=True)
        }

    def branches(step: int, since: int | None) -> Branches | None:
        gain = gains.get(amount(step, since))
        return [{metric: gain[metric][branch] for metric in gain} for branch in range(3)] if gain else None

    gate_predictors = next(iter(experience.predictors.values()))
    prospect = Prospect(
        tactic=tactic.name,
        domain=domain,
        parent=release.version_for(domain),
        new=new,
        old=len(situation.old),
        price=price(terms) if (price := getattr(seen.utility, "price", None)) else terms.price,
        seconds=terms.seconds,
        latency_steps=max(0, math.ceil(terms.seconds / step_seconds) - 1),
        exploring=exploring,
        features=features,
        basis={} if exploring else {tested: gate_predictors.basis(tested, domain) for tested in features},
        forecasts=forecasts,
        gain=gains[new],
    )
    return Opportunity(prospect, Option(tactic.name, prospect.price, prospect.latency_steps, branches))


def _features(seen: Observation, release: Release, situation: Situation) -> dict[str, Features]:
    parent = release.version_for(situation.domain)
    on_new = seen.scorer.score(parent, seen.sample_of_new(situation.domain)).scores
    seen.system.activity = Activity(doing=f"comparing the new data of {situation.domain} with the old")
    features = seen.system.monitor.features(situation.old, situation.new, seen.tests)
    for domain, found in features.items():
        served, start = seen.scored(release.version_for(domain), domain), seen.scored(parent, domain)
        found["count.new"] = len(situation.new)
        found["count.old"] = len(situation.old)
        found["count.new_for_each_old"] = len(situation.new) / (1 + len(situation.old))
        found["own_domain"] = float(domain == situation.domain)
        for metric, score in served.scores.items():
            found[f"{metric}.test"] = score
            found[f"{metric}.new"] = on_new[metric]
            found[f"{metric}.parent_lead"] = start.scores[metric] - score
    return features


def _forecasts(
    experience: Experience, trained: str, features: Mapping[str, Features], factors: Sequence[float]
) -> list[dict[str, dict[str, Forecast]]]:
    """For each amount of new data: metric, then tested domain."""
    tables: list[dict[str, dict[str, Forecast]]] = [{} for _ in factors]
    for metric, predictors in experience.predictors.items():
        for domain, found in features.items() if predictors.ready else ():
            cases = [with_more_data(found, factor) for factor in factors]
            for table, forecast in zip(tables, predictors.predict(domain, trained, cases), strict=True):
                table.setdefault(metric, {})[domain] = forecast
    return tables


def _aggregate(
    table: Mapping[str, Mapping[str, Forecast]], weights: Mapping[str, float], experience: Experience
) -> dict[str, Forecast]:
    """A domain's gain counts only where the gate would promote."""
    gated = next(iter(table.values()))

    def total(metric: str, branch: int) -> float:
        promoted = (domain for domain in weights if gated[domain][branch] > experience.margin(domain))
        return sum(weights[domain] * table[metric][domain][branch] for domain in promoted)

    return {metric: Forecast(*(total(metric, branch) for branch in range(3))) for metric in table}
