"""The policies that predict nothing (FLEXICO, section VI-E), and the oracle."""

import heapq
import random
from collections.abc import Callable, Sequence

from tunegate.controller.study.world import Course, Offer, Policy, Served, World
from tunegate.core import Utility

_PERIOD = 2
_CHANCE = 0.5
_STEPS_OF_SENTENCES = 5
_GOOD_ENOUGH = 85
_MOST_STATES = 2000


def baselines(world: World) -> dict[str, Policy]:
    """Unless it says otherwise, each adapts the domain with the most new data."""
    enough = _STEPS_OF_SENTENCES * sum(world.design.arrivals[0].values())

    def when(due: Callable[[int], bool]) -> Policy:
        return lambda course, offers: _largest(offers) if due(course.step) else None

    def reactive(course: Course, offers: Sequence[Offer]) -> Offer | None:
        quality = dict(zip(world.domains, map(world.outcomes.quality, course.served, world.domains), strict=True))
        worst = min(offers, key=lambda offer: quality[offer.link.domain])
        return worst if quality[worst.link.domain] < _GOOD_ENOUGH else None

    return {
        "never": when(lambda step: False),
        "periodic": when(lambda step: step % _PERIOD == 0),
        "exponential": when(lambda step: step > 1 and step.bit_count() == 1),
        "random": when(lambda step: random.Random(step).random() < _CHANCE),
        "sentence-count": lambda _, offers: _largest(offers) if sum(it.new for it in offers) >= enough else None,
        "reactive": reactive,
    }


def _largest(offers: Sequence[Offer]) -> Offer:
    return max(offers, key=lambda offer: offer.new)


def optimum(world: World, utility: Utility, rivals: Sequence[Course]) -> Course:
    """The cheapest course, given every outcome beforehand. It is exact unless a step has too many states."""
    best = min(rivals, key=lambda course: sum(course.costs))
    bound = sum(best.costs)
    # What serves, and which of the latest links were tried, decide all later costs.
    states: dict[tuple[Served, frozenset[int]], tuple[float, tuple[int | None, ...]]] = {
        (world.start, frozenset()): (0.0, ())
    }
    for step in world.steps:
        latest, before, states = frozenset(link.step for link in world.latest(step)), states, {}
        for (served, tried), (spent, path) in heapq.nsmallest(
            _MOST_STATES, before.items(), key=lambda it: it[1][0]
        ):
            for link, (then, cost) in world.moves(served, step, sorted(latest - tried), utility).items():
                state = then, latest & {*tried, link}
                if (link is None or then != served) and spent + cost < states.get(state, (bound,))[0]:
                    states[state] = spent + cost, (*path, link)
    if not states:
        return best
    _, path = min(states.values(), key=lambda each: each[0])
    return world.play(
        lambda so_far, offers: {it.link.step: it for it in offers}.get(path[so_far.step - 1] or 0), utility
    )
