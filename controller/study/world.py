"""A study as a policy meets it: what is on offer in each step, and what each choice really brings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, NamedTuple

from tunegate.controller.analysis import price_of
from tunegate.controller.monitor import domain_weights
from tunegate.controller.study.outcomes import Outcomes
from tunegate.controller.study.records import Link
from tunegate.core import BASE, Terms, Utility

Scenario = Literal["A", "B"]
Served = tuple[str, ...]
"""The version of each domain."""

WEEK = 7
"""In steps."""


class Offer(NamedTuple):
    """An adaptation on all of a domain's data that the policy has not tried."""

    after: int
    link: Link
    new: int


@dataclass
class Course:
    """What a policy has done so far. Each list has an entry for each past step."""

    served: Served
    taken: list[Offer | None] = field(default_factory=list)
    costs: list[float] = field(default_factory=list)
    gained: list[float] = field(default_factory=list)
    """Served quality above the base model's, weighted."""

    @property
    def step(self) -> int:
        return len(self.taken) + 1

    @property
    def adaptations(self) -> list[Offer]:
        return [*filter(None, self.taken)]


Policy = Callable[[Course, Sequence[Offer]], Offer | None]


class World:
    def __init__(self, outcomes: Outcomes, scenario: Scenario) -> None:
        self.outcomes, self.design, self.domains = outcomes, outcomes.design, outcomes.domains
        self.steps, self.start = range(1, len(self.design.arrivals) + 1), (BASE,) * len(self.domains)
        self._scenario = scenario
        self.weights, self.latest, self.gated = cache(self._weights), cache(self._latest), cache(self._gated)

    def play(self, policy: Policy, utility: Utility) -> Course:
        course = Course(self.start)
        for step in self.steps:
            offers = self.offers(course)
            choice = policy(course, offers) if offers else None
            moves = self.moves(course.served, step, [each.link.step for each in offers], utility)
            course.served, cost = moves[choice.link.step if choice else None]
            course.taken.append(choice)
            course.costs.append(cost)
            course.gained.append(self._quality(course.served, step) - self._quality(self.start, step))
        return course

    def offers(self, course: Course) -> list[Offer]:
        tried = {each.link.domain: each.link.step for each in course.adaptations}
        spans = ((tried.get(link.domain, 0), link) for link in self.latest(course.step))
        return [self.offer(after, link) for after, link in spans if after < link.step]

    def offer(self, after: int, link: Link) -> Offer:
        return Offer(after, link, sum(len(each.examples) for each in self.design.between(after, link)))

    def moves(
        self, served: Served, step: int, links: Sequence[int], utility: Utility
    ) -> dict[int | None, tuple[Served, float]]:
        """For waiting and for each link: what then serves, and the cost. The planner's model charges alike."""
        gains = {link: {self.outcomes.metric.name: self.gain(served, link, step)} for link in links}
        missed = {link: utility.missing(gain) for link, gain in gains.items()}
        dearest, price = max(missed.values(), default=0.0), price_of(Terms(0), utility)
        return {None: (served, dearest)} | {
            link: (self.gated(served, link)[0], utility.acting(price, gain) + dearest - missed[link])
            for link, gain in gains.items()
        }

    def gain(self, served: Served, link: int, step: int) -> float:
        """What is realised, where the gate would promote."""
        weights = self.weights(step)
        return sum(weights[domain] * gain for domain, gain in self.gated(served, link)[1].items())

    def _gated(self, served: Served, link: int) -> tuple[Served, dict[str, float]]:
        version, metric = self.outcomes.study.links[link].name, self.outcomes.metric.name
        serving = dict(zip(self.domains, served, strict=True))
        verdicts = {domain: self.outcomes.verdict(version, other, domain) for domain, other in serving.items()}
        won = {domain: verdict.gains()[metric] for domain, verdict in verdicts.items() if verdict.better}
        return tuple(version if domain in won else other for domain, other in serving.items()), won

    def _latest(self, step: int) -> list[Link]:
        return [*{link.domain: link for link in self.design.links if link.step <= step}.values()]

    def _weights(self, step: int) -> dict[str, float]:
        """In scenario B, each domain's share of the rows a week of steps before, so a planner knows them ahead."""
        known = self._scenario == "B" and WEEK < step <= len(self.steps) + WEEK
        return domain_weights(self.design.arrivals[step - WEEK - 1] if known else {}, self.domains)

    def _quality(self, served: Served, step: int) -> float:
        weighted = zip(served, self.weights(step).items(), strict=True)
        return sum(weight * self.outcomes.quality(version, domain) for version, (domain, weight) in weighted)
