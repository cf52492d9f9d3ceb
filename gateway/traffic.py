"""Reports traffic in batches, off the request path. It is a sample, and may be lost."""

import threading
from collections.abc import Sequence
from contextlib import suppress

from tunegate.core.events import EventLog, LogUnavailable
from tunegate.core.records import Traffic

FLUSH_SECONDS = 1.0
MOST_TEXTS_A_FLUSH = 100
_MOST_DOMAINS_A_FLUSH = 100
_MOST_CHARACTERS = 500


class TrafficReporter:
    def __init__(self, log: EventLog, keep_text: bool) -> None:
        self._log = log
        self._most_texts = MOST_TEXTS_A_FLUSH if keep_text else 0
        self._lock = threading.Lock()
        self._pending: dict[tuple[str, str], Traffic] = {}

    def record(self, system: str, domain: str, texts: Sequence[str]) -> None:
        with self._lock:
            if (system, domain) not in self._pending:
                if len(self._pending) >= _MOST_DOMAINS_A_FLUSH:
                    return
                self._pending[system, domain] = Traffic(system=system, domain=domain, count=0)
            event = self._pending[system, domain]
            event.count += len(texts)
            event.inputs += [text[:_MOST_CHARACTERS] for text in texts[: self._most_texts - len(event.inputs)]]

    def flush(self) -> None:
        with self._lock:
            events, self._pending = self._pending.values(), {}
        if events:
            with suppress(LogUnavailable):
                self._log.append("traffic", [event.model_dump_json() for event in events])

    def keep_flushing(self, stop: threading.Event) -> None:
        while not stop.wait(FLUSH_SECONDS):
            self.flush()
        self.flush()
