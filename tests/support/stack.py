"""A gateway in the test's own process, without Ray, alone or with the controller's API and intake."""

import json
import socket
import threading
from contextlib import ExitStack, closing, contextmanager

import uvicorn
from fastapi.testclient import TestClient

from tunegate.controller.api import build_api
from tunegate.controller.intake import Intake
from tunegate.controller.knowledge import Knowledge
from tunegate.controller.registration import register_systems
from tunegate.controller.scheduler import Scheduler
from tunegate.controller.workspace import Workspace
from tunegate.core import Settings
from tunegate.core.home import Home
from tunegate.core.snapshot import CONTROLLER_ADDRESS, SNAPSHOT, Address
from tunegate.gateway.app import build_app
from tunegate.gateway.service import Service


@contextmanager
def gateway(home, marian, release=None, more=(), controller=False, **changes):
    systems = {name: {} for name in ("en-fr", "en-de", "en-es", *more)}
    settings = Settings(home=home, api_key="secret", model=str(marian), **{"systems": systems} | changes)
    with closing(Knowledge(Home(settings).knowledge)) as knowledge:
        snapshot = register_systems(settings.systems, settings, knowledge)
    if release:
        snapshot.systems["en-fr"].release = release
        Home(settings).artifacts().write(SNAPSHOT, snapshot)
    with ExitStack() as stack:
        service = stack.enter_context(closing(Service(settings)))
        log = stack.enter_context(closing(Home(settings).event_log(snapshot.installation)))
        client = stack.enter_context(TestClient(build_app(service), "http://localhost"))
        client.events = lambda stream: [json.loads(each.payload) for each in log.tail(stream, None, 3)]
        client.service = service
        if controller:
            client.workspace = stack.enter_context(_controller(settings))
        yield client


@contextmanager
def _controller(settings):
    workspace = Workspace(settings)
    app = build_api(workspace, Intake(workspace), Scheduler(workspace))
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener, closing(workspace.knowledge), closing(workspace.log):
        workspace.store.write(CONTROLLER_ADDRESS, Address(url=f"http://127.0.0.1:{listener.getsockname()[1]}"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield workspace
        finally:
            server.should_exit = True
            thread.join()
