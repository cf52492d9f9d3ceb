import asyncio
import json
from contextlib import ExitStack

import pytest

from tests.support.processes import eventually
from tests.support.stack import gateway
from tunegate.core.records import Release
from tunegate.core.snapshot import SNAPSHOT, read_snapshot, say_adapting
from tunegate.engine import Translator
from tunegate.gateway import releases
from tunegate.gateway.admission import MOST_CHARACTERS, MOST_REQUESTS
from tunegate.gateway.callers import ANONYMOUS
from tunegate.gateway.deployment import gpu_share
from tunegate.gateway.translating import Order, translate
from tunegate.plugins.translation.kind import Translation

KEY = {"authorization": "Bearer secret"}
ASK = {"q": "cat dog tree.", "source": "en", "target": "fr"}
TEACH = {"source": "en", "target": "fr", "pairs": [{"q": "cat.", "s": "chat."}]}


@pytest.fixture(scope="module")
def client(tmp_path_factory, marian):
    with gateway(tmp_path_factory.mktemp("home"), marian) as client:
        yield client


def test_translate_takes_json_lists_and_forms(client):
    expected = {"translatedText": "miaou wouf feuli.", "version": "base"}
    assert client.post("/translate", json=ASK | {"api_key": None, "source": "EN"}).json() == expected
    assert client.post("/translate", data=ASK | {"api_key": ""}).json() == expected
    answer = client.post("/translate", json=ASK | {"q": ["", "cat dog tree."], "target": "de"}).json()
    assert answer["translatedText"] == ["", "mauz wauz baumi."]


def test_languages_and_health(client):
    assert client.get("/health").json() == {"status": "ok"}
    assert client.get("/languages").json() == [
        {"code": "de", "name": "German", "targets": []},
        {"code": "en", "name": "English", "targets": ["de", "fr"]},
        {"code": "fr", "name": "French", "targets": []},
    ]


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        (ASK | {"target": "it"}, 400, "en-it is not served here. Served: en-de, en-fr"),
        (ASK | {"target": "es"}, 503, "its targets are deu, fra"),
        (ASK | {"q": ""}, 400, "q: must be a text"),
        (ASK | {"q": ["a", 1]}, 400, "q: must be a text"),
        (ASK | {"q": ["a"] * 2001}, 400, "over the limit"),
        (ASK | {"q": "a" * 2**20}, 413, "over the limit"),
        (ASK | {"q": "\ud800"}, 400, "Invalid JSON"),
        (ASK | {"domain": "a\nb"}, 400, "domain"),
        (ASK | {"format": "pdf"}, 400, "format"),
        ({"q": "cat"}, 400, "source: Field required"),
        ([ASK], 400, "should be an object"),
        ('{"q": ', 400, "Invalid JSON"),
        ('{"q": ' + "[" * 5000, 400, "Invalid JSON"),
    ],
    ids=range(13),
)
def test_a_bad_request_is_told_why(client, body, status, words):
    content = body if isinstance(body, str) else json.dumps(body)
    answer = client.post("/translate", content=content, headers={"content-type": "application/json"})
    assert answer.status_code == status
    assert words in answer.json()["error"]


@pytest.mark.parametrize("route", ["/feedback", "/admin/rollback"])
def test_teaching_and_administering_need_the_key(client, route):
    assert "needs an API key" in client.post(route, json=TEACH).json()["error"]
    assert client.post(route, json=TEACH).status_code == 401
    assert client.post(route, json=TEACH, headers={"authorization": "Bearer guess"}).status_code == 403


@pytest.mark.parametrize(
    "header",
    [
        {"x-forwarded-port": "443"},
        {"via": "1.1 proxy"},
        {"host": "translate.example"},
        {"origin": "https://a.example"},
    ],
)
def test_through_a_proxy_translating_needs_the_key(client, header):
    assert client.post("/translate", json=ASK, headers=header).status_code == 400
    assert client.post("/translate", json=ASK | {"api_key": "guess"}, headers=header).status_code == 403
    assert client.post("/translate", json=ASK | {"api_key": "secret"}, headers=header).status_code == 200


def test_feedback_is_all_or_nothing_and_a_retry_key_fixes_its_id(client):
    half_bad = TEACH | {"pairs": [{"q": "dog.", "s": "chien."}, {"q": "a", "s": " "}]}
    assert "pairs.1" in client.post("/feedback", json=half_bad, headers=KEY).json()["error"]
    for _ in range(2):
        answer = client.post("/feedback", json=TEACH | {"domain": "Shop"}, headers=KEY | {"idempotency-key": "7"})
        assert answer.json() == {"accepted": 1}
    first, retry = client.events("feedback")
    assert (first["id"], first["domain"], first["examples"]) == (retry["id"], "shop", [["cat.", "chat."]])


def test_on_another_address_a_key_is_needed_and_text_need_not_be_kept(tmp_path, marian):
    with gateway(tmp_path, marian, host="0.0.0.0", keep_traffic_text=False) as client:
        assert client.post("/translate", json=ASK).status_code == 400
        assert client.post("/translate", json=ASK, headers=KEY).status_code == 200
        assert [(each["count"], each["inputs"]) for each in client.events("traffic")] == [(1, [])]


def test_a_missing_adapter_leaves_the_base_model_serving(tmp_path, marian):
    with gateway(tmp_path, marian, Release(number=1, default="v9")) as client:
        assert client.post("/translate", json=ASK).json()["version"] == "base"


def test_models_load_on_demand_and_the_least_recently_used_is_evicted(tmp_path, marian):
    weights, tokenizer = Translator.load(marian, "en", "fr").memory.values()
    room_for_two = (weights + 2 * tokenizer) // 2**20 + 1
    with gateway(tmp_path, marian, more=["en-fr-CA"], memory_budget_mb=room_for_two) as client:
        loaded = [set(client.service.releases.loaded)]
        for target in ("de", "fr", "fr-CA", "de"):
            assert client.post("/translate", json=ASK | {"target": target}).status_code == 200
            loaded.append(set(client.service.releases.loaded))
    assert loaded == [{"en-fr"}, *[{"en-fr", "en-de"}] * 2, {"en-fr", "en-fr-CA"}, {"en-fr-CA", "en-de"}]


def test_waiting_requests_share_a_load_and_get_the_release_that_is_current_at_its_end(
    tmp_path, marian, monkeypatch
):
    load, loads = Translation.load, []

    def slow_load(kind, spec, threads):
        loads.append(spec.name)
        eventually(lambda: client.service.admission._requests == 6 or len(loads) > 1)
        snapshot = read_snapshot(client.service.store)
        snapshot.systems[spec.name].release = Release(number=7)
        client.service.store.write(SNAPSHOT, snapshot)
        return load(kind, spec, threads)

    async def ask():
        answers = [
            translate(client.service, Order(ANONYMOUS, ["cat."], "en", each)) for each in ["de", "fr-CA"] * 3
        ]
        return await asyncio.gather(*answers)

    with gateway(tmp_path, marian, more=["en-fr-CA"], memory_budget_mb=1) as client:
        monkeypatch.setattr(Translation, "load", slow_load)
        asyncio.run(ask())
        assert loads == ["en-de", "en-fr-CA"]
        assert [each.release.number for each in client.service.releases.loaded.values()] == [7]


def test_a_model_that_fails_to_load_on_demand_is_tried_again_later(tmp_path, marian, monkeypatch):
    def fail(*_):
        raise MemoryError

    with gateway(tmp_path, marian) as client:
        with monkeypatch.context() as patch:
            patch.setattr(Translation, "load", fail)
            assert "MemoryError" in client.post("/translate", json=ASK | {"target": "de"}).json()["error"]
        assert client.post("/translate", json=ASK | {"target": "de"}).status_code == 503
        assert client.post("/translate", json=ASK).status_code == 200
        client.service.releases._retry_times["en-de"] = 0
        assert client.post("/translate", json=ASK | {"target": "de"}).status_code == 200


def test_a_full_queue_refuses_with_retry_after_and_bulk_leaves_room_for_short_requests(client):
    admission = client.service.admission
    with admission.place(MOST_CHARACTERS), ExitStack() as others:
        refused = client.post("/translate", json=ASK | {"q": "cat dog. " * 300})
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "30")
        assert client.post("/translate", json=ASK).status_code == 200
        for _ in range(MOST_REQUESTS - 1):
            others.enter_context(admission.place(1))
        assert client.post("/translate", json=ASK).headers["retry-after"] == "1"
        assert client.get("/health").status_code == 200
    assert client.post("/translate", json=ASK).status_code == 200


def test_a_running_tactic_gets_half_of_the_cores(tmp_path, marian, monkeypatch):
    monkeypatch.setattr(releases, "usable_cores", lambda: 6)
    with gateway(tmp_path, marian) as client:
        scheduler = client.service.releases.loaded["en-fr"].models["base"].translator._generator._scheduler
        assert scheduler._threads == 6
        eventually(lambda: say_adapting(client.service.store) or scheduler._threads == 3)
        eventually(lambda: scheduler._threads == 6)


@pytest.mark.parametrize(("gpus", "replicas"), [(1, 1), (1, 3), (4, 2), (2, 7)])
def test_replicas_leave_half_of_the_gpus_free(gpus, replicas):
    assert 0 < gpu_share(gpus, replicas) * replicas <= gpus / 2
