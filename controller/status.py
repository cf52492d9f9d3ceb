"""The reports behind `status` and `versions`. They run no model."""

from typing import Any

from tunegate.controller.choice import lacking
from tunegate.controller.monitor import Census, domain_weights
from tunegate.controller.workspace import System, Workspace
from tunegate.core import BASE
from tunegate.core.snapshot import live_replicas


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
            "error": system.error,
        }

    def _domain_needs(self, system: System, generation: int) -> dict[str, dict[str, int]]:
        """A census reads every example, so it is taken again only when something has changed."""
        name = system.spec.name
        learned = self._knowledge.inventory.next_version(name), self._knowledge.decks.state(name)
        state = self._knowledge.ledger.state(name), generation, learned
        if name not in self._needs or self._needs[name][0] != state:
            census = Census(self._workspace, system)
            needs = {
                domain: {
                    "new": len(situation.new),
                    "test": len(census.tests.get(domain, ())),
                    "lacking": min((lacking(census, each, domain) for each in system.tactics.values()), default=0),
                }
                for domain, situation in census.situations.items()
            }
            self._needs[name] = state, needs
        return self._needs[name][1]
