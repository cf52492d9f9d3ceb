"""The pieces of work in a backfill, as one worker process does them."""

import tempfile
import time
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from tunegate.controller.features import Parent, measure
from tunegate.controller.gate import ALPHA, gain_bounds
from tunegate.controller.scored import Scored, score_outputs
from tunegate.controller.study.folder import CACHE, Study
from tunegate.controller.study.records import Result, Span, Trial
from tunegate.core import BASE, Example, Job, Model, Settings, Situation, TunegateError
from tunegate.core.registry import Registry
from tunegate.core.snapshot import load_version, version_folder


class Bench:
    def __init__(self, path: Path, settings: Settings, threads: int) -> None:
        self._study, self._threads = Study(path), threads
        design, registry = self._study.design, Registry(settings)
        self._spec, self._kind = design.spec, registry.kinds[design.spec.kind]
        self._tactic = registry.tactics_for(design.spec.kind)[design.tactic]
        self._metrics = [registry.metrics[name] for name in design.metrics]
        self._sources = registry.features_for(design.spec.kind)
        self._monitor = self._kind.monitor(self._spec, path / CACHE)

    @cached_property
    def _base(self) -> Model:
        return self._kind.load(self._spec, self._threads)

    def score_base(self) -> None:
        self._keep(Trial(name=BASE, parent=BASE, results={}), BASE)

    def adapt(self, name: str, after: int, step: int, seed: int) -> None:
        """Makes a span in one go, and scores it on every test set."""
        study, situation = self._study, self._situation(after, step)
        trial, started = Trial(name=name, parent=study.parent(after), results={}), time.monotonic()
        with (
            version_folder(study.store, self._spec.name, trial.parent) as parent,
            tempfile.TemporaryDirectory() as out,
        ):
            try:
                trial.recipe = self._tactic.execute(
                    Job(situation, parent, Path(out), self._threads, seed, lambda _: None)
                )
            except TunegateError as error:
                if error.status >= 500:  # else the data was of no use, which is a result too
                    raise
                trial.recipe, trial.harmful = {"error": str(error)}, True
                self._keep(trial, trial.parent)
                return
            study.store.put_version(self._spec.name, name, Path(out))
        trial.seconds = time.monotonic() - started
        self._keep(trial, name, situation.domain)

    def measure(self, after: int, steps: Sequence[int]) -> None:
        study, name = self._study, self._study.parent(after)
        trial, outputs = study.trial(name), study.outputs(name)
        on_tests = {
            domain: Scored(outputs[domain], result.scores, np.array(result.statistics))
            for domain, result in trial.results.items()
        }
        forebears = {
            relation: {domain: result.scores for domain, result in study.trial(forebear).results.items()}
            for relation, forebear in (("base", BASE), ("parent", trial.parent))
        }
        with version_folder(study.store, self._spec.name, name) as folder:
            model = self._base.with_version(folder) if folder else self._base

            answers: dict[int, Any] = {}

            def score(examples: Sequence[Example]) -> Scored:
                asked = {each.id: each.input for each in examples if each.id not in answers}
                answers.update(zip(asked, model.predict([*asked.values()]), strict=True))
                return score_outputs(self._metrics, [answers[each.id] for each in examples], examples)

            parent, tools = Parent(folder, score, on_tests, forebears), (self._monitor, self._tactic, self._metrics)
            for step in steps:
                features = measure(
                    self._situation(after, step), study.tests, parent, *tools, self._threads, self._sources
                )
                study.add_span(Span(after=after, step=step, features=features))

    def _situation(self, after: int, step: int) -> Situation:
        last = self._study.links[step]
        return Situation(
            self._spec, last.domain, *self._study.data(after, last), self._study.design.time_cap_seconds
        )

    def _keep(self, trial: Trial, version: str, trained: str | None = None) -> None:
        tests = self._study.tests
        model = load_version(self._study.store, self._base, self._spec.name, version)
        answers = iter(model.predict([each.input for found in tests.values() for each in found]))
        outputs = {domain: [next(answers) for _ in found] for domain, found in tests.items()}
        for domain, found in tests.items():
            scored, objection = (
                score_outputs(self._metrics, outputs[domain], found),
                self._monitor.objection(outputs[domain], found),
            )
            trial.results[domain] = Result(
                scores=scored.scores, statistics=scored.statistics.tolist(), objection=objection
            )
        if trained:
            mine, parents = (
                np.array(each.results[trained].statistics) for each in (trial, self._study.trial(trial.parent))
            )
            trial.harmful = gain_bounds(self._metrics[0], mine, parents, ALPHA / len(tests))[1] < 0
        self._study.add_trial(trial, outputs)


@lru_cache(maxsize=1)
def _bench(path: Path, settings: str, threads: int) -> Bench:
    return Bench(path, Settings.model_validate_json(settings), threads)


def work(path: Path, settings: str, threads: int, method: str, *arguments: object) -> None:
    """A worker keeps its models from one task to the next."""
    getattr(_bench(path, settings, threads), method)(*arguments)
