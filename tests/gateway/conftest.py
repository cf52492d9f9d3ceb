import itertools

import pytest

from tests.support.stack import gateway

_tenants = itertools.count()


class Caller:
    def __init__(self, client, secret):
        self.client, self.secret = client, secret

    def send(self, method, path, body=None, **parts):
        headers = {"authorization": f"Bearer {self.secret}"} if self.secret else {}
        return self.client.request(method, path, json=body, headers=headers, **parts)

    def post(self, path, body=None, **query):
        answer = self.send("POST", path, body, params=query)
        assert answer.is_success, answer.text
        return answer.json()

    def get(self, path, **query):
        return self.send("GET", path, params=query).raise_for_status().json()

    def key(self, **grant):
        return Caller(self.client, self.post("/admin/keys", grant)["key"])

    def translate(self, q, **fields):
        return self.post("/translate", {"q": q, "source": "en", "target": "fr"} | fields)["translatedText"]

    def correct(self, q, s, **fields):
        """And has the controller store it, as any of its routes that read examples does."""
        self.post("/feedback", {"source": "en", "target": "fr", "pairs": [{"q": q, "s": s}]} | fields)
        self.store()

    def store(self, *units, **fields):
        return self.post("/admin/import", {"examples": units} | fields, system="en-fr")

    def exported(self, **query):
        return [unit[:2] for unit in self.get("/admin/examples", system="en-fr", **query)["examples"]]


@pytest.fixture(scope="package")
def owner(tmp_path_factory, marian):
    with gateway(tmp_path_factory.mktemp("home"), marian, controller=True) as client:
        yield Caller(client, "secret")


@pytest.fixture
def new_tenant(owner):
    def new_tenant(**grant):
        name = f"tenant-{next(_tenants)}"
        caller = owner.key(tenant=name, **{"scopes": ["admin"]} | grant)
        caller.name = name
        return caller

    return new_tenant


@pytest.fixture
def user(new_tenant):
    """Has a memory and glossaries to itself."""
    return new_tenant()
