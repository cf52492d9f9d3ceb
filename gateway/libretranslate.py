"""The native API, which is LibreTranslate's with `domain` in and `version` out."""

from typing import Any, Literal

from fastapi import APIRouter, Request
from pydantic import field_validator

from tunegate.core import TunegateError
from tunegate.engine.languages import language_name
from tunegate.gateway.callers import PairRequest, parameters, require_translator
from tunegate.gateway.service import Service

MOST_BYTES = 2**20
MOST_TEXTS = 2000


class TranslateRequest(PairRequest):
    q: Any
    format: Literal["text"] | None = None

    @field_validator("q")
    @classmethod
    def _some_text(cls, q: Any) -> Any:
        texts = q if isinstance(q, list) else [q]
        if not q or not all(isinstance(text, str) for text in texts):
            raise ValueError("must be a text or a list of texts, and not empty")
        if len(texts) > MOST_TEXTS:
            raise ValueError(f"is over the limit of {MOST_TEXTS:,} texts")
        return q


def routes(service: Service) -> APIRouter:
    router = APIRouter()

    @router.post("/translate")
    async def translate(request: Request) -> dict[str, Any]:
        asked = await parameters(request, TranslateRequest, MOST_BYTES)
        require_translator(service, request, asked.api_key)
        texts = asked.q if isinstance(asked.q, list) else [asked.q]
        outputs, version = await service.predict(asked.system, asked.domain, texts)
        return {"translatedText": outputs if isinstance(asked.q, list) else outputs[0], "version": version}

    @router.get("/languages")
    async def languages() -> list[dict[str, Any]]:
        pairs = [pair for spec in service.releases.offered() if (pair := spec.languages)]
        return [
            {"code": code, "name": language_name(code), "targets": sorted(t for s, t in pairs if s == code)}
            for code in sorted({code for pair in pairs for code in pair})
        ]

    @router.get("/health")
    async def health() -> dict[str, str]:
        if not service.releases.loaded:
            raise TunegateError("No model is loaded.", 503)
        return {"status": "ok"}

    return router
