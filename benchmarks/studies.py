"""Pools the predictors' errors and the policies' costs over several studies.

python -m benchmarks.studies STUDY [STUDY ...] --cards FILE

The shipped cards are left out, since they come from these studies too.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from tunegate.cli.simulating import GRID, paper_utility
from tunegate.controller.study.accuracy import summary
from tunegate.controller.study.folder import Study
from tunegate.controller.study.simulation import Simulation, balanced_accuracy
from tunegate.core import Settings
from tunegate.fip.cards import read_pack

_FLAT = [{"cost": cost, "threshold": threshold} for cost in (1, 5, 10) for threshold in (0.2, 0.5, 0.8)]
_REPLAYS = {"grid, A": ("A", GRID), "grid, B": ("B", GRID), "default": ("A", [{}]), "flat prices": ("A", _FLAT)}


def show(title: str, figures: object) -> None:
    print(title, json.loads(json.dumps(figures), parse_float=lambda text: round(float(text), 3)), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", type=Path, nargs="+")
    parser.add_argument("--cards", type=Path, required=True)
    asked, settings = parser.parse_args(), Settings(loop={"cards": False})
    decks, pooled, first = read_pack(asked.cards).decks, defaultdict(list), []
    replays = {(path, it): Simulation(Study(path), settings, it, decks) for path in asked.studies for it in "AB"}
    for number, path in enumerate(asked.studies):
        simulation = replays[path, "A"]
        show(f"{path.name} checks", simulation.outcomes.checks())
        for name, found in simulation.predictions().items():
            show(f"{path.name} {name}", {key: summary(found)[key] for key in ("pcc", "mae", "coverage")})
            pooled[name] += [
                it._replace(run=1000 * number + it.run, domain=f"{path.name} {it.domain}") for it in found
            ]
        first += simulation.first_decisions(paper_utility(settings, {}))
    for name, found in pooled.items():
        figures = summary(found)
        by_domain = fmean(each["pcc"] for each in figures.pop("domains").values() if each["pcc"] is not None)
        show(name, figures | {"mean_pcc_of_domains": by_domain, "chosen": sorted({*figures["chosen"].values()})})
    show("first decisions", [len(first), sum(paid for paid, _ in first), balanced_accuracy(first)])
    for title, (scenario, grid) in _REPLAYS.items():
        tallies = defaultdict(list)
        for simulation in (replays[path, scenario] for path in asked.studies):
            for prices in grid:
                for name, course in simulation.courses(paper_utility(settings, prices)).items():
                    tallies[name].append(simulation.tally(course))
        for name, found in tallies.items():
            keys = "cost", "adaptations", "seconds", "mean_gain"
            show(f"{title}: {name}", {key: fmean(each[key] for each in found) for key in keys})


if __name__ == "__main__":
    main()
