"""`POST /feedback`: corrections."""

import hashlib

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from tunegate.core.records import Feedback
from tunegate.gateway.callers import PairRequest, parameters, require_admin
from tunegate.gateway.service import Service

MOST_BYTES = 8 * 2**20
MOST_PAIRS = 10_000


class Correction(BaseModel):
    q: str
    s: str


class FeedbackRequest(PairRequest):
    pairs: list[Correction] = Field(min_length=1, max_length=MOST_PAIRS, fail_fast=True)


def routes(service: Service) -> APIRouter:
    router = APIRouter()
    writers = CapacityLimiter(16)  # threads of their own: a log that hangs must not take translation's

    @router.post("/feedback")
    async def feedback(request: Request) -> dict[str, int]:
        if "authorization" in request.headers:
            require_admin(service, request)
        given = await parameters(request, FeedbackRequest, MOST_BYTES)
        require_admin(service, request, given.api_key)
        examples = [(pair.q.strip(), pair.s.strip()) for pair in given.pairs]
        event = Feedback(system=given.system, domain=given.domain, examples=examples)
        if retry_key := request.headers.get("idempotency-key"):
            content = event.model_dump_json(exclude={"id", "time"})
            event.id = hashlib.sha256(f"{retry_key}\n{content}".encode()).hexdigest()
        await to_thread.run_sync(service.teach, event, limiter=writers)
        return {"accepted": len(examples)}

    return router
