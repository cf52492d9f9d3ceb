"""The routes that list languages and usage."""

from typing import Any, Literal

from fastapi import APIRouter, Request

from tunegate.engine.languages import language, language_name
from tunegate.gateway.deepl.requests import KeyedRequest, admit
from tunegate.gateway.parameters import parameters
from tunegate.gateway.service import Service

_NO_QUOTA = 10**15  # its Python client has no way to say unlimited
_VARIANTS = {"en": ("en-GB", "en-US"), "pt": ("pt-BR", "pt-PT"), "zh": ("zh-Hans",)}
"""Clients ask for these as targets, and some refuse the bare code."""


class ListRequest(KeyedRequest):
    type: Literal["source", "target"] = "source"


def routes(service: Service) -> APIRouter:
    router = APIRouter()

    async def served(request: Request) -> tuple[ListRequest, list[tuple[str, str]]]:
        asked = await parameters(request, ListRequest)
        return asked, service.offered_pairs(admit(service, request, asked))

    def sides(pairs: list[tuple[str, str]]) -> dict[str, list[str]]:
        targets = {code for _, it in pairs for code in (it, language(it).code, *_VARIANTS.get(it, ()))}
        return {"source": sorted({language(source).code for source, _ in pairs}), "target": sorted(targets)}

    @router.get("/v2/languages")
    @router.post("/v2/languages", include_in_schema=False)
    async def languages(request: Request) -> list[dict[str, Any]]:
        asked, pairs = await served(request)
        extras = {"supports_formality": False} if asked.type == "target" else {}
        return [
            {"language": code.upper(), "name": language_name(code), **extras} for code in sides(pairs)[asked.type]
        ]

    @router.get("/v3/languages")
    async def languages_by_resource(request: Request, resource: str = "translate_text") -> list[dict[str, Any]]:
        found = sides((await served(request))[1])
        codes = {code for side in found.values() for code in side if resource != "glossary" or "-" not in code}
        return [
            {
                "lang": code,
                "name": language_name(code),
                "usable_as_source": code in found["source"],
                "usable_as_target": code in found["target"],
                "status": "stable",
                "features": {name: {"status": "stable"} for name in ("glossary", "tag_handling")},
            }
            for code in sorted(codes)
        ]

    @router.get("/v2/glossary-language-pairs")
    async def glossary_pairs(request: Request) -> dict[str, Any]:
        pairs = {(language(source).code, language(target).code) for source, target in (await served(request))[1]}
        return {"supported_languages": [{"source_lang": a, "target_lang": b} for a, b in sorted(pairs)]}

    @router.get("/v2/usage")
    @router.post("/v2/usage", include_in_schema=False)
    async def usage(request: Request) -> dict[str, int]:
        key = admit(service, request, await parameters(request, KeyedRequest))
        return {"character_count": service.callers.characters[key.id], "character_limit": _NO_QUOTA}

    return router
