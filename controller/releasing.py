"""Publishes releases to the replicas, and rolls them back."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from tunegate.controller.offerings import offering
from tunegate.controller.workspace import System, Workspace
from tunegate.core import TunegateError
from tunegate.core.access import OWNER
from tunegate.core.events import LogUnavailable
from tunegate.core.records import ROLLBACK, Release
from tunegate.core.snapshot import Heartbeat, artifacts_of, live_replicas, write_snapshot

_SWAP_SECONDS = 30

logger = logging.getLogger(__name__)
_writing_snapshot, _reading_access = threading.Lock(), threading.Lock()


def announce(workspace: Workspace, **changes: Any) -> int:
    """Writes the next snapshot, with every system's latest release. Returns its edition."""
    with _writing_snapshot:
        before, inventory = workspace.snapshot, workspace.knowledge.inventory
        offerings = {name: offering(each.spec, each.kind, inventory) for name, each in workspace.systems.items()}
        after = before.model_copy(update={**changes, "systems": offerings, "edition": before.edition + 1})
        write_snapshot(workspace.store, after, artifacts_of(before))
        workspace.snapshot = after
    with suppress(LogUnavailable):  # replicas also read the snapshot unasked
        workspace.log.append("control", [str(after.edition)])
    return after.edition


def await_replicas(workspace: Workspace, has_it: Callable[[Heartbeat], bool]) -> None:
    deadline = time.monotonic() + _SWAP_SECONDS
    while not all(map(has_it, live_replicas(workspace.store))):
        if time.monotonic() > deadline:
            logger.warning("A replica has not taken the latest change. 'tunegate status' says why.")
            return
        time.sleep(0.02)


def publish(workspace: Workspace, system: System) -> None:
    """Returns once every live replica serves the system's latest release."""
    announce(workspace)
    name = system.spec.name
    number = workspace.snapshot.systems[name].release.number
    await_replicas(workspace, lambda beat: beat.releases.get(name, number) >= number)


def publish_access(workspace: Workspace) -> None:
    """Returns once every live replica has the stored keys, tenants and glossaries."""
    with _reading_access:
        workspace.adopt_tenants()
        owner = {hash: key for hash, key in workspace.snapshot.keys.items() if key == OWNER}
        glossaries = [each.artifact for each in workspace.glossaries.values()]
        edition = announce(workspace, keys=workspace.knowledge.keys.by_hash() | owner, glossaries=glossaries)
    await_replicas(workspace, lambda beat: beat.edition >= edition)


def roll_back(workspace: Workspace, system: System, to: int | None) -> Release:
    """Publishes an earlier release again. Each rollback goes one further back."""
    inventory, name = workspace.knowledge.inventory, system.spec.name
    if system.spec.served_elsewhere:
        raise TunegateError(f"{name} is served elsewhere. Roll it back there, and report that as a retrain.", 409)
    with system.releasing:
        releases = {release.number: release for release in inventory.releases(system.spec)}
        number = releases[max(releases)].previous if to is None else to
        if number is None:
            raise TunegateError(f"{name} has no earlier release to roll back to.", 409)
        if number not in releases:
            raise TunegateError(f"{name} has no release {to}. It has: {', '.join(map(str, releases))}.", 404)
        draft = releases[number].model_copy(update={"reason": f"{ROLLBACK} {number}"})
        release = inventory.add_release(system.spec, draft)
    publish(workspace, system)
    system.note_arrival(0, urgent=True)  # the earlier versions may lack scores on today's test sets
    return release
