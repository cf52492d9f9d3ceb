"""One pass of the loop: monitor, analyze, plan, execute, gate."""

import logging
import time
from collections.abc import Mapping

from tunegate.controller import gate
from tunegate.controller.adaptation import carry_out
from tunegate.controller.choice import choose, impose
from tunegate.controller.guard import Interrupted
from tunegate.controller.monitor import Observation
from tunegate.controller.records import Decision, State
from tunegate.controller.releasing import publish
from tunegate.controller.routers import refresh_router
from tunegate.controller.streams.present import Present
from tunegate.controller.what_if import WhatIf
from tunegate.controller.workspace import System, Workspace
from tunegate.core import NOP, TunegateError
from tunegate.core.errors import describe
from tunegate.core.snapshot import read_snapshot

logger = logging.getLogger(__name__)


def preview(workspace: Workspace, system: System, assumed: Mapping[str, float] | None = None) -> Decision:
    """The decision that a pass would take now. It is neither stored nor carried out."""
    decision = Decision(system=system.spec.name, trigger="request")
    what_if = WhatIf.of(assumed or {}, system.spec, system.tactics, [each.name for each in system.metrics])
    while not system.passing.acquire(timeout=0.2):
        if system.hangs:
            raise TunegateError(f"{system.spec.name} is set aside: {system.error}.", 503)
        for running in workspace.knowledge.history.in_state("running", system.spec.name):
            decision.why = f"{running.tactic} on {running.domain} is still running (decision {running.id})."
            return decision
    try:
        seen = Observation(workspace, system)
        choose(seen, decision, Present(seen) if system.stream else None, what_if)
    finally:
        system.activity = None
        system.passing.release()
    return decision


def run_pass(workspace: Workspace, system: System, decision: Decision) -> None:
    """A decision that already names a tactic skips the planner. A failure leaves the release as it was."""
    history = workspace.knowledge.history
    system.await_turn()
    with system.passing:
        try:
            _pass(workspace, system, decision)
            system.error = None
        except Interrupted:
            decision.state = _cut_short(decision) if decision.id else "planned"
        except Exception as error:  # whatever a plugin does, the loop goes on
            decision.state = "failed"
            system.error = decision.error = describe(error)
            logger.error("%s: %s", decision.system, decision.error, exc_info=not isinstance(error, TunegateError))
        finally:
            system.activity = None
        if decision.state != "planned":
            history.save(decision)


def _pass(workspace: Workspace, system: System, decision: Decision) -> None:
    history, asked = workspace.knowledge.history, decision.trigger == "request" or decision.tactic != NOP
    published = read_snapshot(workspace.store).systems[decision.system].release
    if published != workspace.knowledge.inventory.release(system.spec):
        publish(workspace, system)  # an earlier attempt failed
    seen = Observation(workspace, system)
    # On a stream, going back to an earlier version is a tactic, with its cost.
    if not (present := Present(seen) if system.stream else None):
        seen = Observation(workspace, system) if _withdrew_what_proved_worse(seen) else seen
        refresh_router(workspace, system)
    if not asked and workspace.knowledge.inventory.paused(decision.system):
        return
    if imposed := decision.tactic != NOP:
        impose(seen, decision, present)
    else:
        choose(seen, decision, present)
    if not (asked or decision.prospects or decision.trigger == "feedback"):
        return  # a look that found nothing to weigh is not worth a line of history
    for earlier in history.in_state("awaiting", decision.system):
        if not asked and _proposal(earlier) == _proposal(decision):
            return  # the proposal stands, and keeps the id that its approver knows
        history.save(earlier.model_copy(update={"state": "superseded"}))
    if decision.tactic == NOP:
        decision.state = "declined"
        history.pass_over(decision.system, decision.weighed if decision.budget else {})
    elif not imposed and system.mode != "automatic":
        decision.state = "awaiting" if system.mode == "approve" else "advised"
    else:
        decision.state, decision.started = "running", time.time()
        decision.light = any(
            getattr(system.tactics[decision.tactic], it, 0) for it in ("leaves_data_new", "works_outside")
        )
    id = history.save(decision)
    logger.info(
        "%s: decision %s is %s (%s). %s", decision.system, id, decision.tactic, decision.state, decision.why
    )
    if decision.state == "running":
        carry_out(seen, decision, id)


def _proposal(decision: Decision) -> list[object]:
    return [decision.tactic, *((each.domain, each.parent, each.new) for each in decision.prospects)]


def _withdrew_what_proved_worse(seen: Observation) -> bool:
    inventory, spec = seen.workspace.knowledge.inventory, seen.system.spec
    current = inventory.release(spec)
    reviewed = gate.review(seen, current)
    with seen.system.releasing:
        if reviewed == current or inventory.release(spec) != current:
            return False
        reason = f"test generation {seen.generation} showed a served version to be worse than the base model"
        inventory.add_release(spec, reviewed.model_copy(update={"reason": reason}))
    logger.warning("%s: %s.", spec.name, reason)
    publish(seen.workspace, seen.system)
    return True


def _cut_short(decision: Decision) -> State:
    """What was forgotten must still be rebuilt."""
    return "queued" if decision.trigger == "forgetting" else "interrupted"


def close_interrupted(workspace: Workspace) -> None:
    """Settles the decisions that a stop or a crash left open. Data whose run had no outcome is still new."""
    history = workspace.knowledge.history
    for decision in history.in_state("running"):
        if outcome := decision.outcome:
            decision.state = "promoted" if decision.promoted or outcome.became_default else "rejected"
        else:
            decision.state = _cut_short(decision)
        history.save(decision)
