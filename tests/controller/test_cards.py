import sqlite3
from contextlib import closing

import pytest
from fastapi.testclient import TestClient

from tests.support.impacts import impact
from tests.support.planning import store
from tests.support.studies import SPEC, begin, complete, history
from tests.support.thermometer import readings
from tunegate.controller.api import build_api
from tunegate.controller.intake import Intake
from tunegate.controller.knowledge import Knowledge
from tunegate.controller.knowledge.schema import MIGRATIONS
from tunegate.controller.scheduler import Scheduler
from tunegate.controller.study.outcomes import finished_outcomes
from tunegate.core.database import Database
from tunegate.fip.cards import Pack, deal


@pytest.fixture
def api(start):
    workspace = start(api_key="secret")
    store(workspace, readings(100, 6), test=True)
    store(workspace, readings(30, 6, start=50), test=False)
    app = build_api(workspace, Intake(workspace), Scheduler(workspace))
    with TestClient(app, "http://localhost/admin", headers={"authorization": "Bearer secret"}) as client:
        client.workspace = workspace
        yield client


@pytest.fixture
def pack(api, tmp_path):
    settings, steps = api.workspace.settings, [("kitchen", 0.5 * number) for number in range(1, 13)]
    study = complete(begin(tmp_path / "study", settings, history(steps)), settings)
    rows = finished_outcomes(study, api.workspace.registry).fid()
    return Pack(decks=[deal(SPEC, rows, keep_domains=True)]).model_dump(mode="json")


@pytest.mark.parametrize(("own", "basis"), [(True, "specific"), (False, "cards")])
def test_imported_cards_replace_exploration_until_they_are_removed(api, pack, own, basis):
    def bases():
        return api.get("/plan").json()["prospects"][0]["basis"]

    assert bases() == {}
    for counts in ({"imported": 156, "skipped": 0}, {"imported": 0, "skipped": 156}):
        assert api.post("/cards", json=pack, params={"own": own}).json() == counts
    assert bases() == {"kitchen": basis}
    exported = api.get("/cards/own")
    assert len(exported.json()["cards"]) == 156 if own else exported.status_code == 404
    assert "kitchen" not in exported.text
    [listed] = api.get("/cards").json()["decks"]
    assert api.post("/cards/remove", params={"id": listed["id"]}).is_success
    assert bases() == {}


def test_cards_of_another_kind_or_past_the_limit_are_refused_whole(api, pack, monkeypatch):
    other = pack | {"decks": [*pack["decks"], pack["decks"][0] | {"kind": "translation"}]}
    assert "for 'translation' systems" in api.post("/cards", json=other).json()["error"]
    monkeypatch.setattr("tunegate.controller.api.cards.MOST_CARDS", 100)
    assert api.post("/cards", json=pack).status_code == 413
    assert api.get("/cards").json() == {"decks": []}


def test_a_store_from_before_cards_opens_whole(tmp_path):
    Database(tmp_path / "old.sqlite", MIGRATIONS[:1]).close()
    with closing(sqlite3.connect(tmp_path / "old.sqlite")) as sql, sql:
        sql.execute("INSERT INTO systems (name, spec) VALUES ('probe', ?)", [SPEC.model_dump_json()])
        row = impact(1, 3, **{"chrf.test": 50, "chrf.parent_lead": 1, "length.test": 9})
        sql.execute("INSERT INTO impacts VALUES ('probe', 'mercury', 'finetune', ?)", [row.model_dump_json()])
    with closing(Knowledge(tmp_path / "old.sqlite")) as knowledge:
        assert (knowledge.inventory.specs(), knowledge.decks.all("probe")) == ({"probe": SPEC}, [])
        assert knowledge.history.impacts(SPEC) == [impact(1, 2, **{"quality.chrf.test": 50, "length.test": 9})]
