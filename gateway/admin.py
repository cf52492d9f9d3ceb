"""Passes `/admin` on to the controller."""

import asyncio
import time

import httpx2
from fastapi import APIRouter, Request, Response

from tunegate.core import TunegateError
from tunegate.core.http import MOST_ADMIN_BYTES, read_body
from tunegate.core.snapshot import CONTROLLER_ADDRESS, Address
from tunegate.gateway.callers import require_admin
from tunegate.gateway.service import Service

_PATIENCE_SECONDS = 30  # for a controller that is starting


def routes(service: Service) -> APIRouter:
    router = APIRouter()
    # A plan may have to score a model first, so there is no limit on waiting for the answer.
    client = httpx2.AsyncClient(
        timeout=httpx2.Timeout(None, connect=5),
        limits=httpx2.Limits(max_keepalive_connections=0),
        trust_env=False,
    )

    @router.api_route("/admin/{path:path}", methods=["GET", "POST"], include_in_schema=False)
    async def forward(request: Request) -> Response:
        require_admin(service, request)
        body, deadline = await read_body(request, MOST_ADMIN_BYTES), time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            try:
                if address := await asyncio.to_thread(service.store.read, CONTROLLER_ADDRESS, Address):
                    answer = await client.request(
                        request.method,
                        httpx2.URL(address.url).copy_with(path=request.url.path),
                        params=dict(request.query_params),
                        content=body,
                        headers={"authorization": request.headers["authorization"]},
                    )
                    return Response(answer.content, answer.status_code, media_type="application/json")
            except httpx2.ConnectError:
                pass  # nothing was sent, so it is safe to try again
            except httpx2.TransportError:
                break
            await asyncio.sleep(0.2)
        raise TunegateError("The controller is not answering. Translation goes on; try again shortly.", 503)

    return router
