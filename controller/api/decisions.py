"""Routes that look at the loop and steer it."""

from typing import Annotated, Any

from fastapi import APIRouter, Path, Query

from tunegate.controller.api.callers import CAUGHT_UP, LARGEST_ID, Admin, Chosen, Named
from tunegate.controller.loop import preview
from tunegate.controller.records import Decision
from tunegate.controller.releasing import roll_back
from tunegate.controller.scheduler import Scheduler
from tunegate.controller.status import Reports
from tunegate.controller.workspace import Activity, System, Workspace
from tunegate.core.records import Domain, Release


def routes(workspace: Workspace, scheduler: Scheduler) -> APIRouter:
    router, history, reports = APIRouter(), workspace.knowledge.history, Reports(workspace)

    def names(systems: list[System], key: Admin, system: str | None) -> list[str] | None:
        """None for all, which includes systems that are no longer served."""
        return [each.spec.name for each in systems] if system or key.tenant else None

    @router.get("/status", dependencies=CAUGHT_UP)
    def status(key: Admin) -> dict[str, Any]:
        return reports.status(key.tenant)

    @router.get("/activity")
    def activity(systems: Chosen) -> dict[str, Activity]:
        return {system.spec.name: doing for system in systems if (doing := system.activity)}

    @router.get("/plan", dependencies=CAUGHT_UP)
    def plan(system: Named) -> Decision:
        return preview(workspace, system)

    @router.post("/plan", dependencies=CAUGHT_UP)
    def plan_what_if(system: Named, assumed: dict[str, float]) -> Decision:
        return preview(workspace, system, assumed)

    @router.post("/adapt", dependencies=CAUGHT_UP)
    def adapt(system: Named, tactic: str | None = None, domain: Domain | None = None) -> Decision:
        return scheduler.request(system, tactic, domain)

    @router.post("/approve")
    def approve(systems: Chosen, id: Annotated[int | None, Query(ge=0, le=LARGEST_ID)] = None) -> Decision:
        return scheduler.approve([each.spec.name for each in systems], id)

    @router.get("/decisions")
    def decisions(
        systems: Chosen, key: Admin, system: str | None = None, limit: Annotated[int, Query(ge=1, le=10_000)] = 20
    ) -> dict[str, Any]:
        found = history.latest(names(systems, key, system), limit)
        bulky: Any = {"model": True, "awaited": True, "prospects": {"__all__": {"features"}}}
        return {"decisions": [decision.model_dump(exclude=bulky) for decision in found]}

    @router.get("/decisions/{id}")
    def decision(systems: Chosen, key: Admin, id: Annotated[int, Path(ge=0, le=LARGEST_ID)]) -> Decision:
        return history.get(id, names(systems, key, None))

    @router.get("/versions")
    def versions(system: Named) -> dict[str, Any]:
        return reports.versions(system)

    @router.post("/rollback")
    def rollback(system: Named, to: int | None = None) -> Release:
        return roll_back(workspace, system, to)

    @router.post("/pause")
    def pause(systems: Chosen, paused: bool = True) -> dict[str, Any]:
        for each in systems:
            workspace.knowledge.inventory.set_paused(each.spec.name, paused)
            each.note_arrival(0, urgent=not paused)
        return {"systems": [each.spec.name for each in systems], "paused": paused}

    return router
