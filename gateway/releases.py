"""Keeps a replica's loaded models in step with the published releases."""

import asyncio
import logging
import threading
import time
import uuid
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from tunegate.core import BASE, Settings, Spec, TunegateError
from tunegate.core.artifacts import ArtifactStore
from tunegate.core.errors import describe
from tunegate.core.events import EventLog, LogUnavailable
from tunegate.core.records import Release
from tunegate.core.registry import Registry
from tunegate.core.settings import usable_cores
from tunegate.core.snapshot import (
    HEARTBEAT_SECONDS,
    REPLICAS,
    Heartbeat,
    Snapshot,
    is_adapting,
    load_version,
    read_snapshot,
)
from tunegate.gateway.residents import Residents, Served, memory_budget

_RETRY_SECONDS = 30
_NO_RELEASE = Release(number=-1)

logger = logging.getLogger(__name__)


class Releases:
    """The first system is loaded at the start, so that a healthy replica can answer, and the others on demand."""

    def __init__(self, store: ArtifactStore, registry: Registry, settings: Settings) -> None:
        self._store, self._registry = store, registry
        self._threads = settings.threads or max(1, usable_cores() // settings.replicas)
        self._threads_while_adapting = settings.threads or max(1, self._threads // 2)
        self.replica = uuid.uuid4().hex[:8]
        self._reading, self._beating = threading.Lock(), threading.Lock()
        self._edition = -1
        self._residents = Residents(memory_budget(settings))
        self._loader = ThreadPoolExecutor(1, "tunegate-loader")
        self._failures: dict[str, str] = {}
        self._loads: dict[str, asyncio.Future[Served | None]] = {}
        self._starting: dict[str, int] = {}
        self._retry_times: dict[str, float] = {}
        self.snapshot = read_snapshot(store)
        for name in self.snapshot.systems:
            if not self.loaded:
                self._loader.submit(self._load, name).result()

    @property
    def loaded(self) -> Mapping[str, Served]:
        return self._residents.served

    def offered(self) -> list[Spec]:
        """Those that are loaded, or are not known to be broken."""
        offerings = self.snapshot.systems.items()
        return [each.spec for name, each in offerings if name in self.loaded or name not in self._failures]

    async def get(self, name: str) -> Served:
        if (served := self._residents.use(name)) and self._is_current(served):
            return served
        if name not in self._loads:  # all who wait for a system share one load
            self._loads[name] = asyncio.wrap_future(self._loader.submit(self._load, name))
            self._loads[name].add_done_callback(lambda _: self._loads.pop(name))
        if served := await asyncio.shield(self._loads[name]):
            return served
        raise TunegateError(f"{name} is not available. {self._failures.get(name, '')}", 503)

    def refresh(self) -> Snapshot:
        with self._reading:
            self.snapshot = read_snapshot(self._store)
            return self.snapshot

    def acknowledge(self, edition: int) -> None:
        """Tells the controller that all but the models of this snapshot are in use."""
        self._edition = edition
        self._beat()

    def catch_up(self) -> None:
        self.refresh()
        for name, served in self.loaded.items():
            if not (offering := self.snapshot.systems.get(name)):
                self._loader.submit(self._residents.drop, name).result()
            elif served.release != offering.release:
                self._loader.submit(self._update, name).result()

    def close(self) -> None:
        self._loader.shutdown(cancel_futures=True)

    def keep_beating(self, stop: threading.Event) -> None:
        """Apart from `follow`, so that a replica that is slow to load does not seem dead."""
        while not stop.wait(HEARTBEAT_SECONDS):
            self._beat()
            try:
                self._share_cores()
            except Exception as error:  # a plugin's fault must not make the replica seem dead
                logger.warning("Cannot share the cores: %s", describe(error))

    def _share_cores(self) -> None:
        """A tactic runs at low priority, and would get almost nothing from a replica that is busy on every core."""
        threads = self._threads_while_adapting if is_adapting(self._store) else self._threads
        for served in self.loaded.values():
            if use_threads := getattr(served.models[BASE], "use_threads", None):
                use_threads(threads)

    def _beat(self) -> None:
        with self._beating, suppress(OSError):
            offered, offerings = {spec.name for spec in self.offered()}, self.snapshot.systems
            releases = {name: each.release.number for name, each in offerings.items() if name in offered}
            releases |= self._starting | {name: served.release.number for name, served in self.loaded.items()}
            beat = Heartbeat(replica=self.replica, releases=releases, errors=self._failures, edition=self._edition)
            self._store.write(f"{REPLICAS}/{self.replica}.json", beat, durable=False)

    def follow(self, log: EventLog, stop: threading.Event) -> None:
        """The control stream says when to look. Without it, the snapshot is still read at each heartbeat."""
        position = None
        while not stop.is_set():
            try:
                if events := log.tail("control", position, HEARTBEAT_SECONDS):
                    position = events[-1].position
            except LogUnavailable:
                stop.wait(HEARTBEAT_SECONDS)
            try:
                self.catch_up()
            except (OSError, ValueError) as error:
                logger.warning("Cannot use the artifact store: %s", describe(error))

    def _load(self, name: str) -> Served | None:
        """Runs on the loader's thread, as `_update` does."""
        if name in self.loaded and not self._is_current(self.loaded[name]):
            self._residents.drop(name)
        if name in self.loaded or time.monotonic() < self._retry_times.get(name, 0):
            return self.loaded.get(name)
        spec = self.snapshot.systems[name].spec
        try:
            base = self._registry.kinds[spec.kind].load(spec, self._threads)
        except Exception as error:  # a plugin's or a model's fault must not take the other systems down
            self._note_failure(name, f"Cannot load its model: {describe(error)}")
            self._retry_times[name] = time.monotonic() + _RETRY_SECONDS
            self._beat()
            return None
        # From here on a rollback waits for this replica, and one that came earlier is in the snapshot.
        self._starting = {name: _NO_RELEASE.number}
        self._beat()
        with suppress(OSError, ValueError):
            self.refresh()
        # If an adapter turns out to be damaged, the base model still answers.
        return self._switch(Served(spec, _NO_RELEASE, {BASE: base}))

    def _update(self, name: str) -> None:
        if served := self.loaded.get(name):  # unless it was evicted meanwhile
            self._switch(served) if self._is_current(served) else self._load(name)

    def _is_current(self, served: Served) -> bool:
        """Not if its system was removed, and another was added under its name."""
        offering = self.snapshot.systems.get(served.spec.name)
        return not offering or offering.spec.base == served.spec.base

    def _switch(self, served: Served) -> Served:
        name = served.spec.name
        if not (offering := self.snapshot.systems.get(name)):  # it was removed meanwhile
            return served
        try:
            models = {
                version: served.models.get(version) or load_version(self._store, served.models[BASE], name, version)
                for version in (BASE, *offering.standby, *sorted(offering.release.versions()))
            }
        except Exception as error:
            self._note_failure(name, f"Cannot load release {offering.release.number}: {describe(error)}")
        else:
            served = Served(offering.spec, offering.release, models)
            self._failures = {system: text for system, text in self._failures.items() if system != name}
        self._residents.put(served)
        self._starting = {}
        self._beat()
        return served

    def _note_failure(self, name: str, failure: str) -> None:
        if self._failures.get(name) != failure:
            logger.error("%s: %s", name, failure)
        self._failures = self._failures | {name: failure}
