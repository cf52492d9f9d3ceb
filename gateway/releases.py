"""Keeps a replica's loaded models in step with the published releases."""

import logging
import threading
import uuid
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from tunegate.core import BASE, Model, Spec, TunegateError
from tunegate.core.artifacts import ArtifactStore
from tunegate.core.errors import describe
from tunegate.core.events import EventLog, LogUnavailable
from tunegate.core.records import Release
from tunegate.core.registry import Registry
from tunegate.core.snapshot import (
    HEARTBEAT_SECONDS,
    REPLICAS,
    Heartbeat,
    Offering,
    load_version,
    read_snapshot,
)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Served:
    """A release with all its versions loaded. A request holds one of these from start to end."""

    spec: Spec
    release: Release
    models: Mapping[str, Model]


class Releases:
    def __init__(self, store: ArtifactStore, registry: Registry, threads: int) -> None:
        self._store, self._registry, self._threads = store, registry, threads
        self._replica = uuid.uuid4().hex[:8]
        self._failures: dict[str, str] = {}
        self.served: Mapping[str, Served] = {}
        self.snapshot = read_snapshot(store)
        self.catch_up()

    def get(self, name: str) -> Served:
        for system, served in self.served.items():
            if system.lower() == name.lower():
                return served
        for system, reason in (self.snapshot.unavailable | self._failures).items():
            if system.lower() == name.lower():
                raise TunegateError(f"{system} is not available. {reason}", 503)
        raise TunegateError(f"{name[:80]} is not served here. Served: {', '.join(sorted(self.served))}.")

    def catch_up(self) -> None:
        self.snapshot = read_snapshot(self._store)
        for name, offering in self.snapshot.systems.items():
            served = self.served.get(name)
            base_is_broken = not served and name in self._failures
            if not base_is_broken and (not served or served.release != offering.release):
                self._switch(name, offering)
                self._beat()

    def keep_beating(self, stop: threading.Event) -> None:
        """Apart from `follow`, so that a replica that is slow to load does not seem dead."""
        while not stop.wait(HEARTBEAT_SECONDS):
            with suppress(OSError):
                self._beat()

    def _beat(self) -> None:
        releases = {name: served.release.number for name, served in self.served.items()}
        heartbeat = Heartbeat(replica=self._replica, releases=releases, errors=self._failures)
        self._store.write(f"{REPLICAS}/{self._replica}.json", heartbeat, durable=False)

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

    def _switch(self, name: str, offering: Offering) -> None:
        try:
            if name not in self.served:
                base = self._registry.kinds[offering.spec.kind].load(offering.spec, self._threads)
                # If an adapter turns out to be damaged, the base model still answers.
                self.served = {**self.served, name: Served(offering.spec, Release(number=-1), {BASE: base})}
            loaded = self.served[name].models
            models = {
                version: loaded.get(version) or load_version(self._store, loaded[BASE], name, version)
                for version in {BASE, *offering.release.versions()}
            }
        except Exception as error:  # a plugin's or a model's fault must not take the other systems down
            failure = f"Cannot load release {offering.release.number}: {describe(error)}"
            if self._failures.get(name) != failure:
                logger.error("%s: %s", name, failure)
            self._failures = self._failures | {name: failure}
        else:
            self.served = {**self.served, name: Served(offering.spec, offering.release, models)}
            self._failures = {system: text for system, text in self._failures.items() if system != name}
