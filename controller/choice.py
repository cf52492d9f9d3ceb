"""Comes to a decision, and says why in plain words."""

import time
from collections.abc import Sequence

from tunegate.controller.analysis import Circumstances, Opportunity, analyze
from tunegate.controller.cases import case_of, experience_of, stock_of
from tunegate.controller.mdp import Problem
from tunegate.controller.monitor import Census, Observation
from tunegate.controller.planner import Plan, plan
from tunegate.controller.records import Decision, Prospect
from tunegate.core import NOP, Tactic, TunegateError

BUDGET_WINDOW_SECONDS = 24 * 3600


def lacking(census: Census, tactic: Tactic, domain: str) -> int:
    """How many more examples the domain needs before the planner weighs this tactic for it."""
    stock, experience = stock_of(census, domain), experience_of(census.workspace, census.system, tactic)
    short = experience.new_examples_needed(stock, tactic.terms(census.situations[domain])) - stock.new
    return census.missing_tests.get(domain, 0) + max(0, short)


def choose(seen: Observation, decision: Decision) -> None:
    around, found, waiting = _note_circumstances(seen, decision), [], []
    for tactic in seen.system.tactics.values():
        for domain in [decision.domain] if decision.domain else seen.situations:
            if short := lacking(seen, tactic, domain):
                waiting.append(_waiting(seen, tactic, domain, short))
            elif failure := _recent_failure(seen, tactic.name, domain):
                waiting.append(
                    f"{domain} waits a day, or for more data, as {failure.error} (decision {failure.id})."
                )
            else:
                found.append(_analyze(seen, tactic, domain, around))
    decision.prospects, solved = weigh(found, around, [metric.name for metric in seen.system.metrics])
    decision.tactic, decision.costs, decision.model = solved.tactic, solved.costs, solved.model
    decision.chances = solved.chances
    decision.weighed = {each.prospect.domain: each.prospect.new for each in found}
    chosen = next((each for each in decision.prospects if each.tactic == solved.tactic), None)
    decision.domain = chosen.domain if chosen else None
    if decision.prospects:
        decision.why = " ".join(_weighed(each, decision) for each in decision.prospects)
    else:
        decision.why = " ".join(waiting) or "There is no feedback to learn from yet."


def weigh(
    found: Sequence[Opportunity], around: Circumstances, metrics: Sequence[str]
) -> tuple[list[Prospect], Plan]:
    """Storm weighs each tactic on the domain where it promises most. Other domains get the next pass."""
    tactics = dict.fromkeys(each.prospect.tactic for each in found)
    best = [max((each for each in found if each.prospect.tactic == name), key=_promise) for name in tactics]
    problem = Problem([each.option for each in best], around.utility, metrics, len(around.weights), around.budget)
    return [each.prospect for each in best], plan(problem)


def impose(seen: Observation, decision: Decision) -> None:
    """Takes the decision's tactic without the planner. Its features are still measured, for the FID."""
    around = _note_circumstances(seen, decision)
    domains = [decision.domain] if decision.domain else list(seen.situations)
    if possible := [domain for domain in domains if domain in seen.tests and seen.situations[domain].new]:
        decision.domain = max(possible, key=lambda domain: len(seen.situations[domain].new))
        decision.prospects = [
            _analyze(seen, seen.system.tactics[decision.tactic], decision.domain, around).prospect
        ]
        decision.why = decision.why or f"{decision.tactic} was asked for, so the planner was skipped."
        return
    untested = [
        f"{domain} lacks {short} examples for a test set, and more to learn from"
        for domain, short in seen.missing_tests.items()
        if domain in domains
    ]
    reason = "; ".join(untested) or "there is nothing new to learn from beside the test sets"
    decision.tactic, decision.why = NOP, f"{decision.tactic} cannot run: {reason}."


def _analyze(seen: Observation, tactic: Tactic, domain: str, around: Circumstances) -> Opportunity:
    experience = experience_of(seen.workspace, seen.system, tactic)
    return analyze(case_of(seen, tactic, domain, around.step_seconds), experience, around)


def _note_circumstances(seen: Observation, decision: Decision) -> Circumstances:
    if decision.domain and decision.domain not in seen.situations:
        known = ", ".join(seen.situations) or "none"
        raise TunegateError(f"{decision.system} has no domain {decision.domain!r}. It has: {known}.", 404)
    loop = seen.workspace.settings.loop
    spent = seen.workspace.knowledge.history.adaptations_since(time.time() - BUDGET_WINDOW_SECONDS)
    decision.generation = seen.generation
    decision.prices = dict(seen.utility.prices())
    decision.horizon, decision.budget = loop.horizon, max(0, loop.budget - spent)
    # With steps shorter than a capped run, a short interval would put every result beyond the horizon.
    decision.step_seconds = max(loop.interval_seconds, loop.time_cap_seconds)
    weights = seen.weights_ahead(decision.step_seconds)
    decision.weights = weights[0]
    return Circumstances(weights, seen.utility, decision.step_seconds, decision.budget)


def _recent_failure(seen: Observation, tactic: str, domain: str) -> Decision | None:
    """The same run would fail again, and spend the budget that all systems share."""
    attempt = tactic, domain, len(seen.situations[domain].new)
    for failed in seen.workspace.knowledge.history.in_state("failed", seen.system.spec.name):
        recent = (failed.started or 0) > time.time() - BUDGET_WINDOW_SECONDS
        if recent and attempt in ((failed.tactic, failed.domain, each.new) for each in failed.prospects):
            return failed
    return None


def _promise(opportunity: Opportunity) -> tuple[float, int]:
    return opportunity.option.expected(lambda gain: next(iter(gain.values())), 0, None), opportunity.prospect.new


def _waiting(seen: Observation, tactic: Tactic, domain: str, short: int) -> str:
    lack = f"{domain} lacks {short} examples before {tactic.name} is weighed"
    experience = experience_of(seen.workspace, seen.system, tactic)
    if seen.tried[domain] and not experience.ready:
        return f"{lack}: {experience.why_explore(stock_of(seen, domain), tactic.terms(seen.situations[domain]))}."
    return f"{lack}."


def _weighed(prospect: Prospect, decision: Decision) -> str:
    subject = f"{prospect.tactic} on {prospect.new:,} new examples of {prospect.domain}"
    if prospect.exploring:
        outlook = f"Exploring: {prospect.exploring}. For {subject}, its prior stands in for a prediction."
    else:
        metric, gain = next(iter(prospect.gain.items()))
        interval = f"{gain.low:+.1f} to {gain.high:+.1f}"
        outlook = f"For {subject}, the predicted gain is {gain.median:+.1f} {metric} ({interval})."
    if prospect.tactic not in decision.costs:
        return f"{outlook} But the budget of adaptations for these 24 hours is spent."
    costs = decision.costs
    return f"{outlook} Its expected cost is {costs[prospect.tactic]:.2f}, against {costs[NOP]:.2f} for waiting."
