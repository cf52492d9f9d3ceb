"""Runs a study's history through a real server, which fine-tunes only when it chooses to, beside the replay.

python -m benchmarks.live STUDY --cards FILE

The shipped cards are left out, since they may come from this study.
"""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

from tests.support.processes import Tunegate
from tunegate.cli.simulating import paper_utility
from tunegate.controller.study.folder import Study
from tunegate.controller.study.simulation import Simulation
from tunegate.core import Settings
from tunegate.fip.cards import read_pack

# A step is a day, as in the replay, but all of them pass within one day's budget.
_CONFIG = "[loop]\ninterval_seconds = 86400\nbudget = 200\ncards = false\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path)
    parser.add_argument("--cards", type=Path, required=True)
    asked = parser.parse_args()
    study = Study(asked.study)
    design, size = study.design, sum(study.design.arrivals[0].values())
    assert design.spec.languages == ("en", "fr")
    qualities, adaptations = [], {}
    with tempfile.TemporaryDirectory() as folder, Tunegate(Path(folder), _CONFIG) as server:
        server.serve("--pair", "en-fr", "--model", design.spec.options["model"]).json("pause")
        server.json("cards", "import", asked.cards.resolve())
        for domain, tests in study.tests.items():
            server.import_pairs([(each.input, each.label) for each in tests], domain, "--test")
        for step in range(len(design.arrivals) + 1):
            rows = [it for it in study.examples.values() if it.id // size == step - 1 and not it.supplied_test]
            for domain in {each.domain for each in rows}:
                pairs = [(each.input, each.label) for each in rows if each.domain == domain]
                server.feedback(pairs, domain).raise_for_status()
            decision = server.json("adapt", "--wait")
            assert not decision["error"], decision["error"]
            qualities.append(statistics.fmean(server.system()["quality"][design.metrics[0]].values()))
            if outcome := decision["outcome"]:
                adaptations[step] = decision["domain"], decision["state"], round(outcome["seconds"])
            print(step, adaptations.get(step, "nop"), f"{qualities[-1] - qualities[0]:+.2f}", flush=True)
    live = {
        "adaptations": len(adaptations),
        "promoted": sum(state == "promoted" for _, state, _ in adaptations.values()),
        "mean_gain": statistics.fmean(qualities[1:]) - qualities[0],
        "final_gain": qualities[-1] - qualities[0],
        "steps": {step: domain for step, (domain, *_) in adaptations.items()},
    }
    simulation = Simulation(study, Settings(loop={"cards": False}), "A", read_pack(asked.cards).decks)
    replayed = simulation.tally(simulation.courses(paper_utility(Settings(), {}))["tunegate"])
    print(json.dumps({"live": live, "replay": replayed}))


if __name__ == "__main__":
    main()
