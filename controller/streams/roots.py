"""What is known of a stream when a decision is taken. The loop and a backfill measure it the same way."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from tunegate.controller.forecasting import finite
from tunegate.controller.scored import Scored, score_outputs
from tunegate.controller.tally import RESAMPLES, Tally
from tunegate.core import Answers, Example, Features, Metric, Situation, StreamMonitor, Timeline
from tunegate.fip.streams.scale import angle, score

Track = Mapping[int, Mapping[str, float]]
"""A version's quality in each step that it was not trained on, oldest first."""

_STEPS_THAT_ARE_USUAL = 8
_PARTS = 4
_LONGEST_DELAY = 24
_SEEN_EXAMPLES = 1000
_STEPS_THAT_THE_PARTS_ARE_WORTH = 3


@dataclass(frozen=True)
class Served:
    answer: Callable[[Sequence[Example]], list[Any]]
    on_tests: Scored
    on_unlabelled: Sequence[Any]
    track: Track
    first_step: int
    """The first that it was not trained on."""


def first_unseen_step(timeline: Timeline, tests: Sequence[Example]) -> int:
    """For a version that was trained on everything before the test set."""
    held = {each.id for each in tests}
    for number, examples in timeline.steps.items():
        if examples[-1].id in held:
            return number + (examples[0].id not in held)
    return max(timeline.steps, default=timeline.now - 1) + 2


def root_features(
    situation: Situation,
    tests: Sequence[Example],
    timeline: Timeline,
    served: Served,
    monitor: StreamMonitor,
    metrics: Sequence[Metric],
) -> Features:
    old, new, last = situation.old, situation.new, max(timeline.steps, default=timeline.now - 1)
    unseen = timeline.steps.get(last, tests) if last >= served.first_step else tests
    outputs = served.answer(unseen)
    found = {
        "step": float(timeline.now),
        "age.steps": float(timeline.now - served.first_step),
        "age.of_labels": float(min(_LONGEST_DELAY, timeline.now - last - 1)),
        "count.new": len(new),
        "count.old": len(old),
        "count.all": len(old) + len(new),
        "count.new_for_each_old": len(new) / (1 + len(old)),
    }
    bounds = np.linspace(0, len(unseen), _PARTS + 1).astype(int)
    for metric in metrics:
        name, statistics = metric.name, metric.statistics(outputs, unseen)
        now = metric.score(statistics.sum(0))
        past = angle([step[name] for step in served.track.values() if name in step] or [now])
        parts = angle([metric.score(statistics[start:end].sum(0)) for start, end in itertools.pairwise(bounds)])
        found |= {
            f"quality.{name}.test": served.on_tests.scores[name],
            f"now.{name}": now,
            f"fresh.{name}": float(score(past[0])),
            f"usual.{name}": float(score(past[-_STEPS_THAT_ARE_USUAL:].mean())),
            f"noise.{name}": _noise(parts, past),
        }
    trained_on = served.answer(old[:: -(-len(old) // _SEEN_EXAMPLES) or 1])
    found |= monitor.features(old, new, {situation.domain: tests})[situation.domain]
    return finite(found | monitor.present(Answers(unseen, outputs), trained_on, served.on_unlabelled))


def _noise(parts: np.ndarray, past: np.ndarray) -> float:
    """How much a step's quality scatters, as an angle: from the parts of one step, and then from step to step."""
    within, changes = parts.std(ddof=1) / np.sqrt(len(parts)), np.abs(np.diff(past[-2 * _STEPS_THAT_ARE_USUAL :]))
    between = 1.05 * np.median(changes) if len(changes) else 0.0
    return float(np.average([within, between], weights=[_STEPS_THAT_THE_PARTS_ARE_WORTH, len(changes)]))


def promise(sketched: Scored, served: Scored) -> tuple[Features, Tally]:
    """A sketch's lead on the test set."""
    leads = {f"promise.{name}": value - served.scores[name] for name, value in sketched.scores.items()}
    return leads, Tally.of(sketched.statistics, served.statistics)


def certainty(tally: Tally, metric: Metric) -> Features:
    """How many standard errors that lead is worth at the gate."""
    ahead = np.clip((tally.leads(metric) > 0).mean(), 0.5 / RESAMPLES, 1 - 0.5 / RESAMPLES)
    return {"promise.certainty": NormalDist().inv_cdf(float(ahead))}


def sketch_scored(
    tactic: Any, situation: Situation, tests: Sequence[Example], metrics: Sequence[Metric], threads: int
) -> Scored | None:
    model = tactic.sketch(situation, threads) if hasattr(tactic, "sketch") else None
    return score_outputs(metrics, model.predict([each.input for each in tests]), tests) if model else None
