"""Routes that make, list and revoke keys."""

import secrets
from typing import Any

from fastapi import APIRouter
from pydantic import Field

from tunegate.controller.api.callers import Admin
from tunegate.controller.releasing import publish_access
from tunegate.controller.workspace import Workspace
from tunegate.core import TunegateError
from tunegate.core.access import Grant, Key, hash_key, new_secret
from tunegate.core.glossaries import find_glossary


class NewKey(Grant, frozen=True):
    secret: str | None = Field(None, pattern=r"^[!-~]+$", min_length=8, max_length=500)
    """An existing key to adopt."""


def routes(workspace: Workspace) -> APIRouter:
    router, stored = APIRouter(), workspace.knowledge.keys

    def visible(caller: Key) -> list[Key]:
        return [key for key in stored.by_hash().values() if caller.tenant in (None, key.tenant)]

    @router.get("/keys")
    def keys(caller: Admin) -> dict[str, Any]:
        return {"keys": visible(caller)}

    @router.post("/keys")
    def create(caller: Admin, given: NewKey) -> dict[str, Any]:
        if caller.tenant and given.tenant not in (None, caller.tenant):
            raise TunegateError("A tenant's key can make keys only for that tenant.", 403)
        if caller.tenant and given.requests_per_minute is not None:
            raise TunegateError("A tenant's key cannot set a rate.", 403)
        grant = given.model_dump(exclude={"secret"})
        if caller.tenant:
            grant |= caller.model_dump(include={"tenant", "requests_per_minute"}) | {
                "maker": caller.maker or caller.id
            }
        if given.glossary:
            grant["glossary"] = find_glossary(workspace.glossaries.values(), grant["tenant"], given.glossary).id
        key = Key(**grant, id=secrets.token_hex(4))
        secret = given.secret or new_secret()
        if hash_key(secret) in workspace.snapshot.keys:
            raise TunegateError("That key is already in use.", 409)
        stored.add(hash_key(secret), key)
        publish_access(workspace)
        return {**key.model_dump(), "key": secret}

    @router.post("/keys/revoke")
    def revoke(caller: Admin, key: str) -> Key:
        matches = [each for each in visible(caller) if key and key in (each.id, each.name)]
        if len(matches) != 1:
            problem = "More than one key has that name" if matches else "There is no such key"
            raise TunegateError(f"{problem}. 'tunegate keys list' shows their ids.", 409 if matches else 404)
        stored.remove(matches[0].id)
        publish_access(workspace)
        return matches[0]

    return router
