"""Replays every policy over a stream's study, and sums up."""

import statistics
from collections.abc import Mapping
from functools import cache
from typing import Any

from tunegate.controller.registration import metrics_of, utility_of
from tunegate.controller.streams.study.accuracy import Examination
from tunegate.controller.streams.study.folder import StreamStudy
from tunegate.controller.streams.study.outcomes import StreamOutcomes
from tunegate.controller.streams.study.planning import Planner
from tunegate.controller.streams.study.world import Course, World
from tunegate.core import Settings, TunegateError
from tunegate.core.registry import Registry
from tunegate.core.settings import SystemSettings
from tunegate.fip.streams.published import Aip, LookAhead


class StreamSimulation:
    def __init__(self, study: StreamStudy, settings: Settings) -> None:
        self._study, self._design, self._registry = study, study.design, Registry(settings)
        self._tactic, self._horizon = (
            self._registry.tactics_for(self._design.spec.kind)[self._design.tactic],
            settings.loop.horizon,
        )
        self.utility = utility_of(self._design.spec, SystemSettings(), self._registry)
        every = metrics_of(self._design.spec, self._registry)
        # The scores of a metric that depends on the options were measured with the study's.
        self.metrics = [it.name for it in every if not hasattr(self._registry.metrics[it.name], "for_system")]
        self.outcomes = StreamOutcomes(study, every[0])
        self.examination = Examination(self.outcomes, self._tactic, self.metrics)
        self._aip = cache(lambda step: Aip(self.outcomes.aid(step, step), self.metrics))
        self._root = cache(lambda step: LookAhead(self.outcomes.aid(step, step), self.metrics, "root"))
        self._gates = {every[0].signature: self._planners(self.outcomes)}

    def _planners(self, outcomes: StreamOutcomes) -> tuple[StreamOutcomes, Planner, Planner, Planner]:
        known = outcomes, self._tactic, self.metrics
        ours, ripple = Planner(*known, self._horizon), Planner(*known, self._horizon, self._root)
        return outcomes, ours, ripple, Planner(*known, 1, self._aip)

    def world(self, changes: Mapping[str, Any]) -> World:
        spec = self._design.spec
        for name in changes.keys() - self.utility.prices().keys():
            raise TunegateError(f"{name!r} cannot be set here. These can: {', '.join(self.utility.prices())}.")
        spec = spec.model_copy(update={"options": spec.options | dict(changes)})
        gate = metrics_of(spec, self._registry)[0]
        if gate.signature not in self._gates:
            self._gates[gate.signature] = self._planners(StreamOutcomes(self._study, gate))
        return World(self._gates[gate.signature][0], spec, self._tactic, self.utility)

    def courses(self, world: World) -> dict[str, Course]:
        _, ours, ripple, paper = next(each for each in self._gates.values() if each[0] is world.outcomes)
        planners = {
            "tunegate": ours.policy(world),
            "myopic": ours.policy(world, 1),
            "ripple": ripple.policy(world),
            "paper": paper.policy(world),
        }
        policies = planners | world.baselines() | {"optimum": world.optimum()}
        return {name: world.play(policy) for name, policy in policies.items()}

    def tally(self, world: World, course: Course) -> dict[str, Any]:
        run, metric, taken = self._study.run, self.metrics[0], [it for it in course.choices if it.adapted]
        pairs = zip(world.steps, course.served, strict=True)
        gained = [run(model).track[step][metric] - run(world.start).track[step][metric] for step, model in pairs]
        return {
            "cost": sum(course.costs),
            "adaptations": len(taken),
            "seconds": sum(run(each.step).model.seconds for each in taken),
            "mean_gain": statistics.fmean(gained),
            "final_gain": gained[-1],
            "steps": {
                it.step: "promoted" if world.outcomes.promotes(it.serving, it.step) else "rejected" for it in taken
            },
        }
