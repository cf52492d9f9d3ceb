"""Finds the server and talks to it."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import httpx2

from tunegate.core import Settings, Spec, TunegateError
from tunegate.core.access import is_loopback
from tunegate.core.home import Home
from tunegate.core.settings import load_settings

_POLL_SECONDS = 0.3
_TEXTS_A_REQUEST = 256


class Client:
    def __init__(self, settings: Settings | None = None) -> None:
        settings = settings or load_settings()
        home = Home(settings)
        own_url = home.url_file.read_text().strip() if home.url_file.exists() else None
        if not (url := settings.url or own_url):
            raise TunegateError(
                f"No server is running in {home.folder}. Start one with 'tunegate serve', or set TUNEGATE_URL."
            )
        try:
            nearby = url == own_url or is_loopback(httpx2.URL(url).host)
        except httpx2.InvalidURL as error:
            raise TunegateError(f"Bad setting: url: {error}") from None
        # This home's key is not for other machines.
        key = settings.api_key or (home.key_file.read_text().strip() if nearby and home.key_file.exists() else None)
        self.url = url
        self.remote = None if url == own_url else url
        """The address, unless it is this home's own server, whose port may change."""
        self._http = httpx2.Client(
            base_url=url,
            headers={"authorization": f"Bearer {key}"} if key else {},
            timeout=httpx2.Timeout(None, connect=10),
            trust_env=not nearby,
        )

    def call(self, method: str, path: str, body: Any = None, **query: Any) -> Any:
        given = {name: value for name, value in query.items() if value is not None}
        payload = {"content" if isinstance(body, bytes) else "json": body}
        return self._json(self._send(method, path, params=given, **payload))

    def translate_file(self, name: str, content: bytes, fields: Mapping[str, str | None]) -> tuple[bytes, str]:
        """The translated file, and the version that made it."""
        given = {name: value for name, value in fields.items() if value is not None}
        answer = self._json(self._send("POST", "/translate_file", data=given, files={"file": (name, content)}))
        return self._send("GET", httpx2.URL(answer["translatedFileUrl"]).path).content, answer["version"]

    def _send(self, method: str, path: str, **parts: Any) -> httpx2.Response:
        try:
            while (answer := self._http.request(method, path, **parts)).status_code == 429:
                time.sleep(int(answer.headers.get("retry-after", 1)))
        except httpx2.TransportError as error:
            raise TunegateError(f"Cannot reach the server at {self.url} ({error}). Is it running?", 503) from None
        except UnicodeEncodeError:
            raise TunegateError("The text is not UTF-8.") from None
        if answer.is_error:
            content = self._json(answer)
            raise TunegateError(
                str(content.get("error", content) if isinstance(content, dict) else content), answer.status_code
            )
        return answer

    def _json(self, answer: httpx2.Response) -> Any:
        try:
            return answer.json()
        except ValueError:
            raise TunegateError(f"{self.url} answered {answer.status_code}: {answer.text[:200]}", 503) from None

    def admin(self, method: str, route: str, body: Any = None, **query: Any) -> Any:
        return self.call(method, f"/admin/{route}", body, **query)

    def spec(self, system: str | None) -> Spec:
        return Spec.model_validate(self.admin("GET", "spec", system=system))

    def translate(self, texts: Sequence[str], fields: Mapping[str, str | None]) -> tuple[list[str], str]:
        """The translations, and the version that made the last of them."""
        translations, version = [], ""
        for start in range(0, len(texts), _TEXTS_A_REQUEST):
            answer = self.call("POST", "/translate", {"q": texts[start : start + _TEXTS_A_REQUEST], **fields})
            translations += answer["translatedText"]
            version = answer["version"]
        return translations, version

    def outcome_of(self, decision: dict[str, Any]) -> dict[str, Any]:
        while decision["state"] in ("queued", "running"):
            time.sleep(_POLL_SECONDS)
            decision = self.admin("GET", f"decisions/{decision['id']}")
        return decision
