"""The kinds `classifier` and `external`."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tunegate.core import Model, Monitor, Rows, Spec, TunegateError
from tunegate.plugins.classifier.options import Options, Setup

_ONLY_FOR = {"score": "external", "threshold": "external", "train": "external", "rules": "classifier"}


class ClassifierKind:
    name = "classifier"
    utility = "sla"

    def prepare(self, name: str, options: Mapping[str, Any], recorded: Spec | None) -> Spec:
        """The table is read only at first."""
        from tunegate.plugins.classifier.first_table import kept_setup, new_setup

        before = Setup.of(recorded) if recorded and recorded.kind == self.name else None
        if recorded and before and not options:
            return recorded
        chosen = Options.read(options, f"systems.{name}")
        for option in chosen.model_fields_set:
            if (kind := _ONLY_FOR.get(option, self.name)) != self.name:
                raise TunegateError(f"The option {option!r} is for a system of the kind {kind!r}.")
        self._check(chosen)
        setup = kept_setup(chosen, before) if before else new_setup(name, chosen)
        return Spec(
            name=name,
            kind=self.name,
            base=hashlib.sha256(setup.columns.model_dump_json().encode()).hexdigest(),
            options=setup.stored(),
            served_elsewhere=isinstance(self, ExternalKind),
        )

    def _check(self, chosen: Options) -> None:
        pass

    def load(self, spec: Spec, threads: int) -> Model:
        from tunegate.plugins.classifier.model import Classifier
        from tunegate.plugins.classifier.scorers import Rules

        return Classifier(Rules(rules=[]), 0.5, threads)

    def metrics(self, spec: Spec) -> Sequence[str]:
        return list(dict.fromkeys(["sla", "tpr", "tnr", *spec.options["metrics"]]))

    def monitor(self, spec: Spec, cache: Path) -> Monitor:
        from tunegate.plugins.classifier.monitor import ClassifierMonitor

        return ClassifierMonitor(Setup.of(spec))

    def rows(self, spec: Spec) -> Rows:
        from tunegate.plugins.classifier.requests import ScoredRows

        return ScoredRows(Setup.of(spec).columns)

    def fault(self, input: Any, label: Any) -> str | None:
        if label not in (0, 1, None):
            return "a label other than 0 and 1"
        if input is None:
            return "neither a row nor a label" if label is None else None
        is_row = isinstance(input, dict) and not any(isinstance(cell, dict | list) for cell in input.values())
        return None if is_row else "not a row of plain values"


class ExternalKind(ClassifierKind):
    name = "external"

    def _check(self, chosen: Options) -> None:
        if not (chosen.score or chosen.train):
            raise TunegateError("Name the column of the scores that the model logged, with --score.")

    def load(self, spec: Spec, threads: int) -> Model:
        from tunegate.plugins.classifier.model import Logged

        setup = Setup.of(spec)
        if not setup.columns.score:
            raise TunegateError("Name the column of the scores that the model logged, with --score.")
        return Logged(setup.columns.score, setup.threshold)
