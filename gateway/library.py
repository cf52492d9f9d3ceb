"""Keeps a replica's keys, memories and glossaries in step with the snapshot and the feedback stream."""

import logging
import sqlite3
import threading
import time
from collections import OrderedDict
from contextlib import suppress

from pydantic import ValidationError

from tunegate.core.artifacts import ArtifactStore
from tunegate.core.errors import describe
from tunegate.core.events import EventLog, LogUnavailable
from tunegate.core.glossaries import StoredGlossary
from tunegate.core.records import Feedback
from tunegate.core.snapshot import HEARTBEAT_SECONDS, Snapshot, memory_files
from tunegate.engine import Glossary
from tunegate.engine.routing import Router
from tunegate.gateway.memory import Memory, StoredEntries
from tunegate.gateway.releases import Releases

_POLL_SECONDS = 0.1
_MOST_EVENTS_REMEMBERED = 10_000

logger = logging.getLogger(__name__)


class Terms:
    """A glossary, ready to match."""

    def __init__(self, stored: StoredGlossary) -> None:
        self.stored = stored
        self.by_pair = {(each.source, each.target): Glossary(each.entries) for each in stored.dictionaries}


class Library:
    """It has a thread of its own, so that a correction never waits for a model to load, nor for the controller."""

    def __init__(self, store: ArtifactStore, log: EventLog, releases: Releases) -> None:
        self._store, self._log, self._releases = store, log, releases
        self._files: dict[str, StoredEntries] = {}
        self._terms: dict[str, Terms] = {}
        self._taken: Snapshot | None = None
        self._position: str | None = None
        self._first_positions: OrderedDict[str, str] = OrderedDict()
        self._complaint = ""
        self.memories: dict[str, Memory] = {}
        self.glossaries: dict[str, Terms] = {}
        self.routers: dict[str, Router] = {}
        self._catch_up()

    def follow(self, stop: threading.Event) -> None:
        control, looked = None, time.monotonic()
        while not stop.is_set():
            try:
                if events := self._log.tail("control", control, _POLL_SECONDS):
                    control, looked = events[-1].position, 0
                self._position = self._read_feedback(self.memories, self._position)
            except LogUnavailable:
                stop.wait(_POLL_SECONDS)
            if time.monotonic() - looked > HEARTBEAT_SECONDS:
                looked = time.monotonic()
                self._catch_up()

    def _catch_up(self) -> None:
        try:
            self._take(self._releases.refresh())
            self._complaint = ""
        except (OSError, ValueError, sqlite3.Error) as error:
            # A file that is gone was replaced by a newer snapshot's, unless it stays so.
            if self._complaint == describe(error):
                logger.warning("Cannot use the memories or glossaries: %s", self._complaint)
            self._complaint = describe(error)

    def _take(self, snapshot: Snapshot) -> None:
        if self._taken and self._taken.edition == snapshot.edition:
            return
        self._terms = {
            name: self._terms.get(name) or Terms(StoredGlossary.model_validate_json(self._store.read_bytes(name)))
            for name in snapshot.glossaries
        }
        self.glossaries = {terms.stored.id: terms for terms in self._terms.values()}
        taken = self._taken.routers if self._taken else {}
        self.routers = {
            name: self.routers[name]
            if taken.get(name) == it
            else Router.from_bytes(self._store.read_bytes(it.artifact))
            for name, it in snapshot.routers.items()
        }
        self._files = {
            name: self._files.get(name) or StoredEntries(self._store, name) for name in memory_files(snapshot)
        }
        if not self._taken or (snapshot.memories, snapshot.absorbed) != (
            self._taken.memories,
            self._taken.absorbed,
        ):
            memories = {
                system: Memory([self._files[file.artifact] for file in each.files])
                for system, each in snapshot.memories.items()
            }
            position = snapshot.absorbed
            with suppress(LogUnavailable):
                position = self._read_feedback(memories, position)
            self.memories, self._position = memories, position
        self._taken = snapshot
        self._releases.acknowledge(snapshot.edition)

    def _read_feedback(self, memories: dict[str, Memory], after: str | None) -> str | None:
        deliveries = self._log.tail("feedback", after, 0)
        for delivery in deliveries:
            with suppress(ValidationError):
                feedback = Feedback.model_validate_json(delivery.payload)
                # A retry of an earlier correction must not bring it back.
                if (
                    feedback.examples
                    and self._first_positions.setdefault(feedback.id, delivery.position) == delivery.position
                ):
                    memories.setdefault(feedback.system, Memory()).add(feedback)
        while len(self._first_positions) > _MOST_EVENTS_REMEMBERED:
            self._first_positions.popitem(last=False)
        return deliveries[-1].position if deliveries else after
