"""The thesis's predictors as it describes them (sections 5.3 and 5.5.1). They give points, from an AID alone."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, Literal

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from tunegate.core import Features, Forecast, Forecasts, Impact, Question
from tunegate.fip.feature_sets import FeatureSet, among
from tunegate.fip.regressors import Values

Design = Literal["root", "chained", "prediction-based"]

_BASIC = ("count.", "now.", "fresh.", "age.", "climate.")
FEATURE_SETS: dict[str, FeatureSet] = {
    "basic": _BASIC,
    "output": (*_BASIC, "output."),
    "input": (*_BASIC, "output.", "input."),
}
LEAST_ROWS = 10
_TREES = 12


def realised(row: Impact, adapting: bool) -> list[dict[str, float]]:
    return row.adapted if adapting and row.promoted else row.waiting if row.adapted or not adapting else []


class Published:
    """Predicts the quality that follows waiting and adapting, as changes from today's."""

    def __init__(self, name: str, rows: Sequence[Impact], metrics: Sequence[str]) -> None:
        self.name, self._rows, self._metrics = name, rows, metrics

    def course(self, question: Question) -> Forecasts:
        return self._points(self.levels(question.features, False, question.horizon))

    def gains(self, question: Question) -> Forecasts:
        levels = self.levels(question.features, True, question.horizon)
        waiting = np.array([[step[metric].median for metric in self._metrics] for step in question.waiting])
        return self._points(levels - waiting[: len(levels)]) if len(levels) else []

    def levels(self, features: Features, adapting: bool, horizon: int) -> Values:
        """By step and metric, for as many steps as there are rows to learn from."""
        raise NotImplementedError

    def _points(self, table: Values) -> Forecasts:
        return [
            {name: Forecast.certain(it) for name, it in zip(self._metrics, row, strict=True)}
            for row in table.tolist()
        ]

    def _now(self, cases: Sequence[Features]) -> Values:
        return np.array([[case[f"now.{metric}"] for metric in self._metrics] for case in cases])

    def _outcomes(self, adapting: bool, step: int) -> tuple[list[Features], Values]:
        rows = [row for row in self._rows if len(realised(row, adapting)) > step]
        found = [[realised(row, adapting)[step][metric] for metric in self._metrics] for row in rows]
        return [row.features for row in rows], np.array(found)


class Aip(Published):
    """A random forest for each tactic and metric, one step ahead."""

    def __init__(self, rows: Sequence[Impact], metrics: Sequence[str], features: str = "basic") -> None:
        super().__init__("aip", rows, metrics)
        self._names = among({name for row in rows for name in row.features}, FEATURE_SETS[features])
        self._forests = cache(self._fit)

    def levels(self, features: Features, adapting: bool, horizon: int) -> Values:
        # Each tree is asked directly: a forest takes milliseconds to set about one row.
        case = self._table([features])
        changes = [np.mean([tree.tree_.predict(case) for tree in forest]) for forest in self._forests(adapting)]
        return (self._now([features]) + changes).clip(0, 100) if changes else np.zeros((0, 0))

    def _fit(self, adapting: bool) -> list[Any]:
        cases, after = self._outcomes(adapting, 0)
        if len(cases) < LEAST_ROWS:
            return []
        changes = (after - self._now(cases)).T
        return [RandomForestRegressor(_TREES, random_state=0).fit(self._table(cases), each) for each in changes]

    def _table(self, cases: Sequence[Features]) -> Any:
        return np.array([[case.get(name, 0.0) for name in self._names] for case in cases], np.float32)


class LookAhead(Published):
    """Linear in the quality and the forecast climate: at the root, or as predicted for the step before."""

    def __init__(self, rows: Sequence[Impact], metrics: Sequence[str], design: Design) -> None:
        super().__init__(design, rows, metrics)
        self._climate = among({name for row in rows[-1:] for name in row.features}, ("climate.",))
        self._line: Callable[[bool, int], Values | None] = cache(self._fit)

    def levels(self, features: Features, adapting: bool, horizon: int) -> Values:
        return np.array([step[0] for step in self._path([features], adapting, horizon)])

    def _path(self, cases: Sequence[Features], adapting: bool, steps: int) -> list[Values]:
        path: list[Values] = []
        for step in range(steps):
            line = self._line(False, 0) if step and self.name == "chained" else self._line(adapting, step)
            if line is None:
                break
            state = self._state(cases, path)
            path.append((state + self._terms(cases, state, step) @ line).clip(0, 100))
        return path

    def _fit(self, adapting: bool, step: int) -> Values | None:
        cases, after = self._outcomes(adapting, step)
        if len(cases) < LEAST_ROWS:
            return None
        state = self._state(cases, [] if self.name == "root" else self._path(cases, adapting, step))
        return np.asarray(np.linalg.lstsq(self._terms(cases, state, step), after - state, rcond=1e-8)[0])

    def _state(self, cases: Sequence[Features], path: Sequence[Values]) -> Values:
        return path[-1] if path and self.name != "root" else self._now(cases)

    def _terms(self, cases: Sequence[Features], state: Values, step: int) -> Values:
        ahead = {name: f"forecast.{name.removeprefix('climate.')}.{step}" for name in self._climate}
        climate = [[case.get(later, case.get(name, 0.0)) for name, later in ahead.items()] for case in cases]
        return np.column_stack([state, np.array(climate), np.ones(len(cases))])
