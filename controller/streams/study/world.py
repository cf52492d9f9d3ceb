"""A stream's study as a policy meets it, the policies that predict nothing, and the oracle."""

import random
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from tunegate.controller.analysis import price_of, utility_within
from tunegate.controller.mdp import split_latency
from tunegate.controller.streams.study.outcomes import StreamOutcomes
from tunegate.core import Forecast, Outlook, Situation, Spec, Tactic, Utility
from tunegate.core.records import GENERAL

_SHARE_BEFORE_THE_REPLAY = 1 / 5  # of the steps that have a model, so a third of all
_CHANCE = 0.5


class Choice(NamedTuple):
    step: int
    serving: int
    adapted: bool


@dataclass
class Course:
    choices: list[Choice] = field(default_factory=list)
    costs: list[float] = field(default_factory=list)
    served: list[int] = field(default_factory=list)
    """The model at the end of each step."""


Policy = Callable[[Course, int, int], bool]
"""Whether to adapt, given the course so far, the step and the model that serves."""


class World:
    def __init__(self, outcomes: StreamOutcomes, spec: Spec, tactic: Tactic, utility: Utility) -> None:
        self.outcomes, self.spec, self.tactic, self.utility = outcomes, spec, tactic, utility
        steps = outcomes.design.steps
        self.start, *self.steps = steps[round(len(steps) * _SHARE_BEFORE_THE_REPLAY) :]
        self.terms = tactic.terms(Situation(spec, GENERAL, [], [], 0))
        self._nothing = dict.fromkeys(outcomes.design.metrics, 0.0)
        self._running = cache(lambda model, step: self.running(outcomes.study.run(model).track[step]))
        self._priced = utility_within(utility, Outlook(0, 1, spec))

    def prices(self) -> Mapping[str, float]:
        return self._priced.prices()

    def running(self, quality: Mapping[str, float]) -> float:
        known = [{metric: Forecast.certain(it) for metric, it in quality.items()}]
        return utility_within(self.utility, Outlook(0, 1, self.spec, known)).running(0, self._nothing)

    def move(self, place: int, serving: int, adapt: bool) -> Iterator[tuple[float, int]]:
        """For each step until the next choice: its cost, and the model that then serves."""
        step = self.steps[place]
        if not adapt:
            yield self._running(serving, step), serving
            return
        latency, late = split_latency(self.terms.latency or 0)
        gains = self.outcomes.study.run(serving).roots[step].gains
        price, made = self._priced.acting(price_of(self.terms, self._priced), gains), serving
        for age, later in enumerate(self.steps[place : place + latency + 1]):
            made = step if age == latency and self.outcomes.promotes(serving, step) else serving
            running = late * self._running(serving, later) + (1 - late) * self._running(made, later)
            yield running + price * (age == 0), made

    def play(self, policy: Policy) -> Course:
        course, serving = Course(), self.start
        while (place := len(course.costs)) < len(self.steps):
            course.choices.append(Choice(self.steps[place], serving, policy(course, self.steps[place], serving)))
            for cost, then in self.move(place, serving, course.choices[-1].adapted):
                course.costs.append(cost)
                course.served.append(then)
            serving = course.served[-1]
        return course

    def baselines(self) -> dict[str, Policy]:
        """The thesis's, section 6.2.1."""

        def reactive(_: Course, step: int, serving: int) -> bool:
            features = self.outcomes.study.run(serving).roots[step].features
            return self.running({metric: features[f"now.{metric}"] for metric in self._nothing}) > 0

        return {
            "never": lambda *_: False,
            "periodic": lambda *_: True,
            "reactive": reactive,
            "random": lambda _, step, __: random.Random(step).random() < _CHANCE,
        }

    def optimum(self) -> Policy:
        """Knows every outcome beforehand."""

        @cache
        def best(place: int, serving: int) -> tuple[float, bool]:
            def total(adapt: bool) -> float:
                costs, models = zip(*self.move(place, serving, adapt), strict=True)
                return float(sum(costs)) + best(place + len(costs), models[-1])[0]

            return (
                min((total(adapt), adapt) for adapt in (False, True)) if place < len(self.steps) else (0.0, False)
            )

        for place in reversed(range(len(self.steps))):  # from the end, so that the recursion stays shallow
            for serving in (self.start, *self.steps[:place]):
                best(place, serving)
        return lambda course, _, serving: best(len(course.costs), serving)[1]
