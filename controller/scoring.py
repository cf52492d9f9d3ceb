"""Measures versions through the path that serves them."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from tunegate.controller.scored import Scored, score_outputs
from tunegate.controller.workspace import Activity, System, Workspace
from tunegate.core import Example, Model
from tunegate.core.snapshot import load_version

_EXAMPLES_BETWEEN_REPORTS = 100


class Scorer:
    """Lives for one pass. A version answers each example once, and is loaded only if it has to."""

    def __init__(self, workspace: Workspace, system: System) -> None:
        self._workspace, self._system = workspace, system
        self._models: dict[str, Model] = {}

    @cached_property
    def _base(self) -> Model:
        return self._system.kind.load(self._system.spec, self._workspace.threads)

    def model(self, version: str) -> Model:
        if version not in self._models:
            self._models[version] = self._load(version)
        return self._models[version]

    def _load(self, version: str) -> Model:
        return load_version(self._workspace.store, self._base, self._system.spec.name, version)

    def score(self, version: str, examples: Sequence[Example]) -> Scored:
        return score_outputs(self._system.metrics, self.outputs(version, examples), examples)

    def outputs(self, version: str, examples: Sequence[Example]) -> list[Any]:
        if self._system.stream:  # its test set is soon another, so its outputs are not worth storing
            return self.model(version).predict([example.input for example in examples])
        spec, scores = self._system.spec, self._workspace.knowledge.scores
        known = scores.outputs(spec, version, [example.id for example in examples])
        # Inputs of like size batch well.
        missing = sorted((each for each in examples if each.id not in known), key=lambda each: len(str(each.input)))
        if missing:
            doing = f"scoring {version} on {examples[0].domain}"
            self._system.activity = Activity(doing=doing, done=0)
            model = self._load(version)
            for start in range(0, len(missing), _EXAMPLES_BETWEEN_REPORTS):
                self._system.activity = Activity(doing=doing, done=start / len(missing))
                self._system.go_on()
                chunk = missing[start : start + _EXAMPLES_BETWEEN_REPORTS]
                outputs = model.predict([example.input for example in chunk])
                fresh = dict(zip((example.id for example in chunk), outputs, strict=True))
                scores.add_outputs(spec, version, fresh)
                known |= fresh
        return [known[example.id] for example in examples]
