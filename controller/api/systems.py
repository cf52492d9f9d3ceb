"""Routes that add, change and remove systems, and take reports of those that are served elsewhere."""

import tempfile
import threading
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Json

from tunegate.controller.api.callers import CAUGHT_UP, Admin, Named
from tunegate.controller.intake import Intake
from tunegate.controller.records import Decision
from tunegate.controller.releasing import publish_access
from tunegate.controller.roster import Roster
from tunegate.controller.streams.reports import report
from tunegate.controller.workspace import Workspace
from tunegate.core import Spec, TunegateError
from tunegate.core.http import MOST_ADMIN_BYTES, read_body, validated


class Addition(BaseModel):
    name: str
    settings: Json[dict[str, Any]]
    file: str = ""
    """The name of the table that is the request's body."""


def routes(workspace: Workspace, intake: Intake) -> APIRouter:
    router, changing = APIRouter(), threading.Lock()
    roster = Roster(workspace.knowledge, workspace.registry, workspace.settings)

    def only_the_owner(key: Admin) -> None:
        if key.tenant:
            raise TunegateError("A tenant's key cannot add, change or remove systems.", 403)

    def serve(spec: Spec) -> Spec:
        workspace.adopt(spec).note_arrival(0, urgent=True)
        intake.publish_memories()
        publish_access(workspace)
        return spec

    def add_from(given: Addition, body: bytes) -> Spec:
        with changing, tempfile.TemporaryDirectory(dir=workspace.settings.home) as folder:
            table = Path(folder, Path(given.file.replace("\0", "")).name[-200:].lstrip(".") or "table")
            table.write_bytes(body)
            try:
                return serve(
                    roster.add(given.name, given.settings, table if given.file else None, workspace.systems)
                )
            except TunegateError as error:
                raise TunegateError(str(error).replace(str(table), given.file), error.status) from None

    @router.post("/systems")
    async def add(key: Admin, request: Request) -> Spec:
        only_the_owner(key)
        given = validated(Addition, dict(request.query_params))
        return await run_in_threadpool(add_from, given, await read_body(request, MOST_ADMIN_BYTES))

    @router.post("/systems/set")
    def change(key: Admin, system: Named, changes: dict[str, Any]) -> Spec:
        only_the_owner(key)
        with changing, system.passing:
            return serve(roster.change(system.spec.name, changes))

    @router.post("/systems/remove")
    def remove(key: Admin, system: Named) -> dict[str, str]:
        only_the_owner(key)
        with changing, system.passing:
            roster.remove(system.spec.name)
            workspace.systems = {name: each for name, each in workspace.systems.items() if each is not system}
            publish_access(workspace)
        return {"removed": system.spec.name}

    @router.post("/report", dependencies=CAUGHT_UP)
    def reported(system: Named, tactic: str) -> Decision:
        return report(workspace, system, tactic)

    return router
