"""Rows as a matrix of numbers."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from tunegate.plugins.tabular.schema import Schema

_MOST_CATEGORIES = 250
_LEAST_OCCURRENCES = 3


def numbers_of(rows: Sequence[Any], column: str) -> NDArray[np.float64]:
    """A missing value is not a number. Nor is a text that was stored when the column had another type."""
    return np.array([None if type(cell := row.get(column)) is str else cell for row in rows], float)


class Encoding(BaseModel):
    """A category is its place in the list. A rare or unseen one counts as missing."""

    numbers: list[str]
    categories: dict[str, list[str]]

    @classmethod
    def of(cls, schema: Schema, rows: Sequence[Any]) -> "Encoding":
        def usual(column: str) -> list[str]:
            counts = Counter(cell for row in rows if type(cell := row.get(column)) is str)
            return [name for name, count in counts.most_common(_MOST_CATEGORIES) if count >= _LEAST_OCCURRENCES]

        return cls(numbers=schema.numbers, categories={column: usual(column) for column in schema.texts})

    @cached_property
    def _codes(self) -> dict[str, dict[str, int]]:
        return {column: {it: code for code, it in enumerate(names)} for column, names in self.categories.items()}

    def __call__(self, rows: Sequence[Any]) -> NDArray[np.float64]:
        matrix = np.empty((len(rows), len(self.numbers) + len(self.categories)))
        for place, column in enumerate(self.numbers):
            matrix[:, place] = numbers_of(rows, column)
        for place, (column, codes) in enumerate(self._codes.items(), len(self.numbers)):
            matrix[:, place] = [codes.get(row.get(column), math.nan) for row in rows]
        return matrix
