"""Checks of a feature and of a predictor."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from tunegate.cli.kit.bench import Bench
from tunegate.cli.kit.findings import CannotRun, Checks
from tunegate.cli.kit.samples import Sample
from tunegate.cli.kit.tactics import kinds_exist, unchanged
from tunegate.controller.forecasting import finite
from tunegate.core import NOP, Features, Forecast, Impact, Question, Situation
from tunegate.core.answers import checked_answer

_HORIZON = 3
_RUNS = 14  # more than any built-in predictor needs to answer
_TACTIC = "retrain"


def check_feature(source: Any, bench: Bench) -> Checks:
    yield "its kinds exist", lambda: kinds_exist(source, bench)
    yield from bench.on_samples("feature", source, _measures)


def check_predictor(predictor: Any, bench: Bench) -> Checks:
    return bench.on_samples("predictor", predictor, _predicts)


def _measured(source: Any, situation: Situation) -> Features:
    found = checked_answer("measure", source.measure(situation))
    return finite({f"{source.name}.{name}": value for name, value in found.items()})


def _measures(source: Any, sample: Sample) -> Checks:
    given, first = sample.situation(), sample.situation()
    examples = [*first.old, *first.new]
    half = len(examples) // 2
    later = given if given.old else replace(given, old=given.new[:half], new=given.new[half:])
    yield "it measures with nothing tried yet", lambda: _measured(source, replace(first, old=[], new=examples))
    yield "it measures with old and new examples", lambda: _measured(source, later)
    yield "it leaves its inputs unchanged", lambda: unchanged(given, sample)


def _predicts(predictor: Any, sample: Sample) -> Checks:
    def ask(method: str, runs: int) -> None:
        own = _measured(predictor, sample.situation()) if hasattr(predictor, "measure") else {}
        question = _question(sample, sample.features | own, runs)
        if method == "course":
            question = replace(question, tactic=NOP, waiting=())
        answer = checked_answer(method, getattr(predictor, method)(question))
        if runs and method != "seconds" and not any(step.keys() & question.prior.keys() for step in answer):
            raise CannotRun(f"it says nothing of {', '.join(question.prior)}")

    if hasattr(predictor, "measure"):
        yield from _measures(predictor, sample)
    for method in ("gains", "seconds", "course") if sample.system.stream else ("gains", "seconds"):
        if hasattr(predictor, method):
            yield f"{method} answers with no history", partial(ask, method, 0)
            yield f"{method} answers after {_RUNS} runs", partial(ask, method, _RUNS)


def _question(sample: Sample, features: Features, runs: int) -> Question:
    """The history is made up, around the sample's real features and scores."""
    chance, scores = np.random.default_rng(0), sample.scored.scores

    def track(lead: float) -> list[dict[str, float]]:
        steps = range(_HORIZON if sample.system.stream else 0)
        return [
            {it: float(np.clip(chance.normal(now + lead), 0, 100)) for it, now in scores.items()} for _ in steps
        ]

    def impact(run: int) -> Impact:
        then = {name: value * chance.uniform(0.9, 1) for name, value in features.items()}
        gain = chance.normal(1, 1)
        return Impact(
            decision=run + 1,
            tactic=_TACTIC,
            parent="base",
            recipe={},
            trained_domain=sample.domain,
            domain=sample.domain,
            features=then | ({"step": run} if "step" in then else {}),
            gains={metric: min(gain, 100 - now) for metric, now in scores.items()},
            margin=0.5,
            promoted=gain > 0.5,
            seconds=chance.uniform(1, 2),
            waiting=track(0),
            adapted=track(gain),
        )

    level = {metric: Forecast(max(0, now - 2), now, min(100, now + 2)) for metric, now in scores.items()}
    waiting, prior = [level] * _HORIZON if sample.system.stream else [], dict.fromkeys(scores, Forecast(0, 1, 3))
    return Question(sample.system.spec, _TACTIC, prior, [*map(impact, range(runs))], features, _HORIZON, waiting)
