"""Decides whether a caller may go on."""

import math
import time
from collections import Counter
from collections.abc import Callable, Mapping
from urllib.parse import urlsplit

from fastapi import Request

from tunegate.core import Settings
from tunegate.core.access import Key, Scope, header_key, is_loopback, require_key
from tunegate.core.errors import Busy

ANONYMOUS = Key(id="anonymous")
_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-", "x-real-ip")


class Callers:
    """For the event loop's thread only. Each replica allows its share of a key's rate."""

    def __init__(self, settings: Settings, keys: Callable[[], Mapping[str, Key]]) -> None:
        self._settings, self._keys = settings, keys
        self._allowances: dict[str, tuple[float, float]] = {}
        self.characters: Counter[str] = Counter()
        """By key, since this replica started."""

    def admit(self, request: Request, given: str | None, scope: Scope, *, status_if_absent: int = 401) -> Key:
        secret = secret_of(request, given)
        anonymous = not secret and scope == "translate"
        if anonymous and self._is_local(request):
            return ANONYMOUS
        if anonymous and self._settings.anonymous_translation:
            key = ANONYMOUS
        else:
            key = require_key(secret, self._keys(), scope, status_if_absent=status_if_absent)
        self._count(key)
        return key

    def needs_no_key(self, request: Request) -> bool:
        return self._settings.anonymous_translation or self._is_local(request)

    def _count(self, key: Key) -> None:
        """A minute's requests may come at once."""
        rate = key.requests_per_minute or self._settings.requests_per_minute
        most, now = max(1, rate / self._settings.replicas), time.monotonic()
        left, then = self._allowances.get(key.maker or key.id, (most, now))
        left = min(most, left + (now - then) * most / 60)
        if left < 1:
            seconds = math.ceil((1 - left) * 60 / most)
            raise Busy(f"This key is over its limit of {rate:,} requests a minute.", seconds, status=429)
        self._allowances[key.maker or key.id] = left - 1, now

    def _is_local(self, request: Request) -> bool:
        """On this machine, talking straight to a loopback server, and not a page from elsewhere in its browser."""
        try:
            hosts = request.url.hostname, urlsplit(request.headers.get("origin", "//localhost")).hostname
        except ValueError:
            return False
        proxied = any(header.startswith(_PROXY_HEADERS) for header in request.headers)
        return all(map(is_loopback, (self._settings.host, *hosts))) and not proxied


def secret_of(request: Request, given: str | None) -> str | None:
    return header_key(request.headers.get("authorization")) or given
