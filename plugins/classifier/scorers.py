"""The things that give a row its score, each of which is stored as JSON."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from tunegate.plugins.classifier.encoding import Encoding, numbers_of
from tunegate.plugins.classifier.options import Bounds, Rule

_ROWS_WORTH_THREADS = 5000
_MOST_DEVIATIONS = 6


class Trees(BaseModel):
    type: Literal["lightgbm"] = "lightgbm"
    encoding: Encoding
    text: str

    @cached_property
    def _booster(self) -> Any:
        import lightgbm

        return lightgbm.Booster(model_str=self.text)

    def __call__(self, rows: Sequence[Any], threads: int) -> NDArray[np.float64]:
        threads = threads if len(rows) >= _ROWS_WORTH_THREADS else 1
        return np.asarray(self._booster.predict(self.encoding(rows), num_threads=threads))


class Logistic(BaseModel):
    type: Literal["logistic"] = "logistic"
    encoding: Encoding
    means: list[float]
    deviations: list[float]
    weights: list[float] = []
    """One for each number, one for each category, and the intercept."""

    def design(self, rows: Sequence[Any]) -> Any:
        from scipy import sparse

        numbers, codes = np.hsplit(self.encoding(rows), [len(self.means)])
        standard = np.nan_to_num((numbers - self.means) / self.deviations).clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)
        sizes = map(len, self.encoding.categories.values())
        present = [column[:, None] == np.arange(size) for column, size in zip(codes.T, sizes, strict=True)]
        return sparse.hstack([*map(sparse.csr_array, (standard, *present, np.ones((len(rows), 1))))], format="csr")

    def __call__(self, rows: Sequence[Any], threads: int) -> NDArray[np.float64]:
        return np.asarray(0.5 + 0.5 * np.tanh(self.design(rows) @ np.array(self.weights) / 2))


class Rules(BaseModel):
    type: Literal["rules"] = "rules"
    rules: list[Rule]

    def __call__(self, rows: Sequence[Any], threads: int) -> NDArray[np.float64]:
        flagged = np.zeros(len(rows), bool)
        for rule in self.rules:
            flagged |= np.all([_meets(rows, *condition) for condition in rule.items()], axis=0)
        return flagged.astype(float)


def _meets(rows: Sequence[Any], column: str, condition: Bounds | list[str]) -> NDArray[np.bool_]:
    if isinstance(condition, list):
        listed = set(condition)
        return np.array([row.get(column) in listed for row in rows], bool)
    values = numbers_of(rows, column)
    least, most = (
        -np.inf if condition.min is None else condition.min,
        np.inf if condition.max is None else condition.max,
    )
    return (least <= values) & (values <= most)
