"""The controller's `/admin` routes, which the gateway passes on and the CLI calls."""

from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Header, Path, Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from tunegate.controller.intake import Intake
from tunegate.controller.loop import preview
from tunegate.controller.records import Decision
from tunegate.controller.releasing import roll_back
from tunegate.controller.scheduler import Scheduler
from tunegate.controller.status import Reports
from tunegate.controller.workspace import Activity, System, Workspace
from tunegate.core import Spec
from tunegate.core.access import bearer_key, require_key
from tunegate.core.events import LogUnavailable
from tunegate.core.http import MOST_ADMIN_BYTES, answer_errors_as_json, read_body, validated
from tunegate.core.records import Domain, Release

_LARGEST_ID = 2**62


class Import(BaseModel):
    examples: list[tuple[Any, Any, Domain]] = Field(fail_fast=True)
    test: bool = False


def build_api(workspace: Workspace, intake: Intake, scheduler: Scheduler) -> FastAPI:
    history, reports = workspace.knowledge.history, Reports(workspace)

    def authorise(authorization: Annotated[str | None, Header()] = None) -> None:
        require_key(bearer_key(authorization), workspace.snapshot.key_hashes)

    def catch_up() -> None:
        """So that a caller finds the feedback that it has just posted."""
        with suppress(LogUnavailable):
            intake.drain()

    def named_system(system: str | None = None) -> System:
        return workspace.system(system)

    Named = Annotated[System, Depends(named_system)]
    router = APIRouter(prefix="/admin", dependencies=[Depends(authorise)])

    @router.get("/status", dependencies=[Depends(catch_up)])
    def status() -> dict[str, Any]:
        return reports.status()

    @router.get("/activity")
    def activity() -> dict[str, Activity]:
        return {name: doing for name, system in workspace.systems.items() if (doing := system.activity)}

    @router.get("/spec")
    def spec(system: Named) -> Spec:
        return system.spec

    @router.post("/import", dependencies=[Depends(catch_up)])
    async def import_examples(system: Named, request: Request) -> dict[str, Any]:
        given = await run_in_threadpool(validated, Import, await read_body(request, MOST_ADMIN_BYTES))
        imported, skipped = await run_in_threadpool(intake.store_import, system, given.examples, given.test)
        return {"imported": imported, "reasons": skipped}

    @router.get("/plan", dependencies=[Depends(catch_up)])
    def plan(system: Named) -> Decision:
        return preview(workspace, system)

    @router.post("/adapt", dependencies=[Depends(catch_up)])
    def adapt(system: Named, tactic: str | None = None, domain: Domain | None = None) -> Decision:
        return scheduler.request(system, tactic, domain)

    @router.post("/approve")
    def approve(
        id: Annotated[int | None, Query(ge=0, le=_LARGEST_ID)] = None, system: str | None = None
    ) -> Decision:
        return scheduler.approve(system and workspace.system(system).spec.name, id)

    @router.get("/decisions")
    def decisions(system: str | None = None, limit: Annotated[int, Query(ge=1, le=10_000)] = 20) -> dict[str, Any]:
        found = history.latest(system and workspace.system(system).spec.name, limit)
        bulky: Any = {"model": True, "prospects": {"__all__": {"features"}}}
        return {"decisions": [decision.model_dump(exclude=bulky) for decision in found]}

    @router.get("/decisions/{id}")
    def decision(id: Annotated[int, Path(ge=0, le=_LARGEST_ID)]) -> Decision:
        return history.get(id)

    @router.get("/versions")
    def versions(system: Named) -> dict[str, Any]:
        return reports.versions(system)

    @router.post("/rollback")
    def rollback(system: Named, to: int | None = None) -> Release:
        return roll_back(workspace, system, to)

    @router.post("/pause")
    def pause(paused: bool = True, system: str | None = None) -> dict[str, Any]:
        chosen = [workspace.system(system)] if system else list(workspace.systems.values())
        for each in chosen:
            workspace.knowledge.inventory.set_paused(each.spec.name, paused)
            each.note_arrival(0, urgent=not paused)
        return {"systems": [each.spec.name for each in chosen], "paused": paused}

    app = FastAPI(openapi_url=None)
    answer_errors_as_json(app)
    app.include_router(router)
    return app
