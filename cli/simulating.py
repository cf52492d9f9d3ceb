"""Runs a simulation at the prices asked for, and writes its report."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tunegate.cli.files import replacing
from tunegate.cli.progress import counter
from tunegate.controller.study.accuracy import summary
from tunegate.controller.study.folder import Study
from tunegate.controller.study.report import grid_means, render
from tunegate.controller.study.simulation import Simulation, balanced_accuracy
from tunegate.controller.study.world import Scenario
from tunegate.core import Settings, Utility
from tunegate.core.registry import Registry
from tunegate.fip.cards import read_pack

_BY_THE_POINT = {"cost": 1, "regret": 2, "missed_opportunity": 2, "by_the_point": True}
GRID = [_BY_THE_POINT | {"threshold": tenths / 10} for tenths in range(1, 11)]
"""FLEXICO's, section VI-E. Its costs of 5 and 10 multiply every price alike, so they change no choice."""


def paper_utility(settings: Settings, prices: dict[str, Any]) -> Utility:
    """A study has no traffic, so the other utilities have nothing to price."""
    table = settings.plugins.get("paper", {}) | prices
    return Registry(settings.model_copy(update={"plugins": settings.plugins | {"paper": table}})).utilities["paper"]


def run_simulation(
    path: Path, settings: Settings, scenario: Scenario, cards: Sequence[Path], grid: bool, report: Path
) -> dict[str, Any]:
    study, utility = Study(path), paper_utility(settings, {})
    simulation = Simulation(study, settings, scenario, [deck for each in cards for deck in read_pack(each).decks])
    with counter("simulate") as note, replacing(report) as page:
        note("the policies")
        courses = simulation.courses(utility)
        note("the predictors")
        predictions, first = simulation.predictions(), simulation.first_decisions(utility)
        result: dict[str, Any] = {
            "system": study.design.spec.name,
            "metric": study.design.metrics[0],
            "steps": len(study.design.arrivals),
            "scenario": scenario,
            "prices": utility.prices(),
            "policies": {name: simulation.tally(course) for name, course in courses.items()},
            "predictors": {name: summary(found) for name, found in predictions.items()},
            "first_decisions": {"cases": len(first), "balanced_accuracy": balanced_accuracy(first)},
            "checks": simulation.outcomes.checks(),
            "report": str(report),
        }
        cells = []
        for number, prices in enumerate(GRID if grid else (), 1):
            note(f"{number} of the grid's {len(GRID)} prices")
            played = simulation.courses(paper_utility(settings, prices))
            cells.append({name: simulation.tally(course) for name, course in played.items()})
        if cells:
            result["grid"] = grid_means(cells)
        page.write(render(result, {name: it.costs for name, it in courses.items()}, predictions).encode())
    return result
