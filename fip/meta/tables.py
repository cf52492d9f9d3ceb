"""A table as numbers, and draws of its rows that change little as it grows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Column = Sequence[Any] | NDArray[Any]

FOLDS = 3
FEWEST_ROWS = 30
_LARGEST = 1e30  # trees compute in single precision


class Table(NamedTuple):
    inputs: Floats
    """All finite. No column is constant, unless it is the only one."""
    labels: Floats


def encode(numbers: Sequence[Column], texts: Sequence[Column], labels: Column) -> Table:
    """A missing number becomes its column's median, and a text its alphabetical rank."""
    columns = [*map(_filled, numbers), *map(_ranked, texts)]
    varying = [column for column in columns if len(column) and np.ptp(column)]
    return Table(np.column_stack(varying or [np.zeros(len(labels))]), np.asarray(labels, dtype=np.float64))


def _filled(column: Column) -> Floats:
    values = np.asarray(column, dtype=np.float64)
    known = np.isfinite(values)
    values = values.clip(-_LARGEST, _LARGEST)
    return np.where(known, values, np.median(values[known]) if known.any() else 0.0)


def _ranked(column: Column) -> Floats:
    names = sorted({text for text in column if isinstance(text, str)})
    ranks = {name: rank for rank, name in enumerate(names)}
    return np.array([ranks.get(text, -1) for text in column], dtype=np.float64)


def folds(rows: int) -> NDArray[np.int64]:
    """A row keeps its fold as the table grows, so that two errors differ by the data and not by the draw."""
    return (np.random.default_rng(0).random(rows) * FOLDS).astype(np.int64)


def sample(rows: int, most: int) -> NDArray[np.intp]:
    """For the same reason, a row that is left out stays out."""
    return np.sort(np.argsort(np.random.default_rng(1).random(rows))[:most])


def standardised(values: Floats) -> Floats:
    spread = values.std(axis=0)
    scaled: Floats = (values - values.mean(axis=0)) / np.where(spread > 0, spread, 1.0)
    return scaled
