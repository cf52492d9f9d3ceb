"""Takes from a table file what a replay needs."""

from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from tunegate.core import TunegateError
from tunegate.fip.meta.tables import Column, Floats
from tunegate.plugins.tabular.tables import read_table

_LARGEST_LABEL = 1e100  # its square must be finite


def read_columns(path: Path, label: str, time: str | None, rows: int) -> tuple[list[Column], list[Column], Floats]:
    """Numbers, texts and labels of the oldest rows that have a label. The time only orders them."""
    if time and time.casefold() == label.casefold():
        raise TunegateError("--label and --time must name different columns.")
    frame = read_table(path, [label, time] if time else [label])
    frame = frame[frame[label].notna() & (frame[label] != "")]
    if time:
        if not (is_numeric_dtype(frame[time]) or is_datetime64_any_dtype(frame[time])) or frame[time].isna().any():
            raise TunegateError(f"The column {time!r} must hold a date or a number in every row.")
        frame = frame.sort_values(time, kind="stable").drop(columns=time)
    frame = frame.head(rows)
    labels = _labels(frame.pop(label))
    if frame.columns.empty:
        raise TunegateError(f"{path.name} has no column to predict {label!r} from.")
    numbers: list[Column] = []
    texts: list[Column] = []
    for _, column in frame.items():
        if is_datetime64_any_dtype(column):
            numbers.append((column - column.min()).dt.total_seconds().to_numpy(float))
        elif is_numeric_dtype(column):
            numbers.append(column.to_numpy(float, na_value=np.nan))
        else:
            texts.append([None if cell is None else str(cell) for cell in column.to_numpy(object, na_value=None)])
    return numbers, texts, labels


def _labels(column: pd.Series) -> Floats:
    labels: Floats
    if is_numeric_dtype(column):
        labels = column.to_numpy(float)
        if not (abs(labels) < _LARGEST_LABEL).all():
            raise TunegateError(f"The column {column.name!r} holds a number that is infinite or too large.")
        return labels
    classes, names = pd.factorize(column.astype(str), sort=True)
    if len(names) > 2:
        raise TunegateError(f"The column {column.name!r} must hold numbers or two classes, and has {len(names):,}.")
    labels = classes.astype(float)
    return labels
