"""Measures versions through the path that serves them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tunegate.controller.workspace import Activity, System, Workspace
from tunegate.core import Example, Metric, Model
from tunegate.core.snapshot import load_version

_EXAMPLES_BETWEEN_REPORTS = 100


@dataclass(frozen=True)
class Scored:
    outputs: list[Any]
    scores: dict[str, float]
    statistics: NDArray[np.float64]
    """Of the gate's metric, one row an example."""


def score_outputs(metrics: Sequence[Metric], outputs: list[Any], examples: Sequence[Example]) -> Scored:
    statistics = [metric.statistics(outputs, examples) for metric in metrics]
    scores = {each.name: each.score(rows.sum(axis=0)) for each, rows in zip(metrics, statistics, strict=True)}
    return Scored(outputs, scores, statistics[0])


class Scorer:
    """Lives for one pass. A version answers each example once, and is loaded only if it has to."""

    def __init__(self, workspace: Workspace, system: System) -> None:
        self._workspace, self._system = workspace, system

    @cached_property
    def _base(self) -> Model:
        return self._system.kind.load(self._system.spec, self._workspace.threads)

    def score(self, version: str, examples: Sequence[Example]) -> Scored:
        return score_outputs(self._system.metrics, self._outputs(version, examples), examples)

    def _outputs(self, version: str, examples: Sequence[Example]) -> list[Any]:
        spec, scores = self._system.spec, self._workspace.knowledge.scores
        known = scores.outputs(spec, version, [example.id for example in examples])
        # Inputs of like size batch well.
        missing = sorted((each for each in examples if each.id not in known), key=lambda each: len(str(each.input)))
        if missing:
            doing = f"scoring {version} on {examples[0].domain}"
            self._system.activity = Activity(doing=doing, done=0)
            model = load_version(self._workspace.store, self._base, spec.name, version)
            for start in range(0, len(missing), _EXAMPLES_BETWEEN_REPORTS):
                self._system.activity = Activity(doing=doing, done=start / len(missing))
                chunk = missing[start : start + _EXAMPLES_BETWEEN_REPORTS]
                outputs = model.predict([example.input for example in chunk])
                fresh = dict(zip((example.id for example in chunk), outputs, strict=True))
                scores.add_outputs(spec, version, fresh)
                known |= fresh
        return [known[example.id] for example in examples]
