"""The policies that predict and plan, through the code that takes live decisions."""

from collections.abc import Sequence
from functools import cache

from tunegate.controller.analysis import Case, Circumstances, analyze
from tunegate.controller.choice import weigh
from tunegate.controller.experience import Experience, Stock
from tunegate.controller.study.outcomes import Outcomes
from tunegate.controller.study.world import WEEK, Course, Offer, Policy, World
from tunegate.core import BASE, NOP, Situation, Tactic, Utility
from tunegate.fip.background import Library
from tunegate.fip.feature_sets import OURS, PUBLISHED


class Planner:
    """Knows the cards, and the outcomes of the adaptations that it has itself paid for."""

    def __init__(self, outcomes: Outcomes, tactic: Tactic, library: Library, horizon: int, *, paper: bool) -> None:
        self._outcomes, self._tactic, self._library = outcomes, tactic, library
        self._horizon, self._paper, self._metric = horizon, paper, outcomes.metric.name
        self._experience = cache(self._experience_after)

    def policy(self, world: World, utility: Utility, *, fresh: bool = False) -> Policy:
        """A `fresh` one has taken no decision before, whatever the step."""

        def decide(course: Course, offers: Sequence[Offer]) -> Offer | None:
            weights = [world.weights(course.step + min(ahead, WEEK)) for ahead in range(self._horizon)]
            around = Circumstances(weights, utility, world.design.time_cap_seconds, budget=self._horizon)
            experience = self._experience(tuple((each.after, each.link.step) for each in course.adaptations))
            cases = {
                offer.link.domain: (
                    offer,
                    self._case(course, offer, None if fresh else _passed_over(world, course, offer)),
                )
                for offer in offers
            }
            found = [
                analyze(case, experience, around, certain=self._paper)
                for _, case in cases.values()
                if experience.ready or case.stock.new >= case.stock.tried
            ]
            prospects, plan = weigh(found, around, [self._metric])
            return None if plan.tactic == NOP else cases[prospects[0].domain][0]

        return decide

    def _experience_after(self, spans: tuple[tuple[int, int], ...]) -> Experience:
        impacts = [row for span in spans for row in self._outcomes.impacts(*span)]
        sets = PUBLISHED if self._paper else OURS
        return Experience(self._tactic.name, self._tactic.prior, impacts, self._library, [self._metric], sets)

    def _case(self, course: Course, offer: Offer, passed_over: int | None) -> Case:
        outcomes, design, domain = self._outcomes, self._outcomes.design, offer.link.domain
        parent, quality = outcomes.study.parent(offer.after), outcomes.quality
        tried = sum(each.new for each in course.adaptations if each.link.domain == domain)
        # After harmful data, the chain goes on from a version that this policy may never have made.
        made = parent in (BASE, *(each.link.name for each in course.adaptations))
        lately = design.arrivals[max(0, course.step - WEEK) : course.step]
        return Case(
            Stock(domain, offer.new, tried, passed_over),
            tried,
            parent,
            self._tactic.terms(Situation(design.spec, domain, [], [], design.time_cap_seconds)),
            sum(step.get(domain, 0) for step in lately) / len(lately),
            outcomes.features(offer.after, offer.link.step),
            {
                tested: {self._metric: quality(parent, tested) - quality(version, tested) if made else 0.0}
                for tested, version in zip(outcomes.domains, course.served, strict=True)
            },
        )


def _passed_over(world: World, course: Course, offer: Offer) -> int | None:
    links = world.design.between(offer.after, offer.link)
    waits = (step for step, taken in enumerate(course.taken, 1) if not taken and step >= links[0].step)
    first = next(waits, None)
    return first and sum(len(link.examples) for link in links if link.step <= first)
