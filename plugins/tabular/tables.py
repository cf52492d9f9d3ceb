"""Reads CSV, TSV and Parquet files: as a data frame, as a schema, or as a system's examples."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tunegate.core import Reading, Unit
from tunegate.plugins.formats.files import faults_of
from tunegate.plugins.tabular import SUFFIXES, cells
from tunegate.plugins.tabular.delimited import delimited_sheet
from tunegate.plugins.tabular.inference import schema_of
from tunegate.plugins.tabular.names import by_folded, folded
from tunegate.plugins.tabular.numbers import Numbers
from tunegate.plugins.tabular.parquet import parquet_sheet
from tunegate.plugins.tabular.schema import Roles, Schema
from tunegate.plugins.tabular.sheet import Sheet, check_size, found, is_text, matching, present
from tunegate.plugins.tabular.times import holds_dates, refuse_day_counts, seconds
from tunegate.plugins.tabular.units import Input, units_of

if TYPE_CHECKING:
    import pandas as pd

_ROWS_AT_ONCE = 4096
_Columns = dict[str, NDArray[Any]]


def read_table(path: Path, wanted: Collection[str], text: Collection[str] = ()) -> "pd.DataFrame":
    """Numbers come back as int64 or float64, dates as UTC datetimes, and the rest, with `text`, as text.

    The `wanted` columns are spelled as the caller spells them.
    """
    import pandas as pd

    with faults_of(path):
        sheet = _sheet(path, wanted)
        numbers, spellings, texts = Numbers(sheet), by_folded(wanted), found(text, sheet.columns)
        columns = {}
        for name, column in sheet.columns.items():
            values = None
            if pa.types.is_nested(column.type):
                values = column.to_pandas()
            elif name not in texts and holds_dates(column):
                # Nobody should have to mend a column of dates that they did not ask for.
                with suppress(*(() if folded(name) in spellings else (ValueError,))):
                    values = pd.to_datetime(np.rint(seconds(sheet, numbers, name) * 1e6), unit="us", utc=True)
            elif name not in texts and numbers.fill(name):
                values = _exact(column, numbers.read(name))
            if values is None:
                values = pd.array(sheet.each(name, cells.text), dtype="str")
            columns[spellings.get(folded(name), name)] = values
        return pd.DataFrame(columns)


def infer_schema(path: Path, roles: Roles) -> Schema:
    with faults_of(path):
        sheet = _sheet(path, [name for name in (roles.label, roles.time, roles.id, roles.score) if name])
        numbers = Numbers(sheet)
        schema = schema_of(sheet, numbers, roles)
        _inputs(sheet, numbers, schema, "; mend it, or list the column under `text` or `ignore`")
        return schema


def read_units(path: Path, schema: Schema) -> Reading:
    with faults_of(path):
        sheet = _sheet(path, [schema.id or schema.label])
        # Another file may spell the names in another case.
        own = by_folded([*schema.required, *filter(None, (schema.label, schema.time, schema.id))])
        sheet.columns = {own.get(folded(name), name): column for name, column in sheet.columns.items()}
        if schema.id and sheet.columns.keys().isdisjoint(schema.required):
            found([schema.id, schema.label], sheet.columns)
            columns = {schema.id: _filled(sheet, schema.id, "id", sheet.each(schema.id, cells.identifier))}
        else:
            columns = _inputs(sheet, Numbers(sheet), schema)
        has_labels = schema.label in sheet.columns
        labels = sheet.each(schema.label, schema.label_of).tolist() if has_labels else [None] * len(sheet)
    skipped: Counter[str] = Counter()

    def units() -> Iterator[Unit]:
        for unit in units_of(zip(_rows(columns), labels, strict=True), schema.id, schema.time):
            if unit.label is not None or (schema.id and unit.input):
                yield unit
            else:
                skipped["no label"] += 1

    return Reading(units(), skipped)


def _sheet(path: Path, wanted: Collection[str]) -> Sheet:
    check_size(size=path.stat().st_size)
    if not path.name.lower().endswith(SUFFIXES):
        raise ValueError(f"the name of a table must end in one of {', '.join(SUFFIXES)}")
    return (parquet_sheet if path.suffix.lower() in (".parquet", ".pq") else delimited_sheet)(path, wanted)


def _exact(column: pa.Array, values: NDArray[np.float64]) -> NDArray[Any] | None:
    """None for integers too long for a float, which are ids and stay text."""
    if (abs(values) >= cells.EXACT_FLOATS).any():
        digits = is_text(column) and matching(present(column).drop_null(), r"-?\d+").all()
        return None if digits or pa.types.is_integer(column.type) else values
    return values.astype(np.int64) if (values == np.rint(values)).all() else values


def _inputs(sheet: Sheet, numbers: Numbers, schema: Schema, advice: str = "") -> _Columns:
    """In the order that `TableRows` gives them."""
    found([*schema.required, *filter(None, (schema.time, schema.id))], sheet.columns)
    columns: _Columns = {name: numbers.read(name, advice) for name in schema.numbers}
    columns |= {name: sheet.each(name, cells.text) for name in schema.texts}
    if name := schema.time:
        columns[name] = _filled(sheet, name, "time", seconds(sheet, numbers, name))
        if schema.dates:
            refuse_day_counts(sheet, name, columns[name])
    if name := schema.id:
        columns[name] = _filled(sheet, name, "id", sheet.each(name, cells.identifier))
    if name := schema.score:
        columns[name] = _filled(sheet, name, "score", numbers.read(name))
    return columns


def _filled(sheet: Sheet, name: str, role: str, values: NDArray[Any]) -> NDArray[Any]:
    missing = ~values.astype(bool) if values.dtype == object else np.isnan(values)
    if missing.any():
        raise sheet.fault(name, missing.argmax(), f"the {role} is missing")
    return values


def _rows(columns: _Columns) -> Iterator[Input]:
    names = list(columns)
    for start in range(0, len(columns[names[0]]), _ROWS_AT_ONCE):
        parts = [values[start : start + _ROWS_AT_ONCE] for values in columns.values()]
        lists = [np.where(part == part, part.astype(object), np.array(None)).tolist() for part in parts]
        for row in zip(*lists, strict=True):
            yield dict(zip(names, row, strict=False))
