"""What a caller may see. A tenant's key sees that tenant's systems and no others."""

from contextlib import suppress
from typing import Annotated

from fastapi import Depends, Request

from tunegate.controller.workspace import System, Workspace
from tunegate.core.access import Key, Scope, header_key, require_key
from tunegate.core.events import LogUnavailable

LARGEST_ID = 2**62


def _key(request: Request, scope: Scope) -> Key:
    return require_key(header_key(request.headers.get("authorization")), _workspace(request).snapshot.keys, scope)


def _workspace(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


def _admin(request: Request) -> Key:
    return _key(request, "admin")


def _teacher(request: Request) -> Key:
    return _key(request, "feedback")


Admin = Annotated[Key, Depends(_admin)]
Teacher = Annotated[Key, Depends(_teacher)]


def _named(request: Request, key: Admin, system: str | None = None) -> System:
    return _workspace(request).system(system, key.tenant)


def _taught(request: Request, key: Teacher, system: str | None = None) -> System:
    return _workspace(request).system(system, key.tenant, others=not key.tenant and "admin" in key.scopes)


def _chosen(request: Request, key: Admin, system: str | None = None) -> list[System]:
    return [_named(request, key, system)] if system else list(_workspace(request).visible(key.tenant).values())


def _catch_up(request: Request, _: Teacher) -> None:
    """So that a caller finds the feedback that it has just posted."""
    with suppress(LogUnavailable):
        request.app.state.intake.drain()


Named = Annotated[System, Depends(_named)]
Taught = Annotated[System, Depends(_taught)]
Chosen = Annotated[list[System], Depends(_chosen)]
"""The one that is named, or else all."""
CAUGHT_UP = [Depends(_catch_up)]
