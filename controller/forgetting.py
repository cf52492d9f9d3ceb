"""Forgets examples: purges them at once, withdraws the versions that hold them, and queues their rebuilding."""

import time
from contextlib import suppress
from typing import Any
from urllib.parse import quote, unquote

from tunegate.controller.intake import Intake
from tunegate.controller.jobs import job_name, pending
from tunegate.controller.knowledge.lineage import holding, without
from tunegate.controller.knowledge.purge import Found, Selection
from tunegate.controller.records import Decision
from tunegate.controller.releasing import publish
from tunegate.controller.routers import refresh_router
from tunegate.controller.workspace import System, Workspace
from tunegate.core import TunegateError
from tunegate.core.access import tenant_of
from tunegate.core.downloads import remove_downloads
from tunegate.core.events import TRAFFIC_FLUSH_SECONDS, LogUnavailable

UNLEARN = "unlearn"
_EXAMPLES_SHOWN = 5
_UNFINISHED = "forgetting"


def forget(
    workspace: Workspace, intake: Intake, system: System, chosen: Selection, preview: bool
) -> dict[str, Any]:
    name, knowledge = system.spec.name, workspace.knowledge
    if UNLEARN not in system.tactics:
        raise TunegateError(f"A {system.spec.kind} system cannot unlearn. See 'tunegate import --undo'.", 409)
    if preview:
        intake.drain()
        found = knowledge.purge.find(name, chosen)
        return _report(found, _holders(workspace, name, found), []) | {"sample": found.examples[:_EXAMPLES_SHOWN]}
    time.sleep(1.2 * TRAFFIC_FLUSH_SECONDS)  # for what the replicas still hold
    intake.drain()  # if the log cannot be reached it may hold them too, and nothing is done
    with system.interrupted():
        found = knowledge.purge.find(name, chosen)
        withdrawn = _holders(workspace, name, found)
        workspace.store.write_bytes(_unfinished(name), b"")
        with system.releasing, knowledge.transaction():
            knowledge.purge.remove(name, chosen, found)
            rebuilding = _withdraw(workspace, system, withdrawn)
        intake.share()
        publish(workspace, system)
        remove_traces(workspace, system)
    system.note_arrival(0, urgent=True)
    return _report(found, withdrawn, rebuilding)


def _report(found: Found, withdrawn: dict[str, set[str]], rebuilding: list[Decision]) -> dict[str, Any]:
    names = sorted(set().union(*withdrawn.values()), key=lambda name: (len(name), name))
    return {"forgotten": len(found.ids), "withdrawn": names, "rebuilding": [each.id for each in rebuilding]}


def _holders(workspace: Workspace, name: str, found: Found) -> dict[str, set[str]]:
    """By base model: the versions of one that served earlier return if it does."""
    spec, inventory = workspace.systems[name].spec, workspace.knowledge.inventory
    by_base = {base: inventory.versions(spec.model_copy(update={"base": base})) for base in found.traces}
    return {
        base: holding(versions, found.traces[base]) - {it.name for it in versions if it.withdrawn}
        for base, versions in by_base.items()
    }


def _withdraw(workspace: Workspace, system: System, withdrawn: dict[str, set[str]]) -> list[Decision]:
    knowledge, inventory, before = workspace.knowledge, workspace.knowledge.inventory, None
    for base, names in ((base, names) for base, names in withdrawn.items() if names):
        spec = system.spec.model_copy(update={"base": base})
        releases, versions = inventory.releases(spec), inventory.versions(spec)
        inventory.withdraw(spec, names, clean := without(releases, names))
        kept = {it.domain: it.decision for it in versions if not (it.withdrawn or it.name in names)}
        knowledge.purge.make_new(spec, [it.decision for it in versions if it.decision > kept.get(it.domain, -1)])
        if clean[-1] != releases[-1]:
            before = releases[-1] if base == system.spec.base else before
            reason = f"{', '.join(sorted(names & releases[-1].versions()))} withdrawn"
            inventory.add_release(spec, clean[-1].model_copy(update={"reason": reason}))
    by_name = {it.name: it for it in inventory.versions(system.spec)}

    def lost_its_training(domain: str) -> bool:
        name = before.version_for(domain) if before else ""
        while (version := by_name.get(name)) and version.withdrawn:
            if version.newest and version.domain == domain:
                return True
            name = version.parent
        return False

    why = "Pairs that its version had learned were forgotten, so the planner and the gate were skipped."
    rebuilding = [
        Decision(
            system=system.spec.name, trigger="forgetting", state="queued", tactic=UNLEARN, domain=domain, why=why
        )
        for domain in sorted(knowledge.examples.counts(system.spec.name))
        if lost_its_training(domain)
    ]
    for decision in rebuilding:
        knowledge.history.save(decision)
    return rebuilding


def _unfinished(name: str) -> str:
    return f"{_UNFINISHED}/{quote(name, safe='')}"


def finish_forgetting(workspace: Workspace) -> None:
    """For one that a stop or a crash cut short."""
    for name in map(unquote, workspace.store.names(_UNFINISHED)):
        if system := workspace.systems.get(name):
            remove_traces(workspace, system)


def remove_traces(workspace: Workspace, system: System) -> None:
    name, knowledge = system.spec.name, workspace.knowledge
    system.features.clear()
    system.rehearsals.clear()
    # A run that was stopped has left its files under the next version's name.
    for version in (*knowledge.inventory.withdrawn(name), knowledge.inventory.next_version(name)):
        workspace.store.remove_version(name, version)
        knowledge.scores.discard_everywhere(name, version)
    for job in pending(workspace, system):
        workspace.store.remove_version(name, job_name(job.id))
        knowledge.history.save(job.model_copy(update={"state": "lapsed"}))
    remove_downloads(workspace.store, tenant_of(name))
    refresh_router(workspace, system)
    if hasattr(system.monitor, "forget"):
        system.monitor.forget()
    knowledge.scrub()
    with suppress(LogUnavailable):
        workspace.log.scrub()
    workspace.store.remove(_unfinished(name))
