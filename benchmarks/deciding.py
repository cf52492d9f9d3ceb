"""The time of one decision on 2,000 new pairs, beside that of their fine-tune, as the corpus grows.

python -m benchmarks.deciding TRAIN.tsv TEST.tsv [OTHER.test.tsv ...] [--tried 2000 20000 200000]

Each decision meets pairs that it has never seen. Scoring a new version is the gate's work, and is left out.
"""

import argparse
import itertools
import random
import statistics
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from benchmarks.common import T5, read, seconds
from tunegate.controller.knowledge import Knowledge
from tunegate.controller.loop import preview
from tunegate.controller.monitor import Observation
from tunegate.controller.registration import register_systems
from tunegate.controller.workspace import Workspace
from tunegate.core import Job, Settings, Unit
from tunegate.core.home import Home

_NEW = 2000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("tests", type=Path, nargs="+")
    parser.add_argument("--tried", type=int, nargs="+", default=[2000, 20_000, 200_000])
    asked = parser.parse_args()
    pairs, chance, numbers = read(asked.train), random.Random(0), itertools.count()
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(home=folder, model=T5, systems={"en-fr": {}})
        register_systems(settings.systems, settings, Knowledge(Home(settings).knowledge))
        workspace = Workspace(settings)
        system, knowledge = workspace.system(None), workspace.knowledge

        def store(rows: Sequence[tuple[str, str]], domain: str, test: bool = False) -> None:
            units = [Unit(*row, domain) for row in rows]
            knowledge.ledger.add_import("en-fr", units, "", test=test, preview=False)

        def unseen(count: int) -> list[tuple[str, str]]:
            drawn = zip(numbers, chance.choices(pairs, k=count), strict=False)
            return [(f"{source} {number}", f"{target} {number}") for number, (source, target) in drawn]

        def try_all() -> None:
            while fresh := [
                it for it in knowledge.examples.in_view(system.spec) if not (it.tried or it.supplied_test)
            ]:
                knowledge.examples.mark_tried(system.spec, fresh, 0, harmful=False)

        def decide() -> float:
            try_all()
            store(unseen(_NEW), "0")
            return seconds(partial(preview, workspace, system))

        for domain, file in enumerate(asked.tests):
            store(read(file), str(domain), test=True)
        seen = Observation(workspace, system)
        for domain in seen.tests:
            seen.scored("base", domain)
        print(f"the process's first decision: {decide():.1f} s")
        situation = Observation(workspace, system).situations["0"]
        job = Job(situation, None, Path(folder) / "adapter", workspace.threads, 0, lambda _: None)
        training = seconds(partial(system.tactics["finetune"].execute, job))
        print(f"a first fine-tune, with nothing to replay: {training:.0f} s")
        for tried in asked.tried:
            store(unseen(max(0, tried - knowledge.examples.counts("en-fr")["0"])), "0")
            taken = statistics.median(decide() for _ in range(3))
            print(f"{tried:>7,} tried: {taken:.2f} s, {taken / training:.1%} of that")


if __name__ == "__main__":
    main()
