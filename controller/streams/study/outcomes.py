"""What the gate would have said of a stream's models, and the AID that follows."""

from functools import cache
from typing import Any

import numpy as np

from tunegate.controller.gate import ALPHA
from tunegate.controller.streams.aid import following
from tunegate.controller.streams.roots import certainty
from tunegate.controller.streams.study.folder import StreamStudy
from tunegate.core import NOP, Features, Impact, TunegateError
from tunegate.core.records import GENERAL


class StreamOutcomes:
    """A model goes by the step at which it was made."""

    def __init__(self, study: StreamStudy, metric: Any) -> None:
        if study.remaining():
            raise TunegateError(f"The study in {study.path} is not finished. Run its 'tunegate backfill' again.")
        self.study, self.design, self._metric = study, study.design, metric
        self.promotes, self.features, self._row = (
            cache(self._promotes),
            cache(self._features),
            cache(self._whole_row),
        )

    def _promotes(self, serving: int, step: int) -> bool:
        leads = self.study.run(serving).roots[step].candidate.leads(self._metric)
        return bool(np.quantile(leads, ALPHA) > 0 and not self.study.run(step).objection)

    def _features(self, serving: int, step: int) -> Features:
        root = self.study.run(serving).roots[step]
        return root.features | (certainty(root.sketch, self._metric) if root.sketch else {})

    def _whole_row(self, serving: int, step: int) -> Impact:
        parent, made = self.study.run(serving), self.study.run(step)
        return Impact(
            decision=step,
            tactic=self.design.tactic,
            parent=f"step-{serving}",
            recipe={},
            trained_domain=GENERAL,
            domain=GENERAL,
            features=self.features(serving, step),
            gains=parent.roots[step].gains,
            margin=0,
            promoted=self.promotes(serving, step),
            seconds=made.model.seconds,
            waiting=following(parent.track, step),
            adapted=following(made.track, step),
        )

    def row(self, serving: int, step: int, now: int, *, adapted: bool = True) -> Impact:
        """As far as it is known at the start of step `now`."""
        whole, known = self._row(serving, step), max(0, now - self.design.delay - step)
        if adapted and known >= len(whole.waiting):
            return whole
        if adapted:
            return whole.model_copy(update={"waiting": whole.waiting[:known], "adapted": whole.adapted[:known]})
        return whole.model_copy(
            update={"waiting": whole.waiting[:known], "adapted": [], "gains": {}, "tactic": NOP}
        )

    def aid(self, before: int | None = None, now: int | None = None) -> list[Impact]:
        """Of the decisions before a step, in time order."""
        end = self.design.steps[-1] + 1
        steps, now = [step for step in self.design.steps if step < (before or end)], now or end + self.design.delay
        return [self.row(serving, step, now) for step in steps for serving in steps if serving < step]
