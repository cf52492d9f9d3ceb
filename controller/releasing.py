"""Publishes releases to the replicas, and rolls them back."""

import logging
import threading
import time
from contextlib import suppress

from tunegate.controller.workspace import System, Workspace
from tunegate.core import TunegateError
from tunegate.core.events import LogUnavailable
from tunegate.core.records import Event, Release
from tunegate.core.snapshot import SNAPSHOT, Offering, live_replicas

_SWAP_SECONDS = 30

logger = logging.getLogger(__name__)
_writing_snapshot = threading.Lock()


def publish(workspace: Workspace, system: System) -> None:
    """Returns once every live replica serves the system's latest release."""
    name, inventory = system.spec.name, workspace.knowledge.inventory
    with _writing_snapshot:
        offerings = {
            each.spec.name: Offering(spec=each.spec, release=inventory.release(each.spec))
            for each in workspace.systems.values()
        }
        workspace.store.write(SNAPSHOT, workspace.snapshot.model_copy(update={"systems": offerings}))
    with suppress(LogUnavailable):  # replicas also read the snapshot unasked
        workspace.log.append("control", [Event(system=name).model_dump_json()])
    number, deadline = offerings[name].release.number, time.monotonic() + _SWAP_SECONDS
    while any(beat.releases.get(name, number) < number for beat in live_replicas(workspace.store)):
        if time.monotonic() > deadline:
            logger.warning("%s: a replica has not taken release %s. 'tunegate status' says why.", name, number)
            return
        time.sleep(0.05)


def roll_back(workspace: Workspace, system: System, to: int | None) -> Release:
    """Publishes an earlier release again. Each rollback goes one further back."""
    inventory, name = workspace.knowledge.inventory, system.spec.name
    with system.releasing:
        releases = {release.number: release for release in inventory.releases(system.spec)}
        number = releases[max(releases)].previous if to is None else to
        if number is None:
            raise TunegateError(f"{name} has no earlier release to roll back to.", 409)
        if number not in releases:
            raise TunegateError(f"{name} has no release {to}. It has: {', '.join(map(str, releases))}.", 404)
        draft = releases[number].model_copy(update={"reason": f"rollback to release {number}"})
        release = inventory.add_release(system.spec, draft)
    publish(workspace, system)
    system.note_arrival(0, urgent=True)  # the earlier versions may lack scores on today's test sets
    return release
