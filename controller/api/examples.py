"""Routes that bring examples in, hand them out and delete them."""

from typing import Annotated, Any, NamedTuple

from fastapi import APIRouter, Path, Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field, FiniteFloat, model_validator

from tunegate.controller.api.callers import CAUGHT_UP, LARGEST_ID, Named, Taught, Teacher
from tunegate.controller.intake import Intake
from tunegate.controller.uploads import Uploads
from tunegate.controller.workspace import System, Workspace
from tunegate.core import Spec, Unit
from tunegate.core.http import MOST_ADMIN_BYTES, read_body, validated
from tunegate.core.records import Context, Domain, Region

_EXAMPLES_A_PAGE = 5000


class SentUnit(NamedTuple):
    input: Any
    label: Any
    domain: Domain
    context: Context = ""
    region: Region = ""
    dated: FiniteFloat | None = None
    own_date: bool = True
    position: FiniteFloat | None = None
    id: Context = ""


class ImportPart(BaseModel):
    """A large import comes in parts with one `upload` id, all but the last saying `more`."""

    examples: list[SentUnit] = Field(fail_fast=True)
    upload: str = Field("", max_length=100)
    part: int = 0
    more: bool = False
    name: str = Field("", max_length=4096)
    test: bool = False
    preview: bool = False


class Deletion(BaseModel):
    inputs: list[Any] | None = Field(None, max_length=1000)
    domain: Domain | None = None

    @model_validator(mode="after")
    def _names_something(self) -> "Deletion":
        if self.inputs is None and self.domain is None:
            raise ValueError("name the sources or the domain to delete")
        return self


def routes(workspace: Workspace, intake: Intake) -> APIRouter:
    router, ledger, uploads = APIRouter(), workspace.knowledge.ledger, Uploads(workspace.settings.home)

    def take_part(system: System, body: bytes, key: str) -> dict[str, Any]:
        given = validated(ImportPart, body)
        upload = uploads.take(system.spec.name, given.upload, given.part)
        upload.add(system.kind, [Unit(*each) for each in given.examples])
        if given.more:
            uploads.put_back(system.spec.name, given.upload, upload)
            return {}
        try:
            id, added = intake.store_import(system, upload.units(), given.name, given.test, given.preview, key)
        finally:
            upload.close()
        upload.faults["already stored"] = upload.sound - added
        return {"id": id, "imported": added, "reasons": +upload.faults}

    @router.get("/spec")
    def spec(system: Taught) -> Spec:
        return system.spec

    @router.post("/import", dependencies=CAUGHT_UP)
    async def import_examples(system: Taught, key: Teacher, request: Request) -> dict[str, Any]:
        return await run_in_threadpool(take_part, system, await read_body(request, MOST_ADMIN_BYTES), key.id)

    @router.get("/imports")
    def imports(system: Named) -> dict[str, Any]:
        return {"imports": ledger.imports(system.spec.name)}

    @router.post("/imports/{id}/undo")
    def undo(system: Named, id: Annotated[int, Path(ge=0, le=LARGEST_ID)]) -> dict[str, int]:
        return {"deleted": intake.delete(system, lambda: ledger.undo_import(system.spec.name, id))}

    @router.post("/delete", dependencies=CAUGHT_UP)
    def delete(system: Named, given: Deletion) -> dict[str, int]:
        return {
            "deleted": intake.delete(system, lambda: ledger.delete(system.spec.name, given.inputs, given.domain))
        }

    @router.get("/examples", dependencies=CAUGHT_UP)
    def examples(
        system: Named,
        domain: Domain | None = None,
        test: bool = False,
        after: Annotated[int, Query(ge=0, le=LARGEST_ID)] = 0,
    ) -> dict[str, Any]:
        page = ledger.page(system.spec.name, domain, test, after, _EXAMPLES_A_PAGE)
        return {"examples": [unit[:7] for _, unit in page], "last": page[-1][0] if page else None}

    return router
