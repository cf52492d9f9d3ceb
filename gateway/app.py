"""The gateway's routes, put together."""

from fastapi import FastAPI, Request
from fastapi.middleware.cors import CORSMiddleware

from tunegate.core.http import answer_errors_as_json
from tunegate.gateway import admin, feedback, libretranslate, systems
from tunegate.gateway.deepl import documents, glossaries, languages, translation
from tunegate.gateway.service import Service


def _error_field(request: Request) -> str:
    return "message" if request.scope["path"].startswith(("/v2/", "/v3/")) else "error"


def build_app(service: Service) -> FastAPI:
    # FastAPI's documentation pages load their scripts from other hosts.
    app = FastAPI(title="tunegate", docs_url=None, redoc_url=None)
    answer_errors_as_json(app, _error_field)
    app.add_middleware(
        CORSMiddleware,
        allow_origins=["*"],
        allow_methods=["GET", "POST"],
        allow_headers=["Authorization", "Content-Type"],
    )
    for module in (libretranslate, translation, systems, feedback, languages, glossaries, documents, admin):
        app.include_router(module.routes(service))
    return app
