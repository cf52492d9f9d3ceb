"""M2: learned from other tables, so it needs no warm-up."""

import gzip
import json
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from tunegate.core import Features
from tunegate.fip.meta.forest import unit_seconds
from tunegate.fip.meta.history import Trained, error_at, landmarks, level_of, matrix, telling, timed
from tunegate.fip.meta.tables import Floats

ROWS_FILE = "rows.json.gz"
_GAPS = (1, 2, 4, 8, 16)  # blocks between the last model and the next
_CONTEXT = ("rows", "class_ent", "binary")
_EFFORT = ("trees.work", "trees.nodes", "rows", "columns", "binary", "sparsity.mean", "attr_ent.mean")

Run = Sequence[dict[str, Any]]
"""A growing table: meta-features with `error`, training time in `units`, and the error on the block `ahead`."""


class Generic:
    """Its trees learn only what the landmark gets wrong, since they cannot reach beyond what they have seen."""

    def __init__(self, runs: Iterable[Run]) -> None:
        self._runs = [telling([Trained(row, row["error"], row["units"]) for row in run]) for run in runs]
        self._rows = [row for run in self._runs for row in run]
        self._tables = [row.features for row in self._rows]

    def error(self, features: Features, history: Sequence[Trained]) -> float:
        """Given a model of this stream, it predicts the change from that one."""
        if not (known := telling(history)):
            return error_at(self.levels([features])[0], features)
        inputs, guess = _changes(known[-1:], [features])
        return error_at(guess[0] + self._change.predict(inputs)[0], features)

    def levels(self, tables: Sequence[Features]) -> Floats:
        found: Floats = landmarks(tables) + self._level.predict(matrix(tables))
        return found

    def seconds(self, features: Features, history: Sequence[Trained]) -> float:
        """The last model's time sets the scale, or else a fixed table's."""
        last = timed(history)[-1:]
        units = np.exp(self._time.predict(_effort([features, *(table for table, _ in last)])))
        return float(units[0] * (last[0][1] / units[1] if last else unit_seconds()))

    @cached_property
    def surprises(self) -> Floats:
        """How far from the landmark the error on later rows came out. Nothing was fitted to these."""
        tables = [table for table in self._tables if table["ahead"] is not None]
        levels: Floats = np.array([level_of(table["ahead"] / table["spread"]) for table in tables])
        return levels - landmarks(tables)

    @cached_property
    def _level(self) -> ExtraTreesRegressor:
        return _fitted(matrix(self._tables), [row.level for row in self._rows] - landmarks(self._tables))

    @cached_property
    def _change(self) -> ExtraTreesRegressor:
        pairs = [pair for run in self._runs for gap in _GAPS for pair in zip(run, run[gap:], strict=False)]
        inputs, guess = _changes([last for last, _ in pairs], [then.features for _, then in pairs])
        return _fitted(inputs, [then.level for _, then in pairs] - guess)

    @cached_property
    def _time(self) -> ExtraTreesRegressor:
        trees = ExtraTreesRegressor(50, min_samples_leaf=2, random_state=0)
        return trees.fit(_effort(self._tables), np.log([table["units"] for table in self._tables]))


def _fitted(inputs: Floats, targets: Floats) -> ExtraTreesRegressor:
    return ExtraTreesRegressor(50, min_samples_leaf=5, max_features=0.5, random_state=0).fit(inputs, targets)


def _changes(lasts: Sequence[Trained], tables: Sequence[Features]) -> tuple[Floats, Floats]:
    """The inputs of the model of change, and the level if the landmark is as far off as it was last time."""
    before, levels = [last.features for last in lasts], np.array([last.level for last in lasts])
    residuals = levels - landmarks(before)
    inputs = np.column_stack([matrix(tables) - matrix(before), residuals, levels, matrix(tables, _CONTEXT)])
    return inputs, landmarks(tables) + residuals


def _effort(tables: Sequence[Features]) -> Floats:
    inputs = matrix(tables, _EFFORT)
    inputs[:, :2] += inputs[:, 2:3]  # for the whole table, not for a row
    return inputs


def shipped_runs() -> dict[str, list[Run]]:
    """By the table that they were measured on."""
    stored = json.loads(gzip.decompress((files(__package__) / ROWS_FILE).read_bytes()))
    return {
        name: [[dict(zip(stored["columns"], row, strict=True)) for row in run] for run in runs]
        for name, runs in stored["tables"].items()
    }


@cache
def shipped() -> Generic:
    return Generic(run for runs in shipped_runs().values() for run in runs)
