"""Turns the settings into systems whose models are fetched and pinned."""

import logging
from collections.abc import Mapping

from tunegate.controller.knowledge import Knowledge
from tunegate.core import Settings, Spec, TunegateError
from tunegate.core.access import hash_key
from tunegate.core.home import Home
from tunegate.core.registry import Registry
from tunegate.core.settings import SystemSettings
from tunegate.core.snapshot import REPLICAS, SNAPSHOT, Offering, Snapshot

logger = logging.getLogger(__name__)


def prepare_systems(
    wanted: Mapping[str, SystemSettings], recorded: Mapping[str, Spec], registry: Registry
) -> tuple[list[Spec], dict[str, str]]:
    """The systems that can start, and for each of the others the reason."""
    specs, unavailable = [], {}
    for name, table in wanted.items():
        kind = registry.kinds[table.kind]
        try:
            spec = kind.prepare(name, table.model_extra or {}, recorded.get(name))
        except TunegateError as error:
            if error.status != 503:
                raise
            unavailable[name] = str(error)
            continue
        for metric in kind.metrics(spec):
            registry.metrics[metric]  # raises for one that no plugin provides
        specs.append(spec)
    return specs, unavailable


def register_systems(wanted: Mapping[str, SystemSettings], settings: Settings, knowledge: Knowledge) -> Snapshot:
    """Records the systems and writes the snapshot from which replicas and the controller boot."""
    recorded = knowledge.inventory.specs()
    specs, unavailable = prepare_systems(wanted, recorded, Registry(settings))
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
        knowledge.inventory.register(spec)
    home = Home(settings)
    snapshot = Snapshot(
        installation=home.installation(),
        key_hashes=[hash_key(home.admin_key())],
        systems={spec.name: Offering(spec=spec, release=knowledge.inventory.release(spec)) for spec in specs},
        unavailable=unavailable,
    )
    home.artifacts().remove(REPLICAS)
    home.artifacts().write(SNAPSHOT, snapshot)
    return snapshot
