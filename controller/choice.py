"""Comes to a decision."""

from collections.abc import Sequence

from tunegate.controller import reasons
from tunegate.controller.analysis import Circumstances, Opportunity
from tunegate.controller.guard import Guarded, SetAside
from tunegate.controller.jobs import pending
from tunegate.controller.mdp import Problem
from tunegate.controller.monitor import Observation
from tunegate.controller.planner import Plan, plan
from tunegate.controller.records import Decision, Prospect
from tunegate.controller.streams.present import Present
from tunegate.controller.weighing import Weighing, check_domain
from tunegate.controller.what_if import WhatIf
from tunegate.core import NOP

_AS_THINGS_ARE = WhatIf()


def choose(
    seen: Observation, decision: Decision, present: Present | None = None, what_if: WhatIf = _AS_THINGS_ARE
) -> None:
    """A stream has a `present`."""
    if present and present.lack:
        decision.why = present.lack
        return
    weighing, found, waiting = Weighing(seen, decision, present, what_if), [], []
    for tactic in seen.system.tactics.values():
        try:
            for domain in _domains(seen, tactic, decision):
                if reason := weighing.hindrance(tactic, domain):
                    waiting += [reason] * (not hasattr(tactic, "start"))
                elif opportunity := weighing.opportunity(tactic, domain, tactic.name in what_if.tactics):
                    found.append(opportunity)
        except SetAside:
            pass
    decision.prospects, solved = weigh(found, weighing.around, [metric.name for metric in seen.system.metrics])
    decision.tactic, decision.costs, decision.model = solved.tactic, solved.costs, solved.model
    decision.chances = solved.chances
    plain = (it.prospect for it in found if not hasattr(seen.system.tactics[it.prospect.tactic], "start"))
    decision.weighed = {each.domain: each.new for each in plain}
    chosen = next((each for each in decision.prospects if each.tactic == solved.tactic), None)
    decision.domain = chosen.domain if chosen else None
    aside = [f"The {part} is set aside: {fault}." for part, fault in seen.system.set_aside().items()]
    said = [reasons.weighed(decision)] if decision.prospects else []
    said += [] if decision.weighed or decision.tactic != NOP else waiting
    decision.why = " ".join([*said, *aside]) or "There is no feedback to learn from yet."


def weigh(
    found: Sequence[Opportunity], around: Circumstances, metrics: Sequence[str]
) -> tuple[list[Prospect], Plan]:
    """Storm weighs each tactic on the domain where it promises most. Other domains get the next pass."""
    tactics = dict.fromkeys(each.prospect.tactic for each in found)
    best = [max((each for each in found if each.prospect.tactic == name), key=_promise) for name in tactics]
    problem = Problem([each.option for each in best], around.utility, metrics, len(around.weights), around.budget)
    return [each.prospect for each in best], plan(problem)


def impose(seen: Observation, decision: Decision, present: Present | None = None) -> None:
    """Takes the decision's tactic without the planner. Its features are still measured, for the FID."""
    check_domain(seen, decision)
    tactic = seen.system.tactics[decision.tactic]
    domains, outside = _domains(seen, tactic, decision), getattr(tactic, "works_outside", False)
    possible = [
        it
        for it in domains
        if outside or (it in seen.tests and (hasattr(tactic, "start") or seen.situations[it].new))
    ]
    weighing = Weighing(seen, decision, present, _AS_THINGS_ARE) if possible else None
    traffic = seen.workspace.knowledge.traffic.counts(decision.system)
    for domain in sorted(possible, key=lambda it: -(traffic[it] if outside else len(seen.situations[it].new))):
        if weighing and (found := weighing.opportunity(tactic, domain, insist=True)):
            decision.domain, decision.prospects = domain, [found.prospect]
            decision.why = decision.why or f"{decision.tactic} was asked for, so the planner was skipped."
            return
    untested = [
        f"{domain} lacks {short} examples for a test set, and more to learn from"
        for domain, short in seen.missing_tests.items()
        if domain in domains
    ]
    nothing = (
        "it has nothing to start from"
        if hasattr(tactic, "start")
        else "there is nothing new to learn from beside the test sets"
    )
    reason = "; ".join(untested) or nothing
    decision.tactic, decision.why = NOP, f"{decision.tactic} cannot run: {reason}."


def _domains(seen: Observation, tactic: Guarded, decision: Decision) -> list[str]:
    """People can label a domain that has only traffic, and are not asked twice at once."""
    domains = [*seen.situations]
    if getattr(tactic, "works_outside", False):
        busy = {each.domain for each in pending(seen.workspace, seen.system) if each.tactic == tactic.name}
        domains = sorted(seen.workspace.knowledge.traffic.counts(decision.system).keys() - busy)
    return [each for each in domains if decision.domain in (None, each)]


def _promise(opportunity: Opportunity) -> tuple[float, int]:
    return opportunity.option.expected(lambda gain: next(iter(gain.values())), 0, None), opportunity.prospect.new
