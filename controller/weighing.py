"""Whether a tactic can be weighed for a domain now, and what it promises there."""

import time
from collections.abc import Sequence
from dataclasses import replace

from tunegate.controller.analysis import Circumstances, Opportunity, analyze, utility_within
from tunegate.controller.cases import case_of, experience_of, stock_of
from tunegate.controller.guard import Guarded
from tunegate.controller.jobs import requested
from tunegate.controller.monitor import Census, Observation
from tunegate.controller.records import Decision
from tunegate.controller.starts import rehearsed, start_of
from tunegate.controller.streams.present import Present
from tunegate.controller.what_if import WhatIf
from tunegate.core import Forecast, Forecasts, Outlook, Start, TunegateError

BUDGET_WINDOW_SECONDS = 24 * 3600


def lacking(census: Census, tactic: Guarded, domain: str) -> int:
    """How many more examples the domain needs before the planner weighs this tactic for it."""
    system, terms = census.system, tactic.terms(census.situations[domain])
    needed = terms.min_new if hasattr(tactic, "start") else max(1, terms.min_new)
    if not (system.stream or system.predictor or hasattr(tactic, "start")):
        needed = experience_of(census.workspace, system, tactic).new_examples_needed(
            stock_of(census, domain), terms
        )
    return census.missing_tests.get(domain, 0) + max(0, needed - len(census.situations[domain].new))


class Weighing:
    """Notes a decision's circumstances, and analyzes tactics in them."""

    def __init__(self, seen: Observation, decision: Decision, present: Present | None, what_if: WhatIf) -> None:
        check_domain(seen, decision)
        self._seen, self._present, self._what_if = seen, present, what_if
        system, loop, knowledge = seen.system, seen.workspace.settings.loop, seen.workspace.knowledge
        self._spec = what_if.spec(system.spec, system.utility.prices() if what_if.options else ())
        spent = knowledge.history.adaptations_since(time.time() - BUDGET_WINDOW_SECONDS)
        decision.generation, decision.horizon = seen.generation, loop.horizon
        decision.served_elsewhere = system.spec.served_elsewhere
        decision.budget = loop.horizon if system.spec.served_elsewhere else max(0, loop.budget - spent)
        # With steps shorter than a capped run, a short interval would put every result beyond the horizon.
        step_seconds = max(loop.interval_seconds, loop.time_cap_seconds)
        weights = seen.weights_ahead(step_seconds)
        self._course = what_if.course(present.foresight.course if present else self._steady_course(weights))
        rate = knowledge.traffic.inputs_a_second(system.spec.name)
        utility = utility_within(system.utility, Outlook(rate, loop.horizon, self._spec, self._course))
        decision.weights, decision.prices = weights[0], dict(utility.prices())
        decision.course, decision.step_seconds = ([*map(dict, self._course)], 0) if present else ([], step_seconds)
        self.around = Circumstances(weights, utility, step_seconds, decision.budget)

    def _steady_course(self, weights: Sequence[dict[str, float]]) -> Forecasts:
        """On fixed test sets, nothing changes by itself but the weights."""
        seen = self._seen
        release = seen.workspace.knowledge.inventory.release(seen.system.spec)
        scores = {domain: seen.scored(release.version_for(domain), domain).scores for domain in seen.tests}
        names = [metric.name for metric in seen.system.metrics]
        levels = (
            {it: sum(share * scores[each][it] for each, share in step.items()) for it in names} for step in weights
        )
        return [{metric: Forecast.certain(it) for metric, it in step.items()} for step in levels]

    def hindrance(self, tactic: Guarded, domain: str) -> str | None:
        seen, situation = self._seen, self._seen.situation(domain)
        if tactic.name in self._what_if.tactics and domain in seen.tests and (self._present or situation.new):
            return None
        if not getattr(tactic, "works_outside", False) and (short := lacking(seen, tactic, domain)):
            lack = f"{domain} lacks {short} examples before {tactic.name} is weighed"
            if self._present or not seen.tried[domain]:
                return f"{lack}."
            experience = experience_of(seen.workspace, seen.system, tactic)
            why = not experience.ready and experience.why_explore(stock_of(seen, domain), tactic.terms(situation))
            return f"{lack}: {why}." if why else f"{lack}."
        if self._present and (latest := [it for it in situation.versions.records if it.tactic == tactic.name]):
            since = sum(each.id > latest[-1].note.get("after", 0) for each in situation.new)
            if since < tactic.terms(situation).min_new:
                return f"{tactic.name} waits for more rows."
        if hasattr(tactic, "start") and not self.around.budget:
            return "The budget is spent."
        if not self._present and (failure := _recent_failure(seen, tactic.name, domain)):
            return f"{domain} waits a day, or for more data, as {failure.error} (decision {failure.id})."
        return None

    def opportunity(self, tactic: Guarded, domain: str, insist: bool) -> Opportunity | None:
        seen, around = self._seen, self.around
        situation = seen.situation(domain)
        if self._present:
            if (features := self._present.promised_by(tactic)) is None and not insist:
                return None
            start: Start | None = Start(
                self._present.serving, situation, {"after": max((it.id for it in situation.new), default=0)}
            )
            found = self._present.opportunity(
                tactic, features or {}, replace(situation, spec=self._spec), around.utility
            )
        elif not (start := start_of(seen, tactic, domain, insist)):
            return None
        elif hasattr(tactic, "rehearse"):
            found = rehearsed(seen, tactic, start, around)
        elif getattr(tactic, "works_outside", False):
            found = requested(seen, tactic, start, around)
        else:
            experience = experience_of(seen.workspace, seen.system, tactic)
            found = analyze(case_of(seen, tactic, start, around.step_seconds), experience, around)
        assert start
        seen.starts[tactic.name, domain] = start
        return self._what_if.applied(found, self._course)


def check_domain(seen: Observation, decision: Decision) -> None:
    if decision.domain and decision.domain not in (
        *seen.situations,
        *seen.workspace.knowledge.traffic.counts(decision.system),
    ):
        known = ", ".join(seen.situations) or "none"
        raise TunegateError(f"{decision.system} has no domain {decision.domain!r}. It has: {known}.", 404)


def _recent_failure(seen: Observation, tactic: str, domain: str) -> Decision | None:
    """The same run would fail again, and spend the budget that all systems share."""
    new = len(seen.situation(domain).new)
    for failed in seen.workspace.knowledge.history.in_state("failed", seen.system.spec.name):
        recent = (failed.started or 0) > time.time() - BUDGET_WINDOW_SECONDS
        same_data = hasattr(seen.system.tactics[tactic], "start") or any(it.new == new for it in failed.prospects)
        if recent and (failed.tactic, failed.domain) == (tactic, domain) and same_data:
            return failed
    return None
