"""Runs the backfill and the simulation of a stream."""

from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from typing import Any

from tunegate.cli.files import replacing
from tunegate.cli.progress import counter
from tunegate.cli.study_folders import claimed, refuse_foreign
from tunegate.controller.registration import prepare_system
from tunegate.controller.streams.study.backfill import Backfill
from tunegate.controller.streams.study.folder import StreamStudy
from tunegate.controller.streams.study.simulation import StreamSimulation
from tunegate.controller.study.accuracy import summary
from tunegate.controller.study.folder import CACHE
from tunegate.controller.study.report import grid_means, render
from tunegate.core import Settings
from tunegate.core.readers import format_of
from tunegate.core.registry import Registry
from tunegate.core.settings import SystemSettings


def run_backfill(table: Path, out: Path, options: Mapping[str, Any], settings: Settings) -> dict[str, Any]:
    refuse_foreign(out, StreamStudy.is_in(out))
    registry = Registry(settings)
    with counter("backfill") as report:
        report(f"reading {table.name}")
        spec = prepare_system("study", SystemSettings.read({**options, "table": table}, "study"), None, registry)
        reading = format_of(table, registry.readers.values(), spec.kind).read(table, spec)
        units = [*reading.examples]
        whole = [unit for unit in units if unit.input is not None and unit.label is not None]
        reading.skipped["no label"] += len(units) - len(whole)
        backfill = Backfill(spec, whole, spec.options.get("delay", 0), settings, out / CACHE)
        study = StreamStudy.begin(out, backfill.design())
        with claimed(out):
            steps, remaining = study.design.steps, study.remaining()
            for done, step in enumerate(remaining, len(steps) - len(remaining)):
                report(f"{done} of {len(steps)} models")
                study.add(backfill.run(study, step))
    return {
        "study": str(out),
        "metric": study.design.metrics[0],
        "step": spec.options.get("step"),
        "steps": len(steps),
        "adaptations": len(steps),
        "rows": sum(len(study.run(step).roots) for step in steps),
        "skipped": +reading.skipped,
        "failed": {},
        "untested": {},
        "checks": {},
    }


def run_simulation(
    path: Path, settings: Settings, changes: Mapping[str, Any], grid: bool, report: Path
) -> dict[str, Any]:
    study = StreamStudy(path)
    with counter("simulate") as note, replacing(report) as page:
        note("the policies")
        simulation = StreamSimulation(study, settings)
        world = simulation.world(changes)
        courses = simulation.courses(world)
        note("the predictors")
        predictions, runs = simulation.examination.gains(), [*map(study.run, study.design.steps)]
        result: dict[str, Any] = {
            "system": study.design.spec.name,
            "metric": simulation.metrics[0],
            "steps": len(world.steps),
            "scenario": None,
            "prices": world.prices(),
            "policies": {name: simulation.tally(world, course) for name, course in courses.items()},
            "predictors": {name: summary(found) for name, found in predictions.items()},
            **simulation.examination.published(),
            "seconds": {
                "model": fmean(run.model.seconds for run in runs),
                "sketch": fmean(run.sketch.seconds if run.sketch else 0 for run in runs),
            },
            "report": str(report),
        }
        cells, prices = [], getattr(simulation.utility, "grid", ()) if grid else ()
        for number, cell in enumerate(prices, 1):
            note(f"{number} of the grid's {len(prices)} cells")
            world = simulation.world({**changes, **cell})
            cells.append({name: simulation.tally(world, it) for name, it in simulation.courses(world).items()})
        if cells:
            costs = ({name: it["cost"] for name, it in cell.items()} for cell in cells)
            result["grid"] = grid_means(cells)
            result["cells"] = [{"prices": it, "costs": found} for it, found in zip(prices, costs, strict=True)]
        page.write(render(result, {name: it.costs for name, it in courses.items()}, predictions).encode())
    return result
