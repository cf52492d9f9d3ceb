"""Compares each domain's latest traffic with its labelled data, or else with the system's."""

from contextlib import suppress

from tunegate.controller.guard import Guarded, SetAside
from tunegate.controller.jobs import pending
from tunegate.controller.workspace import System, Workspace
from tunegate.core import Features

_EXAMPLES_TO_DRIFT_FROM = 1000
_INPUTS_TO_MEASURE = 500


class DriftWatch:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._knowledge = workspace, workspace.knowledge
        self._measured_at: dict[tuple[str, str], tuple[int, int]] = {}
        self._guards: dict[str, Guarded] = {}

    def refresh(self) -> None:
        self._knowledge.traffic.expire(self._workspace.settings.keep_traffic_text)
        for name, system in self._workspace.systems.items():
            pending(self._workspace, system)  # their files expire with the traffic
            stored, traffic = self._knowledge.examples.counts(name), self._knowledge.traffic.counts(name)
            drift = {domain: found for domain, found in system.drift.items() if domain in traffic}
            for domain, count in traffic.items():
                amounts = count, sum(stored.values())
                if stored and not system.spec.cannot_learn and self._measured_at.get((name, domain)) != amounts:
                    with suppress(SetAside):
                        drift |= self._measure(system, domain, domain if domain in stored else None)
                        self._measured_at[name, domain] = amounts
            system.drift = drift

    def _measure(self, system: System, domain: str, against: str | None) -> dict[str, Features]:
        name, settings = system.spec.name, self._workspace.settings
        known = self._knowledge.examples.latest(name, against, _EXAMPLES_TO_DRIFT_FROM)
        if not (inputs := self._knowledge.traffic.inputs(name, domain)[-_INPUTS_TO_MEASURE:]):
            return {}
        limits = settings.plugin_seconds, settings.loop.time_cap_seconds
        guard = self._guards.setdefault(name, Guarded(system.spec, "drift measure of", *limits))
        return {domain: guard.attempt(lambda: system.monitor.drift(inputs, known))}
