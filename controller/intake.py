"""Moves events from the log, and imports from the CLI, into the knowledge store."""

import logging
import threading
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from tunegate.controller.workspace import System, Workspace
from tunegate.core.errors import describe
from tunegate.core.records import Feedback, Traffic

_EVENTS_AT_ONCE = 100

logger = logging.getLogger(__name__)


class Intake:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._log, self._knowledge = workspace.log, workspace.knowledge
        self._draining = threading.Lock()

    def drain(self) -> None:
        with self._draining:
            while self._take_feedback() + self._take_traffic() >= _EVENTS_AT_ONCE:
                pass

    def store_import(
        self, system: System, examples: Sequence[tuple[Any, Any, str]], test: bool
    ) -> tuple[int, Counter[str]]:
        """All or nothing. Returns how many were stored, and how many were skipped for which reason."""
        faults = [system.kind.fault(input, label) for input, label, _ in examples]
        sound = [example for example, fault in zip(examples, faults, strict=True) if not fault]
        added = self._knowledge.examples.add_imported(system.spec.name, sound, test)
        if added:
            system.note_arrival(added, urgent=True)
        return added, Counter(filter(None, faults)) + Counter({"already stored": len(sound) - added})

    def _take_feedback(self) -> int:
        deliveries = self._log.consume("feedback", _EVENTS_AT_ONCE)
        for delivery in deliveries:
            try:
                event = Feedback.model_validate_json(delivery.payload)
            except ValidationError as error:
                logger.warning("Set aside an unreadable feedback event: %s", describe(error))
                self._knowledge.examples.keep_unreadable(delivery.payload)
                continue
            added = self._knowledge.examples.add_feedback(event)
            if added and event.system in self._workspace.systems:
                self._workspace.systems[event.system].note_arrival(added)
        if deliveries:
            self._log.acknowledge("feedback", [delivery.position for delivery in deliveries])
        return len(deliveries)

    def _take_traffic(self) -> int:
        if deliveries := self._log.consume("traffic", _EVENTS_AT_ONCE):
            events = []
            for delivery in deliveries:
                with suppress(ValidationError):
                    events.append(Traffic.model_validate_json(delivery.payload))
            self._knowledge.traffic.add(events)
            self._log.acknowledge("traffic", [delivery.position for delivery in deliveries])
        return len(deliveries)
