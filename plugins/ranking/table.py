"""Reads a table with a row for each segment and system."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import islice
from math import isnan
from pathlib import Path

import pyarrow as pa

from tunegate.plugins.formats.delimited import rows_of, without_hint
from tunegate.plugins.formats.files import content_of, faults_of
from tunegate.plugins.formats.rows import MOST_TITLE_ROWS, Row
from tunegate.plugins.ranking.segments import Segment
from tunegate.plugins.tabular.names import quoted
from tunegate.plugins.tabular.numbers import Numbers
from tunegate.plugins.tabular.sheet import Sheet, found, named

_REQUIRED = ("segment_id", "system", "source", "output")
LABELS = ("reference", "human_score")
_LARGEST_SCORE = 1e100  # its square must be finite


def read_segments(path: Path, labels: Collection[str] = ()) -> dict[str, Segment]:
    """By id, in the file's order. Of the `LABELS` columns only those asked for are read, and any may be absent."""
    with faults_of(path):
        sheet = _sheet(path, labels)
        cells = {name: column.to_pylist() for name, column in sheet.columns.items()}
        if not any(cells["output"]):
            raise ValueError("its column 'output' is empty")
        scores = _scores(sheet)
        segments = {}
        for name, systems in _grouped(sheet, cells).items():
            rows = [*systems.values()]
            source, reference = (_shared(sheet, cells, column, rows) for column in ("source", "reference"))
            if not source:
                raise sheet.fault("source", rows[0], f"segment {quoted(name)} has no source")
            outputs = [cells["output"][row] for row in rows]
            segments[name] = Segment(source, outputs, [scores[row] for row in rows], reference, [*systems])
        return segments


def _name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.casefold())


def _separator(content: bytes) -> str:
    def evidence(separator: str) -> int:
        rows: list[Row] = []
        with suppress(ValueError):  # the wrong separator misplaces quotation marks
            rows.extend(islice(rows_of(content[: 2**16], separator), MOST_TITLE_ROWS))
        return max(map(_names_in, rows), default=0)

    return max("\t,;|", key=evidence)


def _names_in(row: Row) -> int:
    return len({*map(_name, row.cells)}.intersection(_REQUIRED))


def _sheet(path: Path, labels: Collection[str]) -> Sheet:
    content, stated = without_hint(content_of(path))
    separator = stated or _separator(content)
    if not (rows := list(rows_of(content, separator))):
        raise ValueError("it is empty")
    header = max(rows[:MOST_TITLE_ROWS], key=_names_in)
    if not _names_in(header):
        raise ValueError(f"it has no header row that names the columns {', '.join(_REQUIRED)}")
    places = named([*map(_name, header.cells)])
    found(_REQUIRED, places)
    wanted = [*_REQUIRED, *(name for name in labels if name in places)]
    # Files joined end to end repeat the header.
    if not (rows := [row for row in rows if row.line > header.line and row.cells != header.cells]):
        raise ValueError("it has no rows under its header")
    # Editors trim the empty cells at the end of a line, which is harmless if they are labels.
    least, width = max(places[name] for name in _REQUIRED) + 1, max(places.values()) + 1
    for line, cells in rows:
        if len(cells) < least or any(cells[max(width, len(header.cells)) :]):
            raise ValueError(
                f"the header on line {header.line} has {width} cells, but line {line} has {len(cells)}"
            )
        cells += [""] * (width - len(cells))
    columns = {name: pa.array([row.cells[places[name]] for row in rows], pa.large_string()) for name in wanted}
    return Sheet(columns, [row.line for row in rows], separator)


def _scores(sheet: Sheet) -> list[float | None]:
    if "human_score" not in sheet.columns:
        return [None] * len(sheet)
    scores = Numbers(sheet).read("human_score")
    if (huge := abs(scores) > _LARGEST_SCORE).any():
        raise sheet.fault("human_score", huge.argmax(), "the number is too large")
    return [None if isnan(score) else score for score in scores.tolist()]


def _grouped(sheet: Sheet, cells: dict[str, list[str]]) -> dict[str, dict[str, int]]:
    """The row of each segment and system."""
    groups: dict[str, dict[str, int]] = {}
    for row, (name, system) in enumerate(zip(cells["segment_id"], cells["system"], strict=True)):
        if not name or not system:
            raise sheet.fault("system" if name else "segment_id", row, "the cell is empty")
        if groups.setdefault(name, {}).setdefault(system, row) != row:
            raise sheet.fault("system", row, f"segment {quoted(name)} already has a row for {quoted(system)}")
    return groups


def _shared(sheet: Sheet, cells: dict[str, list[str]], column: str, rows: Sequence[int]) -> str | None:
    """The text that a segment's rows have in common. Some may leave it out."""
    filled = [row for row in rows if column in cells and cells[column][row]]
    for row in filled:
        if cells[column][row].split() != cells[column][filled[0]].split():
            raise sheet.fault(column, row, f"an earlier row of {quoted(cells['segment_id'][row])} has another text")
    return cells[column][filled[0]] if filled else None
