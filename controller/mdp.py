"""Writes a planning problem as a Markov decision process in the PRISM language.

In each step the controller waits or starts a tactic. A tactic is pending for its latency and then lands in one
of three outcomes. Each step costs what the utility says of running, plus the dearest gain that is being missed.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean

from tunegate.core import Gain, Utility

BRANCH_PROBABILITIES = (0.185, 0.63, 0.185)  # extended Pearson-Tukey, for the 5th, 50th and 95th percentile
GOAL = 'R{"cost"}min=? [F "end"]'
PAYING = 'R{"paid"}max=? [F "end"]'
WAIT = "wait"

Branches = Sequence[Gain]


@dataclass(frozen=True)
class Option:
    name: str
    price: float
    latency: int
    """Steps before its result serves. With 0 it serves in the step in which it starts."""
    branches: Callable[[int, int | None], Branches | None]
    """Its gain if started at a step, given the step at which the plan last adapted. None: not possible then."""
    spread: Callable[[int, int | None], Sequence[Gain]] | None = None
    """Equally likely gains, to average the utility over. Three points are too few for a threshold."""
    late: float = 0.0
    """The share of the step in which it lands that passes before it serves."""
    varies: bool = False
    """Whether its gain in a step is that step's, whenever it started."""
    chance: float = 1.0
    """That the gate lets it through, if the gains do not allow for that."""

    def expected(self, value: Callable[[Gain], float], step: int, since: int | None) -> float:
        branches = self.branches(step, since)
        return (
            fmean(map(value, self.spread(step, since))) if branches and self.spread else _expected(value, branches)
        )


@dataclass(frozen=True)
class Problem:
    options: Sequence[Option]
    utility: Utility
    metrics: Sequence[str]
    horizon: int
    budget: int


def split_latency(steps: float) -> tuple[int, float]:
    return int(steps), steps % 1


def start_action(number: int) -> str:
    return f"start_{number}"


def write_prism(problem: Problem) -> str:
    horizon, options = problem.horizon, problem.options
    tables = _Tables(problem)
    budget = min(problem.budget, horizon)
    spent = int(budget < horizon)  # a budget that cannot run out would only multiply the states
    commands = [f"[{WAIT}] step<{horizon} & job=0 -> (step'=step+1);"]
    for number, option in enumerate(options, 1):
        if starts := tables.possible_starts(option):
            started = f"(job'={number}) & (budget'=budget-{spent})"
            commands.append(f"[{start_action(number)}] job=0 & budget>0 & ({starts}) -> {started};")
        pending = f"step<{horizon} & job={number}"
        landed = f"(step'=step+1) & (last'={number}) & (since'=step-age) & (job'=0) & (age'=0)"
        outcomes = " + ".join(f"{p}:{landed} & (outcome'={n})" for n, p in enumerate(BRANCH_PROBABILITIES))
        commands.append(f"[work] {pending} & age<{option.latency} -> (step'=step+1) & (age'=age+1);")
        commands.append(f"[land_{number}] {pending} & age={option.latency} -> {outcomes};")
    commands.append(f"[stay] step={horizon} -> true;")
    return "\n".join(
        [
            "mdp",
            "module controller",
            f"  step : [0..{horizon}] init 0;",
            f"  last : [0..{len(options) + 1}] init 0;     // the tactic that landed last; 0 is none",
            f"  since : [-1..{horizon}] init -1;  // the step at which it started",
            "  outcome : [0..2] init 0;  // its percentile: 5th, 50th or 95th",
            f"  job : [0..{len(options) + 1}] init 0;      // the pending tactic",
            f"  age : [0..{horizon}] init 0;      // steps for which it has been pending",
            f"  budget : [0..{budget + 1}] init {budget};",
            *(f"  {command}" for command in commands),
            "endmodule",
            f'label "end" = step={horizon};',
            'rewards "paid"',
            f"  [{WAIT}] true : 0;",
            *(f"  [{action}] {guard} : {chance!r};" for action, guard, chance in tables.payments()),
            "endrewards",
            'rewards "cost"',
            f"  [{WAIT}] true : 0;",
            *(f"  [{action}] {guard} : {cost!r};" for action, guard, cost in tables.rewards() if _checked(cost)),
            "endrewards",
            "",
        ]
    )


def _checked(cost: float) -> float:
    if not math.isfinite(cost) or cost < 0:
        raise ValueError(f"the utility gave the cost {cost}; costs must be finite and not negative")
    return cost


def _expected(cost: Callable[[Gain], float], branches: Branches | None) -> float:
    if branches is None:
        return 0.0
    return float(sum(p * cost(gain) for p, gain in zip(BRANCH_PROBABILITIES, branches, strict=True)))


class _Tables:
    """The utility's Python functions, tabulated for every state that they can tell apart."""

    def __init__(self, problem: Problem) -> None:
        self._problem, self._utility = problem, problem.utility
        self._nothing = dict.fromkeys(problem.metrics, 0.0)
        self._moments = [(step, since) for step in range(problem.horizon) for since in (None, *range(step))]

    def possible_starts(self, option: Option) -> str:
        return " | ".join(_at(step, since) for step, since in self._moments if option.branches(step, since))

    def payments(self) -> Iterator[tuple[str, str, float]]:
        """For a tactic that starts now, how much of its landing pays."""
        for number, option in enumerate(self._problem.options, 1):
            yield (
                f"land_{number}",
                _at(option.latency, None),
                option.chance * option.expected(partial(self._pays, option), 0, None),
            )

    def _pays(self, option: Option, gain: Gain) -> bool:
        """Whether it saves more in the rest of the horizon than it costs."""
        saved = sum(
            self._utility.missing(gain) + self._run(step, self._nothing) - self._run(step, gain)
            for step in range(option.latency, self._problem.horizon)
        )
        return saved > self._utility.acting(option.price, gain)

    def rewards(self) -> Iterator[tuple[str, str, float]]:
        for step, since in self._moments:
            here = _at(step, since)
            missed = [self._missing(option, step, since) for option in self._problem.options]
            idle = [(here, max(missed, default=0.0)), *self._running(step, since)]
            for action in (WAIT, "work") if any(option.latency for option in self._problem.options) else (WAIT,):
                yield from ((action, guard, cost) for guard, cost in idle)
            for number, option in enumerate(self._problem.options, 1):
                yield start_action(number), here, self._acting(option, step, since)
                if (started := step - option.latency) > (-1 if since is None else since):
                    still_missed = max(0.0, max(missed) - missed[number - 1])
                    running = _expected(partial(self._run_after, option, step), self._gained(option, started, step))
                    yield f"land_{number}", here, still_missed + (1 - option.late) * running
                    yield from ((f"land_{number}", guard, option.late * cost) for guard, cost in idle[1:])

    def _acting(self, option: Option, step: int, since: int | None) -> float:
        return option.expected(partial(self._utility.acting, option.price), step, since)

    def _missing(self, option: Option, step: int, since: int | None) -> float:
        return option.chance * option.expected(self._utility.missing, step, since)

    def _running(self, step: int, since: int | None) -> Iterator[tuple[str, float]]:
        if since is None:
            yield _at(step, since), self._run(step, self._nothing)
            return
        for number, option in enumerate(self._problem.options, 1):
            for outcome, gain in enumerate(self._gained(option, since, step)):
                yield f"{_at(step, since)} & last={number} & outcome={outcome}", self._run_after(option, step, gain)

    def _gained(self, option: Option, started: int, step: int) -> Branches:
        """Above today's quality. As in the FID, a chain of adaptations stands for one on all their data."""
        return option.branches(step if option.varies else started, None) or [self._nothing] * len(
            BRANCH_PROBABILITIES
        )

    def _run_after(self, option: Option, step: int, gained: Gain) -> float:
        rejected = self._run(step, self._nothing) if option.chance < 1 else 0.0
        return option.chance * self._run(step, gained) + (1 - option.chance) * rejected

    def _run(self, step: int, gained: Gain) -> float:
        return float(self._utility.running(step, gained))


def _at(step: int, since: int | None) -> str:
    return f"step={step} & since={-1 if since is None else since}"
