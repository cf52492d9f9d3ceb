"""One pass of the loop: monitor, analyze, plan, execute, gate."""

import logging
import time
from collections.abc import Mapping

from tunegate.controller import gate
from tunegate.controller.choice import choose, impose
from tunegate.controller.execution import execute
from tunegate.controller.features import sample_of
from tunegate.controller.monitor import Observation
from tunegate.controller.records import Decision, Outcome, Prospect, Verdict, Version
from tunegate.controller.releasing import publish
from tunegate.controller.streams.present import Present
from tunegate.controller.streams.roots import first_unseen_step
from tunegate.controller.what_if import WhatIf
from tunegate.controller.workspace import Activity, System, Workspace
from tunegate.core import NOP, Impact, TunegateError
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
    with system.passing:
        try:
            _pass(workspace, system, decision)
            system.error = None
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
        _withdraw_what_proved_worse(seen)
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
    id = history.save(decision)
    logger.info(
        "%s: decision %s is %s (%s). %s", decision.system, id, decision.tactic, decision.state, decision.why
    )
    if decision.state == "running":
        _adapt(seen, decision, id, next(each for each in decision.prospects if each.tactic == decision.tactic))


def _proposal(decision: Decision) -> list[object]:
    return [decision.tactic, *((each.domain, each.parent, each.new) for each in decision.prospects)]


def _withdraw_what_proved_worse(seen: Observation) -> None:
    inventory, spec = seen.workspace.knowledge.inventory, seen.system.spec
    current = inventory.release(spec)
    reviewed = gate.review(seen, current)
    with seen.system.releasing:
        if reviewed == current or inventory.release(spec) != current:
            return
        reason = f"test generation {seen.generation} showed a served version to be worse than the base model"
        inventory.add_release(spec, reviewed.model_copy(update={"reason": reason}))
    logger.warning("%s: %s.", spec.name, reason)
    publish(seen.workspace, seen.system)


def _adapt(seen: Observation, decision: Decision, id: int, prospect: Prospect) -> None:
    workspace, system, spec = seen.workspace, seen.system, seen.system.spec
    knowledge, situation = workspace.knowledge, seen.situations[prospect.domain]
    version = knowledge.inventory.next_version(spec.name)
    knowledge.scores.discard(spec, version)
    started = time.monotonic()
    tactic = system.tactics[prospect.tactic]
    try:
        recipe = execute(workspace, system, tactic.part, situation, prospect.parent, version, id)
        seconds = time.monotonic() - started
        # A recipe that cannot be stored is the tactic's fault too.
        Version(name=version, parent="", domain="", tactic="", decision=id, recipe=recipe).model_dump_json()
        for domain in seen.tests:
            seen.scored(version, domain)
    except Exception as error:
        if system.stream:  # its data is never the same again, so the same run cannot be told
            tactic.set_aside(error)
        raise
    tactic.take_back()
    first_step = first_unseen_step(seen.timeline, seen.tests[prospect.domain]) if seen.timeline else None

    system.activity = Activity(doing=f"testing {version} at the gate")
    with system.releasing:
        current = knowledge.inventory.release(spec)
        verdicts, release = gate.admit(seen, version, current)
        harmful = not system.stream and _data_did_harm(seen, prospect, verdicts[prospect.domain])
        if current.version_for(prospect.domain) != prospect.parent:
            veto = {"objection": "the version that it continues was rolled back while it was being made"}
            verdicts, release = {domain: each.model_copy(update=veto) for domain, each in verdicts.items()}, current
        changed = release != current
        lineage = {"decision": id, "tactic": prospect.tactic, "parent": prospect.parent, "recipe": recipe}
        impacts = [
            Impact(
                **lineage,
                trained_domain=prospect.domain,
                domain=domain,
                features=prospect.features[domain],
                gains=verdict.model_copy(update={"before": seen.scored(prospect.parent, domain).scores}).gains(),
                margin=verdict.margin,
                promoted=verdict.better,
                seconds=seconds,
            )
            for domain, verdict in verdicts.items()
        ]
        with knowledge.transaction():
            knowledge.inventory.add_version(
                spec, Version(**lineage, name=version, domain=prospect.domain, first_step=first_step)
            )
            knowledge.examples.mark_tried(spec, situation.new, id, harmful)
            knowledge.history.add_impacts(spec, impacts)
            knowledge.history.take_up(spec.name, prospect.domain)
            if changed:
                link = {"previous": current.number, "reason": f"decision {id} promoted {version}"}
                release = knowledge.inventory.add_release(spec, release.model_copy(update=link))
            decision.promoted = [domain for domain, verdict in verdicts.items() if verdict.better]
            decision.outcome = Outcome(
                version=version,
                seconds=seconds,
                recipe=recipe,
                verdicts=verdicts,
                became_default=release.default == version,
                release=release.number,
            )
            knowledge.history.save(decision)
    if changed:
        publish(workspace, system)
    # Only now, so that whoever waits for the decision finds the replicas swapped.
    decision.state = "promoted" if changed else "rejected"
    logger.info("%s: the gate %s %s. %s", spec.name, decision.state, version, ", ".join(decision.promoted))


def _data_did_harm(seen: Observation, prospect: Prospect, verdict: Verdict) -> bool:
    """Such data is not replayed. Where the test set says nothing, the data is checked against the parent."""
    if not verdict.objection:
        return verdict.worse
    sample = sample_of(seen.situations[prospect.domain].new)
    return bool(seen.system.monitor.objection(seen.scorer.score(prospect.parent, sample).outputs, sample))


def close_interrupted(workspace: Workspace) -> None:
    """Settles the decisions that a stop or a crash left open. Data whose run had no outcome is still new."""
    history = workspace.knowledge.history
    for decision in history.in_state("running"):
        if outcome := decision.outcome:
            decision.state = "promoted" if decision.promoted or outcome.became_default else "rejected"
        else:
            decision.state = "interrupted"
        history.save(decision)
