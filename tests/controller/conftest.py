import pytest

from tunegate.controller.knowledge import Knowledge
from tunegate.controller.registration import register_systems
from tunegate.controller.workspace import Workspace
from tunegate.core import Settings
from tunegate.core.home import Home


@pytest.fixture
def start(tmp_path, monkeypatch, thermometer_site):
    """Starts a controller's parts for one thermometer, without Ray. Calling it again is a restart."""
    monkeypatch.syspath_prepend(thermometer_site)
    opened = []

    def start(make="mercury", **changes):
        settings = Settings(home=tmp_path, systems={"probe": {"kind": "thermometer", "make": make}}, **changes)
        knowledge = Knowledge(Home(settings).knowledge)
        register_systems(settings.systems, settings, knowledge)
        workspace = Workspace(settings)
        opened.extend([knowledge, workspace.knowledge, workspace.log])
        return workspace

    yield start
    for each in opened:
        each.close()


@pytest.fixture
def workspace(start):
    return start()
