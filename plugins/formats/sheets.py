"""Reads Excel workbooks."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from tunegate.core import OtherLanguages
from tunegate.core.errors import describe
from tunegate.engine.documents.archives import open_archive
from tunegate.plugins.formats.locales import Languages
from tunegate.plugins.formats.rows import MOST_TITLE_ROWS, Row, find_header, table_units, with_some_pair
from tunegate.plugins.formats.screening import Found, Skip

_MOST_EXPANDED_BYTES = 500 * 2**20
_MOST_ROWS = 2**20  # Excel's own limit. A row's number is all it takes to claim more.
_ROWS_A_BATCH = 1000


def workbook_units(path: Path, languages: Languages) -> Iterator[Found]:
    with path.open("rb") as file, open_archive(file, _MOST_EXPANDED_BYTES):
        with _parsing():
            workbook = load_workbook(file, read_only=True, data_only=True, keep_links=False)
        try:
            yield from with_some_pair(_units(workbook.worksheets, languages))
        finally:
            workbook.close()


def _units(sheets: list[Any], languages: Languages) -> Iterator[Found]:
    """Once a sheet has a header, those without one are notes."""
    headed = []
    for sheet in sheets:
        with _faults_on(sheet):
            headed.append(find_header(list(islice(_rows(sheet), MOST_TITLE_ROWS)), languages) is not None)
    foreign = []
    for sheet, has_header in zip(sheets, headed, strict=True):
        if any(headed) and not has_header:
            yield from (Skip.SHEET_WITHOUT_PAIRS for _ in _rows(sheet))
            continue
        try:
            with _faults_on(sheet):
                yield from table_units(_rows(sheet), languages)
        except OtherLanguages as error:
            foreign.append(error)
    if foreign:
        raise foreign[0]


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some writers declare a size that would cut the sheet short
    for line, values in enumerate(chain.from_iterable(_batches(sheet.iter_rows(values_only=True))), 1):
        if line > _MOST_ROWS:
            raise ValueError(f"a sheet has more than {_MOST_ROWS:,} rows")
        if any(cells := [_cell(value) for value in values]):
            yield Row(line, cells)


def _batches(rows: Iterator[tuple[object, ...]]) -> Iterator[list[tuple[object, ...]]]:
    while True:
        with _parsing():
            batch = list(islice(rows, _ROWS_A_BATCH))
        if not batch:
            return
        yield batch


def _cell(value: object) -> str:
    if isinstance(value, str):
        return str(unescape(value)).encode(errors="replace").decode().strip() if "_x" in value else value.strip()
    return "" if value is None else str(value)


@contextmanager
def _parsing() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which hold no text
            yield
    except Exception as error:  # openpyxl has no error of its own for a damaged file
        raise ValueError(f"it is not a sound xlsx workbook ({describe(error.__cause__ or error)[:200]})") from None


@contextmanager
def _faults_on(sheet: Any) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"in sheet {sheet.title!r}, {error}") from None
