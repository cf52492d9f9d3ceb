"""Passes `/admin` on to the controller."""

import httpx2
from fastapi import APIRouter, Request, Response

from tunegate.core import TunegateError
from tunegate.core.http import MOST_ADMIN_BYTES, read_body
from tunegate.core.snapshot import CONTROLLER_ADDRESS, Address
from tunegate.gateway.callers import require_admin
from tunegate.gateway.service import Service

_DOWN = "The controller is not running, and is being restarted. Translation goes on; try again shortly."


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
        if not (address := service.store.read(CONTROLLER_ADDRESS, Address)):
            raise TunegateError(_DOWN, 503)
        try:
            answer = await client.request(
                request.method,
                httpx2.URL(address.url).copy_with(path=request.url.path),
                params=dict(request.query_params),
                content=await read_body(request, MOST_ADMIN_BYTES),
                headers={"authorization": request.headers["authorization"]},
            )
        except httpx2.TransportError:
            raise TunegateError(_DOWN, 503) from None
        return Response(answer.content, answer.status_code, media_type="application/json")

    return router
