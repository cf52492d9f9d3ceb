"""Carries out a decision: runs its tactic, puts the result to the gate, and records what came of it."""

import logging
import time

from tunegate.controller import gate
from tunegate.controller.execution import execute
from tunegate.controller.features import sample_of
from tunegate.controller.guard import Guarded
from tunegate.controller.jobs import job_name
from tunegate.controller.monitor import Census, Observation
from tunegate.controller.records import Decision, Outcome, Prospect, Verdict
from tunegate.controller.releasing import publish
from tunegate.controller.routers import refresh_router
from tunegate.controller.starts import survey_of
from tunegate.controller.streams.roots import first_unseen_step
from tunegate.controller.workspace import Activity
from tunegate.core import Impact, Start, Version
from tunegate.core.memory import input_key
from tunegate.core.records import Release

logger = logging.getLogger(__name__)


def carry_out(seen: Observation, decision: Decision, id: int) -> None:
    prospect = next(each for each in decision.prospects if each.tactic == decision.tactic)
    tactic, start = seen.system.tactics[prospect.tactic], seen.starts[prospect.tactic, prospect.domain]
    if getattr(tactic, "works_outside", False):
        execute(seen.workspace, seen.system, tactic.part, start, job_name(id), id)
        decision.state, decision.awaited = "pending", [input_key(it.input).hex() for it in start.situation.new]
        return
    if getattr(tactic, "needs_all_data", False) and seen.tried[prospect.domain] > len(
        seen.situation(prospect.domain).old
    ):
        everything = Census(seen.workspace, seen.system, everything=True)
        start = tactic.start(survey_of(seen, prospect.domain, True, everything)) or start
    version, seconds = _made(seen, tactic, start, id)

    seen.system.activity = Activity(doing=f"testing {version.name} at the gate")
    changed = _gate_and_record(seen, decision, prospect, start, version, seconds)
    if changed:
        try:
            refresh_router(seen.workspace, seen.system)
        finally:
            publish(seen.workspace, seen.system)
    # Only now, so that whoever waits for the decision finds the replicas swapped.
    decision.state = "promoted" if changed else "rejected"
    logger.info(
        "%s: the gate %s %s. %s", decision.system, decision.state, version.name, ", ".join(decision.promoted)
    )


def _made(seen: Observation, tactic: Guarded, start: Start, id: int) -> tuple[Version, float]:
    system, knowledge, domain = seen.system, seen.workspace.knowledge, start.situation.domain
    name, began = knowledge.inventory.next_version(system.spec.name), time.monotonic()
    knowledge.scores.discard(system.spec, name)
    if not system.stream:
        knowledge.examples.mark_shown(system.spec, [*start.situation.new, *start.situation.old], id)
    try:
        recipe = execute(seen.workspace, system, tactic.part, start, name, id)
        seconds = time.monotonic() - began
        version = Version(
            name=name,
            parent=start.parent,
            domain=domain,
            tactic=tactic.name,
            decision=id,
            recipe=recipe,
            note=start.note,
            draws_on=[*start.draws_on],
            newest=None if _leaves_data_new(tactic) else max((it.id for it in start.situation.new), default=None),
            first_step=first_unseen_step(seen.timeline, seen.tests[domain]) if seen.timeline else None,
        )
        version.model_dump_json()  # a recipe that cannot be stored is the tactic's fault too
        for tested in seen.tests:
            seen.scored(name, tested)
    except Exception as error:
        if system.stream:  # its data is never the same again, so the same run cannot be told
            tactic.set_aside(error)
        raise
    tactic.take_back()
    return version, seconds


def _gate_and_record(
    seen: Observation, decision: Decision, prospect: Prospect, start: Start, version: Version, seconds: float
) -> bool:
    """Whether the release changed."""
    system, knowledge, spec, domain = seen.system, seen.workspace.knowledge, seen.system.spec, version.domain
    tactic, new = system.tactics[version.tactic], start.situation.new
    with system.releasing:
        current = knowledge.inventory.release(spec)
        verdicts, release = _judged(seen, decision, start, version.name, current)
        with_lineage = {"decision": version.decision, "parent": start.parent, "trained_domain": domain}
        impacts = [
            Impact(
                **with_lineage,
                tactic=getattr(tactic, "learns_like", tactic.name),
                recipe=version.recipe,
                domain=tested,
                features=prospect.features[tested],
                gains=verdict.model_copy(update={"before": seen.scored(start.parent, tested).scores}).gains(),
                margin=verdict.margin,
                promoted=verdict.better,
                seconds=seconds,
            )
            for tested, verdict in verdicts.items()
        ]
        is_to_blame = not (system.stream or _leaves_data_new(tactic) or any(it.tried for it in new))
        harmful = is_to_blame and _data_did_harm(seen, start, verdicts[domain])
        with knowledge.transaction():
            knowledge.inventory.add_version(spec, version)
            if not _leaves_data_new(tactic):
                knowledge.examples.mark_tried(spec, [it for it in new if not it.tried], version.decision, harmful)
                knowledge.history.take_up(spec.name, domain)
            knowledge.history.add_impacts(spec, impacts)
            if changed := release != current:
                link = {"previous": current.number, "reason": f"decision {decision.id} promoted {version.name}"}
                release = knowledge.inventory.add_release(spec, release.model_copy(update=link))
            decision.promoted = [it for it in verdicts if release.version_for(it) == version.name]
            decision.outcome = Outcome(
                version=version.name,
                seconds=seconds,
                recipe=version.recipe,
                verdicts=verdicts,
                became_default=release.default == version.name,
                release=release.number,
            )
            knowledge.history.save(decision)
    return changed


def _judged(
    seen: Observation, decision: Decision, start: Start, version: str, current: Release
) -> tuple[dict[str, Verdict], Release]:
    verdicts, release = gate.admit(seen, version, current, start.among)
    own = verdicts[domain := start.situation.domain]
    if current.version_for(domain) != start.situation.versions.serving:
        veto = {"objection": "the version that it continues was rolled back while it was being made"}
        return {tested: each.model_copy(update=veto) for tested, each in verdicts.items()}, current
    if decision.trigger == "forgetting" and not (own.worse or own.objection):
        # It takes the place of one that had passed the gate, and need not pass it again.
        release = release.model_copy(update={"domains": release.domains | {domain: version}})
    return verdicts, release


def _leaves_data_new(tactic: Guarded) -> bool:
    return bool(getattr(tactic, "leaves_data_new", False))


def _data_did_harm(seen: Observation, start: Start, verdict: Verdict) -> bool:
    """Such data is not replayed. Where the test set says nothing, the data is checked against the parent."""
    if not verdict.objection:
        return verdict.worse
    sample = sample_of(start.situation.new)
    return bool(seen.system.monitor.objection(seen.scorer.outputs(start.parent, sample), sample))
