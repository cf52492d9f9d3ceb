"""The gateway's routes, put together."""

from fastapi import FastAPI

from tunegate.core.http import answer_errors_as_json
from tunegate.gateway import admin, feedback, libretranslate
from tunegate.gateway.service import Service


def build_app(service: Service) -> FastAPI:
    # FastAPI's documentation pages load their scripts from other hosts.
    app = FastAPI(title="tunegate", docs_url=None, redoc_url=None)
    answer_errors_as_json(app)
    for module in (libretranslate, feedback, admin):
        app.include_router(module.routes(service))
    return app
