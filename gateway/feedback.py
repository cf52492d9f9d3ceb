"""`POST /feedback`, and LibreTranslate's `POST /suggest`: corrections."""

import hashlib
from collections.abc import Sequence

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from tunegate.core.access import Key
from tunegate.core.records import GENERAL, Feedback
from tunegate.engine.languages import language
from tunegate.gateway.libretranslate import PairRequest
from tunegate.gateway.parameters import described, parameters
from tunegate.gateway.service import Service

MOST_BYTES = 8 * 2**20
MOST_PAIRS = 10_000


class Correction(BaseModel):
    q: str
    s: str


class FeedbackRequest(PairRequest):
    pairs: list[Correction] = Field(min_length=1, max_length=MOST_PAIRS, fail_fast=True)


class Suggestion(PairRequest, Correction):
    pass


def routes(service: Service) -> APIRouter:
    router = APIRouter()

    async def teach(request: Request, key: Key, given: PairRequest, pairs: Sequence[Correction]) -> None:
        target = language(given.target)
        [leg] = service.pairs(key).route(language(given.source), target, pivot=False)
        event = Feedback(
            system=leg.system,
            domain=given.domain or key.domain or GENERAL,
            examples=[(pair.q.strip(), pair.s.strip()) for pair in pairs],
            context=given.context,
            region=target.region,
            key=key.id,
        )
        if retry_key := request.headers.get("idempotency-key"):
            content = event.model_dump_json(exclude={"id", "time", "key", "rows"})
            event.id = hashlib.sha256(f"{retry_key}\n{content}".encode()).hexdigest()
        await service.teach(event)

    @router.post("/feedback", openapi_extra=described(FeedbackRequest))
    async def feedback(request: Request) -> dict[str, int]:
        early = service.callers.admit(request, None, "feedback") if "authorization" in request.headers else None
        given = await parameters(request, FeedbackRequest, MOST_BYTES)
        await teach(request, early or service.callers.admit(request, given.api_key, "feedback"), given, given.pairs)
        return {"accepted": len(given.pairs)}

    @router.post("/suggest", openapi_extra=described(Suggestion))
    async def suggest(request: Request) -> dict[str, bool]:
        given = await parameters(request, Suggestion)
        key = service.callers.admit(request, given.api_key, "feedback", status_if_absent=400)
        await teach(request, key, given, [given])
        return {"success": True}

    return router
