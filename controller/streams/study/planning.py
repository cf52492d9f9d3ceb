"""The policies that predict and plan on a stream, through the code that takes live decisions."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from tunegate.controller.analysis import Circumstances, utility_within
from tunegate.controller.choice import weigh
from tunegate.controller.streams.foresight import Foresight
from tunegate.controller.streams.study.outcomes import StreamOutcomes
from tunegate.controller.streams.study.world import Choice, Course, Policy, World
from tunegate.core import NOP, Outlook, Tactic
from tunegate.core.records import GENERAL


class Planner:
    """Ours knows the AID from before the replay, its sketches, and what came of its own choices.

    One with the thesis's predictors has no sketches, and is given the whole AID so far instead, at no cost.
    """

    def __init__(
        self,
        outcomes: StreamOutcomes,
        tactic: Tactic,
        metrics: Sequence[str],
        horizon: int,
        published: Callable[[int], Any] | None = None,
    ) -> None:
        self._outcomes, self._tactic, self._metrics = outcomes, tactic, metrics
        self._horizon, self._published = horizon, published
        self._foreseen = cache(self._foresee)

    def policy(self, world: World, horizon: int | None = None) -> Policy:
        weights = [{GENERAL: 1.0}] * (horizon or self._horizon)

        def decide(course: Course, step: int, serving: int) -> bool:
            if self._outcomes.features(serving, step)["count.new"] < world.terms.min_new:
                return False
            own = () if self._published else (Choice(world.start, world.start, False), *course.choices)
            foresight, asked = self._foreseen(own, step, serving)
            utility = utility_within(world.utility, Outlook(0, len(weights), world.spec, foresight.course))
            found = foresight.opportunity(asked, world.terms, utility, str(serving))
            return weigh([found], Circumstances(weights, utility, 0, len(weights)), self._metrics)[1].tactic != NOP

        return decide

    def _foresee(self, own: tuple[Choice, ...], step: int, serving: int) -> tuple[Foresight, Any]:
        outcomes, features, rows = self._outcomes, self._outcomes.features(serving, step), []
        if self._published:
            features = {name: it for name, it in features.items() if not name.startswith("promise.")}
        else:
            rows = outcomes.aid(own[0].step + 1, step)
            rows += [outcomes.row(it.serving, it.step, step, adapted=it.adapted) for it in own[1:]]
        predictor = self._published and self._published(step)
        foresight = Foresight(outcomes.design.spec, self._metrics, features, rows, self._horizon, predictor)
        return foresight, foresight.gains(self._tactic, {})
