"""What can be known of an adaptation before it is made. The loop and a backfill measure it the same way."""

import heapq
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tunegate.controller.forecasting import added_features, finite
from tunegate.controller.scored import Scored
from tunegate.core import Answers, Example, Features, Metric, Monitor, Probe, Situation

_NEW_EXAMPLES_SCORED = 64


def sample_of(new: Sequence[Example]) -> list[Example]:
    """Stable as data arrives, so that little of it has to be scored again."""
    return heapq.nsmallest(_NEW_EXAMPLES_SCORED, new, key=lambda example: zlib.crc32(b"%d" % example.id))


@dataclass(frozen=True)
class Parent:
    """The version that the adaptation would continue."""

    folder: Path | None
    score: Callable[[Sequence[Example]], Scored]
    on_tests: Mapping[str, Scored]
    forebears: Mapping[str, Mapping[str, Mapping[str, float]]]
    """The scores by domain of the `base` model and of its own `parent`."""


def measure(
    situation: Situation,
    tests: Mapping[str, Sequence[Example]],
    parent: Parent,
    monitor: Monitor,
    tactic: object,
    metrics: Sequence[Metric],
    threads: int,
    sources: Sequence[Any] = (),
) -> dict[str, Features]:
    """For each tested domain."""
    old, new, sample = situation.old, situation.new, sample_of(situation.new)
    on_new = parent.score(sample)
    parts = [monitor.features(old, new, tests)]
    if mistakes := getattr(monitor, "mistakes", None):
        answers = {domain: Answers(tests[domain], parent.on_tests[domain].outputs) for domain in tests}
        parts.append(mistakes(old, new, Answers(sample, on_new.outputs), answers))
    if probe := getattr(tactic, "probe", None):
        parts.append(probe(Probe(situation, parent.folder, tests, threads)))

    parts.append(dict.fromkeys(tests, added_features(sources, situation)))

    features = {}
    for domain in tests:
        found = features[domain] = {name: value for part in parts for name, value in part.get(domain, {}).items()}
        found["count.new"], found["count.old"] = len(new), len(old)
        found["count.new_for_each_old"] = len(new) / (1 + len(old))
        found["gate.examples"], found["gate.domains"] = len(tests[domain]), len(tests)
        found["own_domain"] = float(domain == situation.domain)
        for metric in metrics:
            name = metric.name
            group = f"estimated.{name}" if getattr(metric, "reference_free", False) else f"quality.{name}"
            found[f"{group}.test"] = score = parent.on_tests[domain].scores[name]
            found[f"{group}.new"] = on_new.scores[name]
            found[f"lead.{name}.on_new"] = on_new.scores[name] - parent.on_tests[situation.domain].scores[name]
            for forebear, scores in parent.forebears.items():
                found[f"lead.{name}.over_{forebear}"] = score - scores[domain][name]
    return {domain: finite(found) for domain, found in features.items()}
