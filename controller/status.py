"""The reports behind `status` and `versions`. They run no model."""

import time
from contextlib import suppress
from typing import Any

from tunegate.controller.guard import SetAside
from tunegate.controller.monitor import Census, domain_weights
from tunegate.controller.weighing import lacking
from tunegate.controller.workspace import System, Workspace
from tunegate.core import BASE
from tunegate.core.patience import within
from tunegate.core.snapshot import live_replicas

_STEPS_SHOWN = 8
_DAY_SECONDS = 24 * 3600
_LEAST_UNKNOWN, _TIMES_THE_USUAL = 30, 3


class Reports:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._knowledge = workspace, workspace.knowledge
        self._needs: dict[str, tuple[object, dict[str, dict[str, int]]]] = {}

    def status(self, tenant: str | None = None) -> dict[str, Any]:
        workspace = self._workspace
        return {
            "systems": {name: self._system(system) for name, system in workspace.visible(tenant).items()},
            "unavailable": {} if tenant else workspace.snapshot.unavailable,
            "replicas": [] if tenant else live_replicas(workspace.store),
            "set_aside": {} if tenant else workspace.registry.set_aside,
            "event_log": "redis" if workspace.settings.redis_url else "sqlite",
        }

    def versions(self, system: System) -> dict[str, Any]:
        spec, inventory = system.spec, self._knowledge.inventory
        generation, tests = self._knowledge.examples.generation(spec.name)
        releases = inventory.releases(spec)
        serving = {domain: releases[-1].version_for(domain) for domain in (*tests, *releases[-1].domains)}
        versions = [
            record
            | {
                "serves": [domain for domain, version in serving.items() if version == record["name"]],
                "default": releases[-1].default == record["name"],
                "quality": self._knowledge.scores.matrix(spec, generation, dict.fromkeys(tests, record["name"])),
            }
            for record in [{"name": BASE}, *(version.model_dump() for version in inventory.versions(spec))]
            if record["name"] != BASE or releases[0].default == BASE
        ]
        return {"system": spec.name, "versions": versions, "releases": releases}

    def _system(self, system: System) -> dict[str, Any]:
        spec, knowledge = system.spec, self._knowledge
        release = knowledge.inventory.release(spec)
        stored, traffic = knowledge.examples.counts(spec.name), knowledge.traffic.counts(spec.name)
        generation, tests = knowledge.examples.generation(spec.name)
        needs, weights = self._domain_needs(system, generation), domain_weights(traffic, tests)
        domains = {
            domain: {
                "pairs": stored.get(domain, 0),
                **needs.get(domain, {"new": 0, "test": 0, "lacking": None}),
                "version": release.version_for(domain),
                "traffic": traffic.get(domain, 0),
                "weight": weights.get(domain, 0.0),
                "drift": system.drift.get(domain),
            }
            for domain in sorted({*stored, *traffic})
        }
        serving = {domain: release.version_for(domain) for domain in tests}
        return {
            "kind": spec.kind,
            "options": spec.options,
            "mode": system.mode,
            "paused": knowledge.inventory.paused(spec.name),
            "pairs": sum(stored.values()),
            "release": release,
            "quality": knowledge.scores.matrix(spec, generation, serving),
            "signatures": {metric.name: metric.signature for metric in system.metrics},
            "generation": generation,
            "domains": domains,
            "activity": system.activity,
            "awaiting": [decision.id for decision in knowledge.history.in_state("awaiting", spec.name)],
            "jobs": [decision.id for decision in knowledge.history.in_state("pending", spec.name)],
            "routing": self._routing(spec.name),
            "error": system.error,
            "set_aside": system.set_aside(),
        } | (
            {"steps": self._steps(system), "unmatched": knowledge.ledger.unmatched(spec.name)}
            if system.stream
            else {}
        )

    def _routing(self, name: str) -> dict[str, Any] | None:
        """Of the last day's requests that named no domain."""
        if not (router := self._workspace.snapshot.routers.get(name)):
            return None
        routed, unknown = self._knowledge.traffic.routing(name, time.time() - _DAY_SECONDS)
        expected = router.usual_unknown * (routed + unknown)
        new_topic = unknown >= _LEAST_UNKNOWN and unknown >= _TIMES_THE_USUAL * expected
        return {"routed": routed, "unknown": unknown, "usual_unknown": router.usual_unknown, "new_topic": new_topic}

    def _steps(self, system: System) -> dict[int, dict[str, float]]:
        """The served version's quality in the latest labelled ones."""
        serving = self._knowledge.inventory.release(system.spec).default
        return dict([*self._knowledge.steps.tracks(system.spec).get(serving, {}).items()][-_STEPS_SHOWN:])

    def _domain_needs(self, system: System, generation: int) -> dict[str, dict[str, int]]:
        """A census reads every example, so it is taken again only when something has changed."""
        name = system.spec.name
        learned = self._knowledge.inventory.next_version(name), self._knowledge.decks.state(name)
        state = self._knowledge.ledger.state(name), generation, learned
        if system.hangs:
            return {}
        if name not in self._needs or self._needs[name][0] != state:
            try:
                self._needs[name] = (
                    state,
                    within(self._workspace.settings.plugin_seconds, lambda: self._count(system)),
                )
            except Exception:  # a plugin's fault, which the loop reports
                return {}
        return self._needs[name][1]

    def _count(self, system: System) -> dict[str, dict[str, int]]:
        census = Census(self._workspace, system)

        def least_lacking(domain: str) -> int:
            found = []
            for tactic in (each for each in system.tactics.values() if not hasattr(each, "start")):
                with suppress(SetAside):
                    found.append(lacking(census, tactic, domain))
            return min(found, default=0)

        return {
            domain: {
                "new": len(it.new),
                "test": len(census.tests.get(domain, ())),
                "lacking": least_lacking(domain),
            }
            for domain, it in census.situations.items()
        }
