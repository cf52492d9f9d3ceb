import pytest

from tests.support.stack import gateway
from tunegate.controller.records import Decision

ASK = {"q": "cat dog tree.", "source": "en", "target": "fr"}
TEACH = ASK | {"s": "x", "pairs": [{"q": "a", "s": "b"}]}
GLOSSARY = {"name": "terms", "source_lang": "en", "target_lang": "fr", "entries": "cat\tMatou"}


@pytest.mark.parametrize(
    ("scope", "allowed"),
    [("translate", "yes no no no no no"), ("feedback", "no yes yes yes yes no"), ("admin", "yes " * 6)],
)
def test_scopes(new_tenant, scope, allowed):
    caller = new_tenant(scopes=[scope])
    answers = [
        caller.send("POST", "/translate", ASK),
        caller.send("POST", "/feedback", TEACH),
        caller.send("POST", "/suggest", TEACH),
        caller.send("POST", "/v2/glossaries", GLOSSARY),
        caller.send("POST", "/admin/import?system=en-fr", {"examples": []}),
        caller.send("GET", "/admin/examples?system=en-fr"),
    ]
    assert [{200: "yes", 201: "yes", 403: "no"}[each.status_code] for each in answers] == allowed.split()


def test_a_key_is_adopted_kept_only_as_a_hash_and_revoked(owner):
    adopted = owner.key(name="old client", secret="an-old-key:fx")
    assert adopted.translate("cat dog tree.")
    assert owner.send("POST", "/admin/keys", {"secret": "an-old-key:fx"}).status_code == 409
    files = [path for path in owner.client.service.settings.home.rglob("*") if path.is_file()]
    assert not [path for path in files if path.exists() and b"an-old-key" in path.read_bytes()]
    owner.post("/admin/keys/revoke", key="old client")
    assert adopted.send("POST", "/translate", ASK).status_code == 403


def test_a_rate_is_each_keys_own(owner):
    slow = owner.key(requests_per_minute=2)
    answers = [slow.send("POST", "/v2/translate", {"text": ["42"], "target_lang": "FR"}) for _ in range(3)]
    assert [each.status_code for each in answers] == [200, 200, 429]
    assert 0 < int(answers[2].headers["retry-after"]) <= 30
    assert "2 requests a minute" in answers[2].json()["message"]
    assert owner.translate("42") == "42"


def test_keys_that_a_tenant_makes_share_its_rate(new_tenant):
    child = new_tenant(requests_per_minute=2).key()
    assert [child.send("POST", "/translate", ASK).status_code for _ in range(2)] == [200, 429]


def test_nothing_of_one_tenant_reaches_another(owner, new_tenant):
    acme, other, anonymous = new_tenant(), new_tenant(), type(owner)(owner.client, None)
    acme.correct("fish boat lamp.", "planted")
    glossary = acme.post("/v2/glossaries", GLOSSARY)["glossary_id"]
    batch = acme.store(("door road.", "planted", ""))["id"]
    decision = owner.client.workspace.knowledge.history.save(
        Decision(system=f"{acme.name}/en-fr", trigger="request")
    )
    assert acme.translate("fish boat lamp.") == "planted"
    assert "Matou" in acme.key(glossary="terms").translate("cat dog tree.")
    for caller in (other, owner, anonymous):
        assert caller.translate(["fish boat lamp.", "cat dog tree."]) == ["gloub navo luma.", "miaou wouf feuli."]
        assert caller.get("/v3/glossaries") == {"glossaries": []}
        for name in (glossary, "terms"):
            assert caller.send("POST", "/translate", ASK | {"glossary": name}).status_code == 404
            assert caller.send("GET", f"/v2/glossaries/{name}/entries").status_code == 404
    assert other.exported() == owner.exported() == []
    for method, path in [
        ("GET", f"/admin/examples?system={acme.name}/en-fr"),
        ("GET", f"/admin/decisions/{decision}"),
        ("POST", f"/admin/approve?id={decision}"),
        ("POST", f"/admin/imports/{batch}/undo?system=en-fr"),
        ("DELETE", f"/v3/glossaries/{glossary}"),
        ("GET", f"/admin/glossaries?tenant={acme.name}"),
        ("POST", f"/admin/keys/revoke?key={acme.get('/admin/keys')['keys'][0]['id']}"),
    ]:
        assert other.send(method, path).status_code in (403, 404), path
    assert other.send("POST", "/admin/keys", {"tenant": acme.name}).status_code == 403
    assert other.send("POST", "/translate", ASK | {"source": f"{acme.name}/en"}).status_code == 400
    for path in ("status", "decisions", "keys", "activity", "plan?system=none"):
        assert f"{acme.name}/" not in other.send("GET", f"/admin/{path}").text
    assert other.post("/admin/keys", {})["tenant"] == other.name
    assert owner.get("/admin/examples", system=f"{acme.name}/en-fr")["examples"]


def test_anonymous_translation_is_a_setting(tmp_path, marian):
    with gateway(tmp_path, marian, host="0.0.0.0", anonymous_translation=True) as client:
        assert client.post("/translate", json=ASK).status_code == 200
        assert client.get("/frontend/settings").json()["keyRequired"] is False
        assert client.post("/suggest", json=TEACH).status_code == 400
        assert client.post("/v2/glossaries", json=GLOSSARY).status_code == 403


def test_tenants_keys_and_glossaries_survive_a_restart(tmp_path, marian):
    with gateway(tmp_path, marian, controller=True) as client:
        body = {"tenant": "Acme", "scopes": ["admin"]}
        key = client.post("/admin/keys", json=body, headers={"authorization": "Bearer secret"}).json()["key"]
        assert client.post("/v2/glossaries", data=GLOSSARY | {"auth_key": key}).status_code == 201
    with gateway(tmp_path, marian) as client:
        assert "Matou" in client.post("/translate", json=ASK | {"api_key": key, "glossary": "terms"}).text
        assert "acme/en-fr" in client.service.releases.loaded
