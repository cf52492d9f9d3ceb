"""A localisation team's requests to a running server."""

from tests.support.processes import eventually


class Team:
    """Works with one of the server's systems."""

    def __init__(self, server, tenant=None):
        self.server, self.system = server, f"{tenant}/en-fr" if tenant else "en-fr"
        self.key = self.admin("keys", {"tenant": tenant, "scopes": ["admin"]})["key"]

    def admin(self, route, body=None, **query):
        answer = self.server.request("POST", f"/admin/{route}", json=body, params={"system": self.system} | query)
        assert answer.is_success, answer.text
        return answer.json()

    def store(self, domain, pairs, test=False):
        return self.admin("import", {"examples": [(*pair, domain) for pair in pairs], "test": test})["id"]

    def post(self, path, **fields):
        body = {"source": "en", "target": "fr", "api_key": self.key} | fields
        return self.server.http.post(self.server.url + path, json=body).raise_for_status().json()

    def translate(self, q, domain):
        return self.post("/translate", q=q, domain=domain)["translatedText"]

    def adapt(self, **query):
        path = f"/admin/decisions/{self.admin('adapt', **query)['id']}"

        def ended():
            decision = self.server.request("GET", path).json()
            return decision["state"] not in ("queued", "running") and decision

        return eventually(ended, 300)

    def picks(self, tactic, domain, state="promoted"):
        decision = self.adapt()
        assert (decision["tactic"], decision["domain"], decision["state"]) == (tactic, domain, state), decision[
            "why"
        ]
        assert min(decision["costs"], key=decision["costs"].get) == tactic
        return decision
