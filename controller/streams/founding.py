"""Starts a system from a table: its rows are imported, and a stream's first version is made from them."""

import tempfile
from pathlib import Path

from tunegate.controller.knowledge import Knowledge
from tunegate.controller.streams.roots import first_unseen_step
from tunegate.core import BASE, Job, Settings, Situation, Spec, StreamMonitor, Tactic, TunegateError, Version
from tunegate.core.home import Home
from tunegate.core.readers import format_of, placed
from tunegate.core.records import GENERAL, Release
from tunegate.core.registry import Registry
from tunegate.core.settings import usable_cores


def founding_tactic(registry: Registry, kind: str) -> Tactic | None:
    return next((it for it in registry.tactics_for(kind).values() if hasattr(it, "afresh")), None)


def found(spec: Spec, table: Path | None, knowledge: Knowledge, registry: Registry, settings: Settings) -> None:
    """Records the system. If that fails, nothing of it is kept."""
    kind, batch = registry.kinds[spec.kind], None
    if table:
        units = placed(format_of(table, registry.readers.values(), spec.kind).read(table, spec).examples, None)
        sound = (unit for unit in units if not kind.fault(unit.input, unit.label))
        batch, _ = knowledge.ledger.add_import(spec.name, sound, table.name, test=False, preview=False)
    try:
        has_a_model = spec.served_elsewhere or knowledge.inventory.releases(spec)
        tactic = None if has_a_model else founding_tactic(registry, spec.kind)
        if tactic and isinstance(monitor := kind.monitor(spec, Home(settings).cache / spec.name), StreamMonitor):
            _make_first_version(spec, tactic, monitor, knowledge, settings)
        knowledge.inventory.register(spec)
    except BaseException:
        if batch:
            knowledge.ledger.undo_import(spec.name, batch)
        raise


def _make_first_version(
    spec: Spec, tactic: Tactic, monitor: StreamMonitor, knowledge: Knowledge, settings: Settings
) -> None:
    """There is nothing to gate it against, and no rollback leads further back."""
    examples, earlier = knowledge.examples.newest(spec, monitor.window)
    split, name = monitor.split(examples, {}), knowledge.inventory.next_version(spec.name)
    if GENERAL not in split.tests:
        lacking = split.missing_tests[GENERAL]
        raise TunegateError(f"{spec.name} lacks {lacking:,} rows for a test set, and needs more to learn from.")
    situation = Situation(spec, GENERAL, split.training, [], settings.loop.time_cap_seconds)
    with tempfile.TemporaryDirectory() as folder:
        job = Job(situation, None, Path(folder), settings.loop.threads or usable_cores(), 0, lambda _: None)
        try:
            recipe = tactic.execute(job)
        except TunegateError as error:
            held = len(split.tests[GENERAL])
            raise TunegateError(f"Beside the {held:,} newest, which test {spec.name}, {error}.") from None
        Home(settings).artifacts().put_version(spec.name, name, Path(folder))
    first_step = first_unseen_step(monitor.timeline(examples, earlier, []), split.tests[GENERAL])
    version = Version(
        name=name, parent=BASE, domain=GENERAL, tactic=tactic.name, decision=0, recipe=recipe, first_step=first_step
    )
    with knowledge.transaction():
        knowledge.inventory.add_version(spec, version)
        knowledge.examples.mark_tried(spec, split.training, 0, harmful=False)
        knowledge.inventory.add_release(spec, Release(number=0, default=name, reason="the first model"))
        knowledge.inventory.register(spec)
