"""How long a decision takes: writing the model, and Storm's parsing, building and solving.

python -m benchmarks.planner
"""

import statistics
import time
from dataclasses import replace

from tests.support.planning import random_problem
from tunegate.controller.planner import plan
from tunegate.plugins.paper_utility import PaperUtility, Prices

HORIZON = 10
PROBLEMS = 30


def main() -> None:
    print("utility    tactics  median ms  slowest ms")
    for name, utility in (("paper", PaperUtility(Prices())), ("every term", None)):
        for tactics in (1, 3, 7):
            milliseconds = []
            for seed in range(PROBLEMS):
                problem = random_problem(seed, HORIZON, tactics, budget=1 + seed % 12, possible=1)
                started = time.perf_counter()
                plan(replace(problem, utility=utility or problem.utility))
                milliseconds.append(1000 * (time.perf_counter() - started))
            print(f"{name:<10} {tactics:>7} {statistics.median(milliseconds):>10.1f} {max(milliseconds):>11.1f}")


if __name__ == "__main__":
    main()
