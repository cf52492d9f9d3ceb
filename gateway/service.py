"""A replica's parts, and the threads that keep them current."""

import threading

from anyio import CapacityLimiter, to_thread

from tunegate.core import Settings, Spec, SystemKind, TunegateError
from tunegate.core.access import Key
from tunegate.core.home import Home
from tunegate.core.records import Feedback
from tunegate.core.registry import Registry
from tunegate.gateway.admission import Admission
from tunegate.gateway.callers import Callers
from tunegate.gateway.controller_link import ControllerLink
from tunegate.gateway.downloads import Downloads
from tunegate.gateway.library import Library
from tunegate.gateway.pairs import Pairs, with_pivots
from tunegate.gateway.releases import Releases
from tunegate.gateway.traffic import TrafficReporter


class Service:
    def __init__(self, settings: Settings) -> None:
        home = Home(settings)
        self.settings = settings
        self.store = home.artifacts()
        self._registry = Registry(settings)
        self.releases = Releases(self.store, self._registry, settings)
        self._log = home.event_log(self.releases.snapshot.installation)
        self.library = Library(self.store, self._log, self.releases)
        self.callers = Callers(settings, lambda: self.releases.snapshot.keys)
        self.admission = Admission()
        self.controller = ControllerLink(self.store)
        self.downloads = Downloads(self.store, self.releases.replica)
        self.traffic = TrafficReporter(self._log, settings.keep_traffic_text)
        self._pairs: dict[str | None, tuple[int, Pairs]] = {}
        self._writers = CapacityLimiter(16)  # threads of their own: a log that hangs must not take translation's
        self._stop = threading.Event()
        self._workers = [
            threading.Thread(target=work, args=(self._stop,), daemon=True)
            for work in (
                lambda stop: self.releases.follow(self._log, stop),
                self.releases.keep_beating,
                self.library.follow,
                self.traffic.keep_flushing,
                self.downloads.keep_sweeping,
            )
        ]
        for worker in self._workers:
            worker.start()

    def pairs(self, key: Key) -> Pairs:
        snapshot = self.releases.snapshot
        if key.tenant not in self._pairs or self._pairs[key.tenant][0] != snapshot.edition:
            self._pairs[key.tenant] = snapshot.edition, Pairs(snapshot, key.tenant)
        return self._pairs[key.tenant][1]

    def offered_pairs(self, key: Key) -> list[tuple[str, str]]:
        sound = {spec.name for spec in self.releases.offered()}
        return with_pivots(pair for name, pair in self.pairs(key).codes.items() if name in sound)

    def kind_of(self, spec: Spec) -> SystemKind:
        return self._registry.kinds[spec.kind]

    async def teach(self, feedback: Feedback) -> None:
        """Returns once the event log has it."""
        await to_thread.run_sync(self._teach, feedback, limiter=self._writers)

    def _teach(self, feedback: Feedback) -> None:
        kind = self.kind_of(self.releases.snapshot.systems[feedback.system].spec)
        for field, examples in (("pairs", feedback.examples), ("rows", feedback.rows)):
            for number, example in enumerate(examples):
                if fault := kind.fault(*example[:2]):
                    raise TunegateError(f"Invalid request: {field}.{number}: {fault}. Nothing was stored.")
        self._log.append("feedback", [feedback.model_dump_json()])

    def close(self) -> None:
        self._stop.set()
        for worker in self._workers:
            worker.join()
        self.releases.close()
        self._log.close()
