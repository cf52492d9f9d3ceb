"""Builds the AID (the thesis, section 5.3): a model at each step, measured in every later one."""

import hashlib
import itertools
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pydantic_core import to_json

from tunegate.controller.forecasting import added_features, finite
from tunegate.controller.registration import metrics_of
from tunegate.controller.scored import Scored, score_outputs
from tunegate.controller.streams.aid import LONGEST_LOOK_AHEAD
from tunegate.controller.streams.founding import founding_tactic
from tunegate.controller.streams.roots import Served, first_unseen_step, promise, root_features, sketch_scored
from tunegate.controller.streams.study.folder import Design, Made, Root, Run, StreamStudy
from tunegate.controller.study.design import MOST_STEPS
from tunegate.controller.tally import Tally
from tunegate.core import Example, Features, Settings, Situation, Spec, StreamMonitor, Timeline, TunegateError, Unit
from tunegate.core.records import GENERAL
from tunegate.core.registry import Registry
from tunegate.core.settings import usable_cores
from tunegate.fip.streams.climate import climate_features

_SHARE_BEFORE_THE_FIRST_MODEL = 1 / 6
_LEAST_STEPS = 6


class _Moment(NamedTuple):
    """What is known at the start of a step."""

    training: Sequence[Example]
    tests: Sequence[Example]
    timeline: Timeline
    unlabelled: Sequence[Example]
    features: Features
    """Those that owe nothing to the model that serves."""


class Backfill:
    def __init__(
        self, spec: Spec, units: Sequence[Unit], delay: int, settings: Settings, cache_folder: Path
    ) -> None:
        registry = Registry(settings)
        monitor, tactic = (
            registry.kinds[spec.kind].monitor(spec, cache_folder),
            founding_tactic(registry, spec.kind),
        )
        if not (isinstance(monitor, StreamMonitor) and tactic):
            raise TunegateError(f"A {spec.kind} system is no stream, or has no tactic that starts afresh.")
        self._spec, self._monitor, self._delay, self._metrics = spec, monitor, delay, metrics_of(spec, registry)
        self._tactic: Any = tactic
        self._sources = registry.features_for(spec.kind)
        self._threads, self._cap = settings.loop.threads or usable_cores(), settings.loop.time_cap_seconds
        ordered = sorted(units, key=lambda unit: unit.position or 0)
        self._examples = [Example(id, GENERAL, *unit[:2]) for id, unit in enumerate(ordered)]
        self._steps = monitor.timeline(self._examples, 0, []).steps
        if len(self._steps) > MOST_STEPS:
            least = -(-len(units) // MOST_STEPS)
            raise TunegateError(
                f"A study has at most {MOST_STEPS} steps. For this table, give --step {least} or more."
            )
        self._climates = {number: monitor.climate(step) for number, step in self._steps.items()}
        self._moment = cache(self._moment_at)

    def design(self) -> Design:
        later = [*self._steps][max(2, round(len(self._steps) * _SHARE_BEFORE_THE_FIRST_MODEL)) + self._delay :]
        tested = (step for step in later if self._moment(step).tests)
        if len(steps := [*itertools.dropwhile(self._is_too_early, tested)]) < _LEAST_STEPS:
            raise TunegateError(
                f"This table has {len(self._steps)} steps, of which {len(steps)} could be studied, and a study"
                f" needs {_LEAST_STEPS}. Give a smaller --step, or more rows."
            )
        return Design(
            spec=self._spec,
            tactic=self._tactic.name,
            metrics=[each.name for each in self._metrics],
            digest=hashlib.sha256(to_json([(each.input, each.label) for each in self._examples])).hexdigest(),
            steps=steps,
            delay=self._delay,
        )

    def _is_too_early(self, step: int) -> bool:
        """A rare class may take some steps to give enough to learn from."""
        situation = self._situation(self._moment(step).training, 0)
        return hasattr(self._tactic, "sketch") and not self._tactic.sketch(situation, self._threads)

    def _moment_at(self, now: int) -> _Moment:
        labelled = {number: step for number, step in self._steps.items() if number < now - self._delay}
        end = max((step[-1].id + 1 for step in labelled.values()), default=0)
        split = self._monitor.split(self._examples[max(0, end - self._monitor.window) : end], {})
        unlabelled = self._steps.get(now - 1, []) if self._delay else []
        past, situation = [*map(self._climates.__getitem__, labelled)], self._situation(split.training, 0)
        features = climate_features(past, self._delay, LONGEST_LOOK_AHEAD) | added_features(
            self._sources, situation
        )
        timeline = Timeline(labelled, now, [each.input for each in unlabelled])
        return _Moment(split.training, split.tests.get(GENERAL, []), timeline, unlabelled, finite(features))

    def _situation(self, training: Sequence[Example], first_new: int) -> Situation:
        old = max(0, first_new - training[0].id) if training else 0
        return Situation(self._spec, GENERAL, training[old:], training[:old], self._cap)

    def run(self, study: StreamStudy, step: int) -> Run:
        made = self._moment(step)
        situation, edge = self._situation(made.training, 0), made.tests[0].id
        started = time.monotonic()
        model = self._tactic.afresh(situation, self._threads, step)
        trained = time.monotonic()
        sketched = sketch_scored(self._tactic, situation, made.tests, self._metrics, self._threads)
        seconds = trained - started, time.monotonic() - trained
        outputs = model.predict([each.input for each in self._examples[edge:]])

        def answer(examples: Sequence[Example]) -> list[Any]:
            if examples and examples[0].id >= edge and examples[-1].id - examples[0].id == len(examples) - 1:
                return list(outputs[examples[0].id - edge : examples[-1].id + 1 - edge])
            return list(model.predict([each.input for each in examples]))

        def scored(examples: Sequence[Example]) -> Scored:
            return score_outputs(self._metrics, answer(examples), examples)

        first = first_unseen_step(made.timeline, made.tests)
        track = {
            number: scored(found).scores for number, found in self._steps.items() if number >= min(first, step)
        }
        roots = {}
        for later in map(study.run, (each for each in study.design.steps if each > step)):
            then = self._moment(later.step)
            known = {number: it for number, it in track.items() if number in then.timeline.steps}
            served = Served(answer, scored(then.tests), answer(then.unlabelled), known, first)
            tools = then.tests, then.timeline, served, self._monitor, self._metrics
            features = then.features | root_features(self._situation(then.training, edge), *tools)
            leads, tally = promise(_scored(later.sketch), served.on_tests) if later.sketch else ({}, None)
            roots[later.step] = Root(
                features=features | leads,
                gains={name: it - served.on_tests.scores[name] for name, it in later.model.scores.items()},
                candidate=Tally.of(_scored(later.model).statistics, served.on_tests.statistics),
                sketch=tally,
            )
        own = scored(made.tests)
        return Run(
            step=step,
            objection=self._monitor.objection(own.outputs, made.tests),
            model=_made(own, seconds[0]),
            sketch=sketched and _made(sketched, seconds[1]),
            track=track,
            roots=roots,
        )


def _made(scored: Scored, seconds: float) -> Made:
    return Made(scores=scored.scores, statistics=scored.statistics.tolist(), seconds=seconds)


def _scored(made: Made) -> Scored:
    return Scored([], made.scores, np.array(made.statistics))
