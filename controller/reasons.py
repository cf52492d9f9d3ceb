"""Says in plain words why the planner came to its decision."""

from tunegate.controller.records import Decision, Prospect
from tunegate.core import NOP


def weighed(decision: Decision) -> str:
    ahead = [f"{metric} {it.median:.1f}" for step in decision.course[:1] for metric, it in step.items()]
    waiting = [f"If nothing is done, this step is expected at {', '.join(ahead)}."] * bool(ahead)
    return " ".join([*waiting, *(_prospect(each, decision) for each in decision.prospects)])


def _prospect(prospect: Prospect, decision: Decision) -> str:
    subject = f"{prospect.tactic} on {prospect.new:,} examples of {prospect.domain}"
    if not prospect.new:
        subject = f"{prospect.tactic} on {prospect.domain} by {prospect.parent}"
    if decision.course:
        gains = ", ".join(f"{gain.median:+.1f} {metric}" for metric, gain in prospect.gain.items())
        chance = f"{prospect.promotion:.0%}"
        outlook = f"For {prospect.tactic}, the predicted gain is {gains}, and its chance at the gate {chance}."
    elif prospect.exploring:
        outlook = f"Exploring: {prospect.exploring}. For {subject}, its prior stands in for a prediction."
    else:
        metric, gain = next(iter(prospect.gain.items()))
        interval = f"{gain.low:+.1f} to {gain.high:+.1f}"
        outlook = f"For {subject}, the predicted gain is {gain.median:+.1f} {metric} ({interval})."
    if prospect.tactic not in decision.costs:
        return f"{outlook} But the budget of adaptations for these 24 hours is spent."
    costs = decision.costs
    return f"{outlook} Its expected cost is {costs[prospect.tactic]:.2f}, against {costs[NOP]:.2f} for waiting."
