"""Reads a history and its test sets, and runs their study on a private Ray."""

import logging
import signal
from collections import Counter
from pathlib import Path
from typing import Any

from tunegate.cli.local_ray import local_ray
from tunegate.cli.progress import counter
from tunegate.cli.selection import recorded_systems, wanted_systems
from tunegate.cli.study_folders import claimed, refuse_foreign
from tunegate.controller.registration import prepare_systems
from tunegate.controller.study import backfill
from tunegate.controller.study.design import draw_up
from tunegate.controller.study.folder import CACHE, Study
from tunegate.controller.study.outcomes import finished_outcomes
from tunegate.core import Settings, Spec, TunegateError, Unit
from tunegate.core.readers import format_of, placed
from tunegate.core.registry import Registry
from tunegate.core.settings import SystemSettings, usable_cores

logger = logging.getLogger(__name__)


def run_backfill(
    history: Path, tests: Path | None, out: Path, step: int, checks: int, settings: Settings
) -> dict[str, Any]:
    study, skipped = begin_study(history, tests, out, step, settings)
    with claimed(out):
        _complete(study, checks, settings)
    design, outcomes = study.design, finished_outcomes(study, Registry(settings))
    return {
        "study": str(out),
        "metric": design.metrics[0],
        "steps": len(design.arrivals),
        "adaptations": len(design.links),
        "failed": {
            link.name: error for link in design.links if (error := study.trial(link.name).recipe.get("error"))
        },
        "rows": len(outcomes.fid()),
        "skipped": skipped,
        "untested": design.untested,
        "checks": outcomes.checks(),
    }


def begin_study(
    history: Path, tests: Path | None, out: Path, step: int, settings: Settings
) -> tuple[Study, Counter[str]]:
    """Also says how many rows were left out, by reason."""
    refuse_foreign(out, Study.is_in(out))
    registry, skipped = Registry(settings), Counter[str]()
    spec = _spec(settings, registry, out)

    def read(file: Path, domain: str | None = None) -> list[Unit]:
        reading = format_of(file, registry.readers.values(), spec.kind).read(file, spec)
        units = [*placed(reading.examples, domain)]
        faults = [registry.kinds[spec.kind].fault(unit.input, unit.label) for unit in units]
        skipped.update(reading.skipped + Counter(filter(None, faults)))
        return [unit for unit, fault in zip(units, faults, strict=True) if not fault]

    files = sorted(file for file in tests.iterdir() if file.is_file() and file.name[0] != ".") if tests else []
    if tests and not files:
        raise TunegateError(f"{tests} holds no test sets. Each is a file named after its domain, such as news.tsv.")
    supplied = [unit for file in files for unit in read(file, _domain_of(file))]
    rows = read(history)
    tested, taught = ({str(unit.domain) for unit in units} for units in (supplied, rows))
    if tested and rows and not tested & taught:
        raise TunegateError(
            f"The test sets ({_some(tested)}) are of none of the history's domains ({_some(taught)})."
        )
    if tested - taught:
        logger.warning("These test sets are of no domain in the history, but count: %s.", _some(tested - taught))
    if tested and taught - tested:
        logger.warning("These domains have no test set, so pairs are held out: %s.", _some(taught - tested))
    tactic = next(each for each in registry.tactics_for(spec.kind).values() if not hasattr(each, "start"))
    design, examples = draw_up(spec, tactic, rows, supplied, step, settings, out / CACHE)
    return Study.begin(out, design, examples), skipped


def _domain_of(file: Path) -> str:
    return Path(file.name.lower().removesuffix(".gz")).stem.removesuffix(".test")


def _some(domains: set[str]) -> str:
    return ", ".join(sorted(domains)[:20])


def _spec(settings: Settings, registry: Registry, out: Path) -> Spec:
    """On the model that the study began with, or else the one that this home serves."""
    recorded = recorded_systems(settings)
    if Study.is_in(out):
        begun = Study(out).design.spec
        recorded[begun.name] = begun
    only_named = {name: table for name, table in settings.systems.items() if name in (settings.pairs or [name])}
    wanted = wanted_systems(settings.model_copy(update={"systems": only_named}), recorded)
    wanted = {name: table for name, table in wanted.items() if table.kind == SystemSettings().kind} or wanted
    if len(wanted) != 1:
        raise TunegateError(f"A study is of one system. Choose with --pair: {', '.join(wanted)}.")
    specs, unavailable = prepare_systems(wanted, recorded, registry)
    for reason in filter(None, (*unavailable.values(), *(spec.cannot_learn for spec in specs))):
        raise TunegateError(reason)
    return specs[0]


def _complete(study: Study, checks: int, settings: Settings) -> None:
    if not (tasks := backfill.remaining(study, checks)):
        return
    cores = settings.loop.threads or usable_cores()
    workers = min(cores, 1 + len({link.domain for link in study.design.links}))
    wanted, ended = Counter(task.sort for task in tasks), Counter[str]()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the workers are ended too
    with local_ray(direct_ingress=False), counter("backfill") as report:
        from tunegate.controller.study.workers import run_on_ray

        def note(task: backfill.Task) -> None:
            ended[task.sort] += 1
            report(", ".join(f"{ended[sort]} of {count} {sort}" for sort, count in wanted.items()))

        run_on_ray(study, tasks, settings, workers, cores // workers, note)
