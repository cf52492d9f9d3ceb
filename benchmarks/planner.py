"""How long a decision takes: writing the model, and Storm's parsing, building and solving.

python -m benchmarks.planner
"""

import statistics
import time
from dataclasses import replace

from tests.support.planning import random_problem
from tunegate.controller.mdp import Problem
from tunegate.controller.planner import plan
from tunegate.plugins.paper_utility import PaperUtility, Prices

HORIZON = 10
PROBLEMS = 30
BUILT_IN = 8


def as_built_in(problem: Problem) -> Problem:
    """Of a translator's tactics only `finetune` can follow another in one plan."""
    first, *others = problem.options
    once = (
        replace(it, branches=lambda step, since, it=it: None if since is not None else it.branches(step, None))
        for it in others
    )
    return replace(problem, options=[first, *once])


def main() -> None:
    print("utility    tactics  median ms  slowest ms")
    for name, utility in (("paper", PaperUtility(Prices())), ("every term", None)):
        for tactics in (1, 3, 7, BUILT_IN):
            milliseconds = []
            for seed in range(PROBLEMS):
                problem = random_problem(seed, HORIZON, tactics, budget=1 + seed % 12, possible=1)
                problem = as_built_in(problem) if tactics == BUILT_IN else problem
                started = time.perf_counter()
                plan(replace(problem, utility=utility or problem.utility))
                milliseconds.append(1000 * (time.perf_counter() - started))
            print(f"{name:<10} {tactics:>7} {statistics.median(milliseconds):>10.1f} {max(milliseconds):>11.1f}")


if __name__ == "__main__":
    main()
