"""The controller's process: its background work and its loopback API."""

import logging
import socket
import threading
import time
from collections.abc import Callable

import uvicorn

from tunegate.controller.api import build_api
from tunegate.controller.drift import DriftWatch
from tunegate.controller.forgetting import finish_forgetting
from tunegate.controller.intake import Intake
from tunegate.controller.loop import close_interrupted
from tunegate.controller.releasing import publish_access
from tunegate.controller.scheduler import Scheduler
from tunegate.controller.workspace import Workspace
from tunegate.core import Settings
from tunegate.core.errors import describe
from tunegate.core.snapshot import CONTROLLER_ADDRESS, Address

_POLL_SECONDS = 0.25
_DRIFT_SECONDS = 3
_DRIFT_REST = 20  # times its own processor time, so that watching drift stays cheap under any load
_LONGEST_REST_SECONDS = 60

logger = logging.getLogger(__name__)


def run_controller(settings: Settings) -> None:
    """Never returns. Every change that it makes is atomic, so it may be killed at any moment."""
    workspace = Workspace(settings)
    close_interrupted(workspace)
    intake, scheduler, drift = Intake(workspace), Scheduler(workspace), DriftWatch(workspace)
    # The last controller may have been killed between storing a change and publishing it.
    publish_access(workspace)
    intake.publish_memories()
    finish_forgetting(workspace)

    def watch_drift() -> None:
        started = time.thread_time()
        try:
            drift.refresh()
        finally:
            time.sleep(min(_LONGEST_REST_SECONDS, _DRIFT_SECONDS + _DRIFT_REST * (time.thread_time() - started)))

    for work in (intake.drain, scheduler.run_what_is_due, watch_drift):
        threading.Thread(target=_repeat, args=(work,), daemon=True).start()
    listener = socket.create_server(("127.0.0.1", 0))
    workspace.store.write(CONTROLLER_ADDRESS, Address(url=f"http://127.0.0.1:{listener.getsockname()[1]}"))
    config = uvicorn.Config(build_api(workspace, intake, scheduler), log_level="warning", access_log=False)
    uvicorn.Server(config).run([listener])


def _repeat(work: Callable[[], None]) -> None:
    complaint = None
    while True:
        try:
            work()
            complaint = None
        except Exception as error:  # Redis or the disk may come back
            if complaint != describe(error):
                logger.error("%s", complaint := describe(error))
        time.sleep(_POLL_SECONDS)
