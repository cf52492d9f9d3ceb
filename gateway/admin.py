"""Passes `/admin` on to the controller, which knows the scope that each route needs."""

from urllib.parse import quote

from fastapi import APIRouter, Request, Response

from tunegate.core.http import MOST_ADMIN_BYTES, read_body
from tunegate.gateway.callers import secret_of
from tunegate.gateway.service import Service


def routes(service: Service) -> APIRouter:
    router = APIRouter()

    @router.api_route("/admin/{path:path}", methods=["GET", "POST"], include_in_schema=False)
    async def forward(request: Request, path: str) -> Response:
        service.callers.admit(request, None, "feedback")
        body, query = await read_body(request, MOST_ADMIN_BYTES), dict(request.query_params)
        answer = await service.controller.ask(
            request.method, f"/admin/{quote(path)}", secret_of(request, None), query, body
        )
        return Response(answer.content, answer.status_code, media_type="application/json")

    return router
