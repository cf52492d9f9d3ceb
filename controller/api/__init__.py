"""The controller's `/admin` routes, which the gateway passes on and the CLI calls."""

from fastapi import FastAPI

from tunegate.controller.api import cards, decisions, examples, forgetting, glossaries, keys, systems
from tunegate.controller.intake import Intake
from tunegate.controller.scheduler import Scheduler
from tunegate.controller.workspace import Workspace
from tunegate.core.http import answer_errors_as_json


def build_api(workspace: Workspace, intake: Intake, scheduler: Scheduler) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.workspace, app.state.intake = workspace, intake
    answer_errors_as_json(app)
    for router in (
        cards.routes(workspace),
        decisions.routes(workspace, scheduler),
        examples.routes(workspace, intake),
        forgetting.routes(workspace, intake),
        glossaries.routes(workspace),
        keys.routes(workspace),
        systems.routes(workspace, intake),
    ):
        app.include_router(router, prefix="/admin")
    return app
