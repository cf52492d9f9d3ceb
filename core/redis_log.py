"""The event log on Redis Streams."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from tunegate.core.events import MOST_EVENTS, RETENTION_SECONDS, Delivery, LogUnavailable, Stream

_GROUP = "controller"
_TIMEOUT_SECONDS = 5


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except redis.RedisError as error:
        raise LogUnavailable(error) from error


class RedisLog:
    def __init__(self, url: str, installation: str) -> None:
        # Installations that share a Redis must not consume each other's feedback.
        self._prefix = f"tunegate:{installation}:"
        self._redis = redis.Redis.from_url(
            url,
            decode_responses=True,
            encoding_errors="replace",
            protocol=2,
            socket_timeout=_TIMEOUT_SECONDS,
            socket_connect_timeout=_TIMEOUT_SECONDS,
            retry=Retry(NoBackoff(), 0),  # a retry can repeat an XADD
        )

    def append(self, stream: Stream, payloads: Sequence[str]) -> None:
        key = self._prefix + stream
        with _reported(), self._redis.pipeline(transaction=True) as batch:
            for payload in payloads:
                batch.xadd(key, {"payload": payload})
            if stream in MOST_EVENTS:
                batch.xtrim(key, maxlen=MOST_EVENTS[stream], approximate=False)
                batch.xtrim(key, minid=int((time.time() - RETENTION_SECONDS) * 1000), approximate=False)
            batch.execute()

    def consume(self, stream: Stream, limit: int) -> list[Delivery]:
        key = self._prefix + stream
        with _reported():
            try:
                return self._read_group(key, "0", limit) or self._read_group(key, ">", limit)
            except redis.ResponseError as error:
                if "NOGROUP" not in str(error):
                    raise
                self._redis.xgroup_create(key, _GROUP, id="0", mkstream=True)
                return self._read_group(key, ">", limit)

    def acknowledge(self, stream: Stream, positions: Sequence[str]) -> None:
        if positions:
            key = self._prefix + stream
            with _reported(), self._redis.pipeline(transaction=True) as batch:
                batch.xack(key, _GROUP, *positions)
                batch.xdel(key, *positions)
                batch.execute()

    def tail(self, stream: Stream, after: str | None, seconds: float) -> list[Delivery]:
        milliseconds = max(1, int(seconds * 1000))  # to Redis, 0 means for ever
        with _reported():
            return _deliveries(self._redis.xread({self._prefix + stream: after or "0"}, block=milliseconds))

    def scrub(self) -> None:
        """Redis rewrites its append-only file in the background. A hosted one may refuse the command."""
        with _reported():
            if self._redis.info("persistence").get("aof_enabled"):
                self._redis.bgrewriteaof()

    def close(self) -> None:
        self._redis.close()

    def _read_group(self, key: str, start: str, limit: int) -> list[Delivery]:
        return _deliveries(self._redis.xreadgroup(_GROUP, _GROUP, {key: start}, count=limit))


def _deliveries(reply: Any) -> list[Delivery]:
    # An event that was trimmed while pending comes back without fields.
    return [
        Delivery(position, (fields or {}).get("payload", ""))
        for _, entries in reply
        for position, fields in entries
    ]
