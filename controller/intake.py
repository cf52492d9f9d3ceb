"""Moves events from the log, and imports from the CLI, into the knowledge store."""

import itertools
import logging
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress

from pydantic import ValidationError

from tunegate.controller.memories import current_memories
from tunegate.controller.releasing import announce, await_replicas
from tunegate.controller.workspace import System, Workspace
from tunegate.core import TunegateError, Unit
from tunegate.core.errors import describe
from tunegate.core.readers import placed
from tunegate.core.records import Feedback, Traffic

_EVENTS_AT_ONCE = 100

logger = logging.getLogger(__name__)


class Intake:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._log, self._knowledge = workspace.log, workspace.knowledge
        self._draining, self._publishing = threading.Lock(), threading.Lock()

    def drain(self) -> None:
        with self._draining:
            while self._take_feedback() + self._take_traffic() >= _EVENTS_AT_ONCE:
                pass

    def store_import(
        self,
        system: System,
        units: Iterable[Unit],
        name: str = "",
        test: bool = False,
        preview: bool = False,
        key: str = "",
    ) -> tuple[int | None, int]:
        """All or nothing. Returns the import's id and how many examples were new, once the replicas have them."""
        id, added = self._knowledge.ledger.add_import(
            system.spec.name, units, name, test=test, preview=preview, key=key
        )
        if not preview:
            self.share()
        if id:
            system.note_arrival(added, urgent=True)
        return id, added

    def delete(self, system: System, deleting: Callable[[], int]) -> int:
        deleted = deleting()
        self.share()
        system.note_arrival(0, urgent=True)  # a test set may have changed
        return deleted

    def publish_memories(self, **changes: str) -> int:
        with self._publishing:
            workspace = self._workspace
            specs = [each.spec for each in workspace.systems.values()]
            memories = current_memories(self._knowledge, workspace.store, specs, workspace.snapshot.memories)
            return announce(workspace, memories=memories, **changes)

    def share(self) -> None:
        edition = self.publish_memories()
        await_replicas(self._workspace, lambda beat: beat.edition >= edition)

    def _take_feedback(self) -> int:
        deliveries = self._log.consume("feedback", _EVENTS_AT_ONCE)
        for delivery in deliveries:
            try:
                event = Feedback.model_validate_json(delivery.payload)
            except ValidationError as error:
                logger.warning("Set aside an unreadable feedback event: %s", describe(error))
                self._knowledge.ledger.keep_unreadable(delivery.payload)
                continue
            added = self._knowledge.ledger.add_feedback(event)
            if added and event.system in self._workspace.systems:
                self._workspace.systems[event.system].note_arrival(added)
        if deliveries:
            # Replicas read these from the stream until a snapshot has them.
            self.publish_memories(absorbed=deliveries[-1].position)
            self._log.acknowledge("feedback", [delivery.position for delivery in deliveries])
        return len(deliveries)

    def _await_labels(self, system: System, event: Traffic) -> None:
        rows, units = system.kind.rows(system.spec), list[Unit]()  # type: ignore[attr-defined]
        for input in itertools.compress(event.inputs, event.ids):
            with suppress(TunegateError):  # it may be scored without what an example needs, such as its time
                units += placed(rows.units([input]), event.domain)
        if joined := self._knowledge.ledger.await_labels(event.system, units):
            system.note_arrival(joined)

    def _take_traffic(self) -> int:
        if deliveries := self._log.consume("traffic", _EVENTS_AT_ONCE):
            events = []
            for delivery in deliveries:
                with suppress(ValidationError):
                    events.append(Traffic.model_validate_json(delivery.payload))
            systems = self._workspace.systems
            self._knowledge.traffic.add(events, [name for name, each in systems.items() if each.stream])
            for event in (each for each in events if each.ids and each.system in systems):
                self._await_labels(systems[event.system], event)
            self._log.acknowledge("traffic", [delivery.position for delivery in deliveries])
        return len(deliveries)
