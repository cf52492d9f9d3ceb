"""Replays every policy over a study, and sums up."""

import statistics
from collections.abc import Sequence
from functools import cache
from typing import Any

from tunegate.controller.cases import shipped_decks
from tunegate.controller.study.accuracy import Examination, Prediction
from tunegate.controller.study.baselines import baselines, optimum
from tunegate.controller.study.folder import Study
from tunegate.controller.study.outcomes import finished_outcomes
from tunegate.controller.study.planning import Planner
from tunegate.controller.study.world import Course, Scenario, World
from tunegate.core import Settings, Utility
from tunegate.core.registry import Registry
from tunegate.fip.background import Library
from tunegate.fip.cards import Deck
from tunegate.fip.feature_sets import AMOUNT, OURS, PUBLISHED


class Simulation:
    def __init__(self, study: Study, settings: Settings, scenario: Scenario, decks: Sequence[Deck] = ()) -> None:
        registry, design = Registry(settings), study.design
        self.outcomes = finished_outcomes(study, registry)
        self.world = World(self.outcomes, scenario)
        every = [deck for deck in (*shipped_decks(registry, settings), *decks) if deck.study != design.digest]

        @cache
        def library(without: str | None) -> Library:
            return Library(every, design.spec, design.tactic, without)

        @cache
        def planner(paper: bool, without: str | None) -> Planner:
            tactic = registry.tactics_for(design.spec.kind)[design.tactic]
            return Planner(self.outcomes, tactic, library(without), settings.loop.horizon, paper=paper)

        self._examination, self._planner = Examination(self.outcomes, library), planner

    def courses(self, utility: Utility) -> dict[str, Course]:
        planners = {"tunegate": self._planner(False, None), "paper": self._planner(True, None)}
        policies = {name: each.policy(self.world, utility) for name, each in planners.items()} | baselines(
            self.world
        )
        played = {name: self.world.play(policy, utility) for name, policy in policies.items()}
        return played | {"optimum": optimum(self.world, utility, [*played.values()])}

    def tally(self, course: Course) -> dict[str, Any]:
        links = [
            link for each in course.adaptations for link in self.outcomes.design.between(each.after, each.link)
        ]
        return {
            "cost": sum(course.costs),
            "adaptations": len(course.adaptations),
            "seconds": sum(self.outcomes.study.trial(link.name).seconds for link in links),
            "mean_gain": statistics.fmean(course.gained),
            "final_gain": course.gained[-1],
            "steps": {step: each.link.domain for step, each in enumerate(course.taken, 1) if each},
        }

    def predictions(self) -> dict[str, list[Prediction]]:
        return {
            "specific": [*self._examination.specific(OURS)],
            "generic": [*self._examination.generic(OURS)],
            "paper": [*self._examination.specific(PUBLISHED)],
            "amount": [*self._examination.specific(AMOUNT)],
        }

    def first_decisions(self, utility: Utility) -> list[tuple[bool, bool]]:
        """For a new system that is given a domain's data up to each link: did it pay, and was it chosen?

        The cards that involve the domain are left out.
        """
        world, found = self.world, []
        for link in world.design.links:
            course = Course(world.start, taken=[None] * (link.step - 1))
            gain = {self.outcomes.metric.name: world.gain(world.start, link.step, link.step)}
            policy = self._planner(False, link.domain).policy(world, utility, fresh=True)
            found.append((utility.missing(gain) > 0, policy(course, [world.offer(0, link)]) is not None))
        return found


def balanced_accuracy(decisions: Sequence[tuple[bool, bool]]) -> float | None:
    """None unless some paid and some did not."""
    right = [[chosen == paid for paid, chosen in decisions if paid == truth] for truth in (True, False)]
    return statistics.fmean(map(statistics.fmean, right)) if all(right) else None
