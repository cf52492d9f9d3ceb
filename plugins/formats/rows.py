"""Turns the rows of a table into units, with a header or without."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from tunegate.core import Unit
from tunegate.plugins.formats.columns import Columns, find_columns, languages_named, region_named
from tunegate.plugins.formats.dates import parse_date
from tunegate.plugins.formats.formulas import EXPORT_HEADER, without_guard
from tunegate.plugins.formats.locales import Languages
from tunegate.plugins.formats.screening import Found, Skip, unless_fuzzy

MOST_TITLE_ROWS = 10
_ROWS_INSPECTED = 10_000
_NOT_FUZZY = {"", "false", "0", "0.0", "no", "n", "f", "faux", "falsch", "falso", "n/a", "-"}
_NO_VALUE = {"", "-", "n/a", "#n/a", "null", "none", "nan"}


class Row(NamedTuple):
    line: int
    cells: list[str]


def find_header(rows: Sequence[Row], languages: Languages) -> tuple[int, Columns] | None:
    for place, row in enumerate(rows[:MOST_TITLE_ROWS]):
        if columns := find_columns(row.cells, languages):
            return place, columns
    return None


def table_units(rows: Iterable[Row], languages: Languages, separator: str | None = None) -> Iterator[Found]:
    """`rows` are stripped and not blank. A spreadsheet has no `separator`."""
    rows = iter(rows)
    first_rows = list(islice(rows, _ROWS_INSPECTED))
    heading: list[str] = []
    if header := find_header(first_rows, languages):
        place, columns = header
        yield from (Skip.ABOVE_HEADER for row in first_rows[:place] if sum(map(bool, row.cells)) > 1)
        heading, first_rows = first_rows[place].cells, first_rows[place + 1 :]
        width = len(heading)
    else:
        columns = _unnamed_columns(first_rows, languages)
        width = columns.places["target"] + 1
    guarded = heading[: len(EXPORT_HEADER)] == EXPORT_HEADER
    past_title = False
    for row in chain(first_rows, rows):
        if separator and any(row.cells[width:]):
            raise ValueError(
                f"line {row.line} has more than {width} cells; quote or remove the {separator!r} in its text"
            )
        # One column of prose has commas too, but not in every row.
        if not header and separator not in (None, "\t") and past_title and len(row.cells) < 2:
            raise ValueError(f"line {row.line} has one cell; if that is right, add a header row")
        past_title = past_title or len(row.cells) > 1
        if row.cells != heading:
            yield row_unit(Row(row.line, [*map(without_guard, row.cells)]) if guarded else row, columns, languages)


def row_unit(row: Row, columns: Columns, languages: Languages) -> Found:
    cells = {role: row.cells[place] for role, place in columns.places.items() if place < len(row.cells)}
    if not cells.get("source") or not cells.get("target"):
        return Skip.EMPTY
    date, place = cells.get("date", ""), cells.get("region", "")
    try:
        dated = None if date.lower() in _NO_VALUE else parse_date(date)
    except ValueError as error:
        raise ValueError(f"on line {row.line}, {error}") from None
    region = columns.region if place.lower() in _NO_VALUE else region_named(place)
    if region is None:
        raise ValueError(f"on line {row.line}, {place!r} is not a region; write it like CA, or rename the column")
    if not languages.target.takes_region(region):
        return Skip.OTHER_LANGUAGES
    unit = Unit(
        cells["source"], cells["target"], cells.get("domain") or None, cells.get("context", ""), region, dated
    )
    return unless_fuzzy(unit, cells.get("fuzzy", "").lower() not in _NOT_FUZZY)


def with_some_pair(found: Iterable[Found]) -> Iterator[Found]:
    """A table says little about itself, so one without a pair is more likely the wrong file than an empty one."""
    holds_pair = False
    for each in found:
        holds_pair = holds_pair or isinstance(each, Unit) or each in (Skip.FUZZY, Skip.OTHER_LANGUAGES)
        yield each
    if not holds_pair:
        raise ValueError("it holds no pair of a source and a target")


def _unnamed_columns(rows: list[Row], languages: Languages) -> Columns:
    if first := next((row for row in rows if sum(map(bool, row.cells)) > 1), None):
        if len(named := languages_named(first.cells, languages)) > 1:
            raise languages.absent(named)
        cells = {cell.lower() for cell in first.cells}
        if cells <= {*EXPORT_HEADER, ""} and cells & {"source", "target"}:
            raise ValueError(f"the header on line {first.line} must name both 'source' and 'target'")
    filled = Counter(column for row in rows for column, cell in enumerate(row.cells) if cell)
    used = sorted(column for column, count in filled.items() if count > len(rows) / 2)
    if len(used) > 2:
        raise ValueError(f"it has {len(used)} columns; add a header row that names 'source' and 'target'")
    source, target = used if len(used) == 2 else (0, 1)
    return Columns({"source": source, "target": target})
