"""Reports traffic in batches, off the request path. It is a sample, and may be lost."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from tunegate.core.events import TRAFFIC_FLUSH_SECONDS, EventLog, LogUnavailable
from tunegate.core.records import GENERAL, MOST_TRAFFIC_CHARACTERS, Traffic

MOST_TEXTS_A_FLUSH = 100
_MOST_DOMAINS_A_FLUSH = 100
_MOST_ROWS_A_FLUSH = 20_000
_INPUTS_AN_EVENT = 500  # the stream is bounded by its number of events


class TrafficReporter:
    def __init__(self, log: EventLog, keep_text: bool) -> None:
        self._log = log
        self._most_texts = MOST_TEXTS_A_FLUSH if keep_text else 0
        self._lock = threading.Lock()
        self._pending: dict[tuple[str, str], Traffic] = {}

    def record(self, system: str, domain: str, texts: Sequence[str], routed: bool | None = None) -> None:
        """`routed` is whether the router knew their domain, if it was asked."""
        with self._lock:
            if (system, domain) not in self._pending:
                if len(self._pending) >= _MOST_DOMAINS_A_FLUSH:
                    return
                self._pending[system, domain] = Traffic(system=system, domain=domain, count=0)
            event = self._pending[system, domain]
            event.count += len(texts)
            event.routed += len(texts) * (routed is True)
            event.unknown += len(texts) * (routed is False)
            event.inputs += [
                text[:MOST_TRAFFIC_CHARACTERS] for text in texts[: self._most_texts - len(event.inputs)]
            ]

    def record_rows(self, system: str, inputs: Sequence[Any], ids: Sequence[str]) -> None:
        """Far more are kept than of texts, since a rare class must be among them, and labels may come by id."""
        with self._lock:
            if not (event := self._pending.get((system, GENERAL))):
                event = self._pending[system, GENERAL] = Traffic(system=system, count=0)
            room = _MOST_ROWS_A_FLUSH - len(event.inputs) if self._most_texts else 0
            event.count += len(inputs)
            event.inputs += inputs[:room]
            event.ids += ids[:room]

    def flush(self) -> None:
        with self._lock:
            events, self._pending = self._pending.values(), {}
        if events:
            with suppress(LogUnavailable):
                self._log.append("traffic", [part.model_dump_json() for event in events for part in _parts(event)])

    def keep_flushing(self, stop: threading.Event) -> None:
        while not stop.wait(TRAFFIC_FLUSH_SECONDS):
            self.flush()
        self.flush()


def _parts(event: Traffic) -> Iterator[Traffic]:
    for start in range(0, len(event.inputs) or 1, _INPUTS_AN_EVENT):
        part = {name: getattr(event, name)[start : start + _INPUTS_AN_EVENT] for name in ("inputs", "ids")}
        yield event.model_copy(update=part | dict.fromkeys(("count", "routed", "unknown") if start else (), 0))
