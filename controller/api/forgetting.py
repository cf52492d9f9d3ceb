"""Routes that forget examples, and hand out the jobs that wait for people."""

import base64
from typing import Annotated, Any

from fastapi import APIRouter, Path

from tunegate.controller.api.callers import CAUGHT_UP, LARGEST_ID, Chosen, Named
from tunegate.controller.forgetting import forget
from tunegate.controller.intake import Intake
from tunegate.controller.jobs import job_name, pending
from tunegate.controller.knowledge.purge import Selection
from tunegate.controller.workspace import Workspace
from tunegate.core import TunegateError
from tunegate.core.snapshot import version_folder


def routes(workspace: Workspace, intake: Intake) -> APIRouter:
    router = APIRouter()

    @router.post("/forget")
    def forget_examples(system: Named, chosen: Selection, preview: bool = False) -> dict[str, Any]:
        return forget(workspace, intake, system, chosen, preview)

    @router.get("/jobs", dependencies=CAUGHT_UP)
    def jobs(systems: Chosen) -> dict[str, Any]:
        found = (each for system in systems for each in pending(workspace, system))
        shown = {"id", "time", "system", "domain", "tactic"}
        return {"jobs": [each.model_dump(include=shown) | {"segments": len(each.awaited)} for each in found]}

    @router.get("/jobs/{id}")
    def job(systems: Chosen, id: Annotated[int, Path(ge=0, le=LARGEST_ID)]) -> dict[str, str]:
        decision = workspace.knowledge.history.get(id, [each.spec.name for each in systems])
        try:
            with version_folder(workspace.store, decision.system, job_name(id)) as folder:
                assert folder
                file = min(folder.iterdir())
                return {"name": file.name, "content": base64.b64encode(file.read_bytes()).decode()}
        except FileNotFoundError:
            raise TunegateError(
                f"Decision {id} has no job's file. One is kept while it is pending, for a week.", 404
            ) from None

    return router
