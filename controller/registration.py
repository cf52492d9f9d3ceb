"""Turns the settings into systems whose models are fetched and pinned."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from tunegate.controller.knowledge import Knowledge
from tunegate.controller.memories import current_memories
from tunegate.controller.offerings import offering, store_ready_made
from tunegate.controller.streams.founding import found
from tunegate.core import Metric, Settings, Spec, TunegateError, Utility
from tunegate.core.access import OWNER, hash_key, system_name, tenant_of
from tunegate.core.errors import describe
from tunegate.core.home import Home
from tunegate.core.registry import Registry
from tunegate.core.settings import SystemSettings
from tunegate.core.snapshot import REPLICAS, SNAPSHOT, Snapshot, write_snapshot

logger = logging.getLogger(__name__)


def metrics_of(spec: Spec, registry: Registry) -> list[Metric]:
    found = [registry.metrics[name] for name in registry.kinds[spec.kind].metrics(spec)]
    return [each.for_system(spec) if hasattr(each, "for_system") else each for each in found]


def utility_of(spec: Spec, table: SystemSettings, registry: Registry) -> Utility:
    name = table.utility or getattr(registry.kinds[spec.kind], "utility", None)
    return registry.utilities[name] if name else registry.utility


def prepare_system(name: str, table: SystemSettings, recorded: Spec | None, registry: Registry) -> Spec:
    """Raises if it names a part that no plugin provides."""
    spec = registry.kinds[table.kind].prepare(name, table.model_extra or {}, recorded)
    metrics_of(spec, registry)
    utility_of(spec, table, registry)
    if table.predictor and not registry.set_aside:  # without it, the built-in one answers
        registry.predictors[table.predictor]
    return spec


def prepare_systems(
    wanted: Mapping[str, SystemSettings], recorded: Mapping[str, Spec], registry: Registry
) -> tuple[list[Spec], dict[str, str]]:
    """The systems that can start, and for each of the others the reason."""
    specs, unavailable = [], {}
    for name, table in wanted.items():
        try:
            specs.append(prepare_system(name, table, recorded.get(name), registry))
        except Exception as error:  # a plugin's fault must not keep the other systems from starting
            may_be_a_plugins = (503, 404) if registry.set_aside else (503,)
            if isinstance(error, TunegateError) and error.status not in may_be_a_plugins:
                raise
            unavailable[name] = describe(error)
    return specs, unavailable


def register_systems(wanted: Mapping[str, SystemSettings], settings: Settings, knowledge: Knowledge) -> Snapshot:
    """Records the systems and writes the snapshot from which replicas and the controller boot."""
    recorded, registry = knowledge.inventory.specs(), Registry(settings)
    for plugin, reason in registry.set_aside.items():
        logger.error("The plugin %s is set aside: %s", plugin, reason)
    specs, unavailable = prepare_systems(wanted, recorded, registry)
    if not specs:
        raise TunegateError(" ".join(dict.fromkeys(unavailable.values())))
    for name, reason in unavailable.items():
        logger.warning("%s is not available. %s", name, reason)
    for spec in specs:
        if spec.cannot_learn:
            logger.warning("%s will serve, but cannot learn yet. %s", spec.name, spec.cannot_learn)
        if (before := recorded.get(spec.name)) and before.base != spec.base:
            logger.warning(
                "%s has another model (revision %s, was %s). Its feedback is kept and will be learned again;"
                " the earlier model's versions return if that model does.",
                *(spec.name, spec.base[:12], before.base[:12]),
            )
    specs += tenant_specs(specs, knowledge.keys.tenants())
    for spec in specs:
        table = not knowledge.inventory.releases(spec) and getattr(wanted.get(spec.name), "table", None)
        found(spec, Path(table) if table else None, knowledge, registry, settings)
    home = Home(settings)
    store, glossaries = home.artifacts(), knowledge.glossaries.all()
    for glossary in glossaries:
        store.write(glossary.artifact, glossary)
    for spec in specs:
        store_ready_made(spec, registry.kinds[spec.kind], knowledge.inventory, store)
    last = store.read(SNAPSHOT, Snapshot)
    snapshot = Snapshot(
        installation=home.installation(),
        keys={**knowledge.keys.by_hash(), hash_key(home.admin_key()): OWNER},
        systems={spec.name: offering(spec, registry.kinds[spec.kind], knowledge.inventory) for spec in specs},
        unavailable=unavailable,
        memories=current_memories(knowledge, store, specs, last.memories if last else {}),
        routers={name: it for name, it in (last.routers if last else {}).items() if name in recorded},
        glossaries=[glossary.artifact for glossary in glossaries],
    )
    store.remove(REPLICAS)
    leftovers = (
        f"{folder}/{name}" for folder in ("memory", "glossaries", "routers") for name in store.names(folder)
    )
    write_snapshot(store, snapshot, leftovers)
    return snapshot


def tenant_specs(specs: Sequence[Spec], tenants: Iterable[str]) -> list[Spec]:
    """Each tenant gets a system of its own for each pair, on the same base model. These are the ones missing."""
    names = {spec.name for spec in specs}
    pairs = [spec for spec in specs if spec.languages and not tenant_of(spec.name)]
    wanted = {system_name(tenant, spec.name): spec for tenant in tenants for spec in pairs}
    return [spec.model_copy(update={"name": name}) for name, spec in wanted.items() if name not in names]
