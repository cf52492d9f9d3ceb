"""The glossary routes. A replica answers the reads, and the controller makes the changes."""

from typing import Any, Literal

from anyio import to_thread
from fastapi import APIRouter, Request, Response
from pydantic import Field

from tunegate.core import TunegateError
from tunegate.core.access import Key
from tunegate.core.glossaries import GlossaryChange, Name, StoredGlossary
from tunegate.core.http import validated
from tunegate.gateway.callers import ANONYMOUS, secret_of
from tunegate.gateway.deepl.dictionaries import LanguagePair, SentDictionary, as_tsv, info, only_dictionary, summary
from tunegate.gateway.deepl.requests import KeyedRequest, admit
from tunegate.gateway.parameters import described, parameters
from tunegate.gateway.service import Service
from tunegate.gateway.translating import named_glossary

MOST_BYTES = 10 * 2**20

Version = Literal["v2", "v3"]


class PairRequest(KeyedRequest, LanguagePair):
    pass


class DictionaryRequest(KeyedRequest, SentDictionary):
    pass


class NewPairGlossary(DictionaryRequest):
    name: Name


class Patch(KeyedRequest):
    name: Name | None = None
    dictionaries: list[SentDictionary] = Field([], max_length=200, fail_fast=True)


class NewGlossary(Patch):
    name: Name
    dictionaries: list[SentDictionary] = Field(min_length=1, max_length=200, fail_fast=True)


def routes(service: Service) -> APIRouter:
    router = APIRouter()

    async def reader(request: Request) -> Key:
        return admit(service, request, await parameters(request, KeyedRequest))

    async def held(request: Request, id: str) -> StoredGlossary:
        return named_glossary(service, await reader(request), id).stored

    async def relay(request: Request, asked: KeyedRequest, route: str, id: str | None, body: str = "") -> str:
        secret = secret_of(request, asked.auth_key or request.query_params.get("auth_key"))
        query = {} if id is None else {"glossary": id}
        answer = await service.controller.ask("POST", f"/admin/{route}", secret, query, body.encode())
        if answer.is_error:
            raise TunegateError(answer.json()["error"], answer.status_code)
        return str(answer.json()["id"])

    async def change(
        request: Request, asked: KeyedRequest, id: str | None, sent: list[SentDictionary], **details: Any
    ) -> StoredGlossary:
        key = admit(service, request, asked, "feedback")
        details.setdefault("dictionaries", await to_thread.run_sync(lambda: [each.read() for each in sent]))
        body = validated(GlossaryChange, details).model_dump_json()
        return named_glossary(service, key, await relay(request, asked, "glossaries", id, body)).stored

    @router.post("/v2/glossaries", status_code=201, openapi_extra=described(NewPairGlossary))
    async def create_for_a_pair(request: Request) -> dict[str, Any]:
        asked = await parameters(request, NewPairGlossary, MOST_BYTES)
        return info(await change(request, asked, None, [asked], name=asked.name), "v2")

    @router.post("/v3/glossaries", status_code=201, openapi_extra=described(NewGlossary))
    async def create(request: Request) -> dict[str, Any]:
        asked = await parameters(request, NewGlossary, MOST_BYTES)
        return info(await change(request, asked, None, asked.dictionaries, name=asked.name), "v3")

    @router.patch("/v3/glossaries/{id}", openapi_extra=described(Patch))
    async def patch(request: Request, id: str) -> dict[str, Any]:
        asked = await parameters(request, Patch, MOST_BYTES)
        return info(await change(request, asked, id, asked.dictionaries, name=asked.name, merge=True), "v3")

    @router.put("/v3/glossaries/{id}/dictionaries", openapi_extra=described(DictionaryRequest))
    async def replace_dictionary(request: Request, id: str) -> dict[str, Any]:
        asked = await parameters(request, DictionaryRequest, MOST_BYTES)
        return summary(asked.holding((await change(request, asked, id, [asked])).entries(*asked.pair)))

    @router.delete("/v3/glossaries/{id}/dictionaries", status_code=204)
    async def delete_dictionary(request: Request, id: str) -> None:
        asked = await parameters(request, PairRequest)
        entries_of(named_glossary(service, admit(service, request, asked), id).stored, asked)
        await change(request, asked, id, [], dictionaries=[asked.holding({})])

    @router.get("/v2/glossaries/{id}/entries")
    async def entries_as_tsv(request: Request, id: str) -> Response:
        entries = only_dictionary(await held(request, id)).entries
        return Response(as_tsv(entries), media_type="text/tab-separated-values")

    @router.get("/v3/glossaries/{id}/entries")
    async def entries(request: Request, id: str) -> dict[str, Any]:
        asked = validated(LanguagePair, dict(request.query_params))
        found = {"entries": as_tsv(entries_of(await held(request, id), asked)), "entries_format": "tsv"}
        return {"dictionaries": [dict(zip(LanguagePair.model_fields, asked.pair, strict=True)) | found]}

    def add_shared_routes(version: Version) -> None:
        @router.get(f"/{version}/glossaries")
        async def glossaries(request: Request) -> dict[str, Any]:
            key, stored = await reader(request), [terms.stored for terms in service.library.glossaries.values()]
            own = [each for each in stored if each.tenant == key.tenant and key is not ANONYMOUS]
            return {"glossaries": [info(it, version) for it in own if version == "v3" or len(it.dictionaries) == 1]}

        @router.get(f"/{version}/glossaries/{{id}}")
        async def glossary(request: Request, id: str) -> dict[str, Any]:
            return info(await held(request, id), version)

        @router.delete(f"/{version}/glossaries/{{id}}", status_code=204)
        async def delete(request: Request, id: str) -> None:
            admit(service, request, asked := await parameters(request, KeyedRequest), "feedback")
            await relay(request, asked, "glossaries/delete", id)

    add_shared_routes("v2")
    add_shared_routes("v3")
    return router


def entries_of(glossary: StoredGlossary, asked: LanguagePair) -> dict[str, str]:
    if entries := glossary.entries(*asked.pair):
        return entries
    raise TunegateError(f"The glossary has no dictionary for {'-'.join(asked.pair)}.", 404)
