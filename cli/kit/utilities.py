"""Checks of a utility."""

import math
from typing import Any

from tunegate.cli.kit.bench import Bench
from tunegate.cli.kit.findings import Checks, expect
from tunegate.cli.kit.samples import Sample
from tunegate.controller.analysis import price_of, utility_within
from tunegate.controller.mdp import Option, Problem
from tunegate.controller.planner import plan
from tunegate.core import NOP, Forecast, Outlook, Terms, Utility

_HORIZON = 3
_GAINS = -100, -5, -0.5, 0, 0.5, 5, 100
_TERMS = Terms(seconds=60)


def check_utility(utility: Any, bench: Bench) -> Checks:
    return bench.on_samples("utility", utility, _on_sample)


def _on_sample(general: Any, sample: Sample) -> Checks:
    scores = sample.scored.scores

    def utility() -> Utility:
        quality = {metric: Forecast(max(0, it - 2), it, min(100, it + 2)) for metric, it in scores.items()}
        return utility_within(general, Outlook(1.0, _HORIZON, sample.system.spec, [quality] * _HORIZON))

    def prices() -> None:
        for name, price in utility().prices().items():
            expect(isinstance(name, str) and isinstance(price, int | float), f"{name!r} is {price!r}")

    def costs() -> None:
        within = utility()
        for points in _GAINS:
            gain, price = dict.fromkeys(scores, float(points)), price_of(_TERMS, within)
            found = [("price", price), ("acting", within.acting(price, gain)), ("missing", within.missing(gain))]
            for method, cost in (*found, *(("running", within.running(step, gain)) for step in range(_HORIZON))):
                expect(0 <= cost < math.inf, f"{method} gave {cost} for a gain of {points}")

    def solves() -> None:
        within, branches = utility(), [dict.fromkeys(scores, points) for points in (-1.0, 3.0, 10.0)]
        options = [Option(f"after {it}", price_of(_TERMS, within), it, lambda *_: branches) for it in (0, 1)]
        solved = plan(Problem(options, within, [*scores], _HORIZON, budget=2)).costs
        expect(solved.keys() == {NOP, "after 0", "after 1"}, f"it weighed only {', '.join(solved)}")
        expect(all(map(math.isfinite, solved.values())), f"the expected costs are {solved}")

    yield "its prices are named numbers", prices
    yield "its costs are finite and not negative", costs
    yield "Storm solves a problem with it", solves
