"""Keeps each system's router, which gives a domain to requests that name none, in step with its examples."""

import threading
import uuid

from tunegate.controller.releasing import announce
from tunegate.controller.workspace import Activity, System, Workspace
from tunegate.core import BASE
from tunegate.core.records import GENERAL
from tunegate.core.snapshot import Routing

_EXAMPLES_A_DOMAIN = 3000
_LEAST_EXAMPLES = 20
_MOST_DOMAINS = 200
_GROWTH_FOR_A_NEW_ONE = 1.25

_writing = threading.Lock()


def refresh_router(workspace: Workspace, system: System) -> None:
    """There is one only once some named domain has been adapted."""
    spec, knowledge = system.spec, workspace.knowledge
    if not hasattr(system.monitor, "router"):
        return
    counts = sorted(knowledge.examples.counts(spec.name).items(), key=lambda each: -each[1])[:_MOST_DOMAINS]
    sizes = {domain: min(count, _EXAMPLES_A_DOMAIN) for domain, count in counts if count >= _LEAST_EXAMPLES}
    adapted = any(release.versions() != {BASE} for release in knowledge.inventory.releases(spec))
    before, (deletions, _) = workspace.snapshot.routers.get(spec.name), knowledge.ledger.state(spec.name)
    fresh = {}
    if adapted and sizes.keys() - {GENERAL}:
        if before and (before.deletions, before.sizes.keys()) == (deletions, sizes.keys()):
            grown = (size >= _GROWTH_FOR_A_NEW_ONE * before.sizes[domain] for domain, size in sizes.items())
            if not any(grown):
                return
        system.activity = Activity(doing="learning to tell the domains apart")
        inputs = {
            it: [each.input for each in knowledge.examples.latest(spec.name, it, size)]
            for it, size in sizes.items()
        }
        content, usual_unknown = system.monitor.router(inputs)
        workspace.store.write_bytes(artifact := f"routers/{uuid.uuid4().hex}", content)
        fresh[spec.name] = Routing(artifact=artifact, sizes=sizes, deletions=deletions, usual_unknown=usual_unknown)
    if fresh or before:
        with _writing:
            others = {name: each for name, each in workspace.snapshot.routers.items() if name != spec.name}
            announce(workspace, routers=others | fresh)
