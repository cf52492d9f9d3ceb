"""Reads a column of times. Whether the day or the month comes first is decided for the whole column."""

import re
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tunegate.plugins.formats.dates import parse_date
from tunegate.plugins.tabular.cells import MILLISECONDS, shown
from tunegate.plugins.tabular.numbers import Numbers
from tunegate.plugins.tabular.sheet import Sheet, is_text, matching, present

_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?[-/]\d\d?[-/]\d\d|\d\d\.\d\d\.\d\d"
    rf"|\d\d?[- ]{_MONTH}[- ]\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}}"
)
_DAY_AND_CLOCK = r"(?s)^(?P<day>.*?)(?:(?:,? +|T)(?P<clock>\d\d?:\d\d.*))?$"
_YEAR_LAST = re.compile(r"(\d\d?)[-/](\d\d?)[-/](\d{4})")


def holds_dates(column: pa.Array) -> bool:
    if not is_text(column):
        return bool(pa.types.is_timestamp(column.type))
    cells = present(column).drop_null()
    return bool(2 * matching(cells, rf"(?:{_DAY})(?:[T, ].*)?").sum() > len(cells))


def seconds(sheet: Sheet, numbers: Numbers, name: str) -> NDArray[np.float64]:
    """NaN where a value is missing."""
    column = sheet.columns[name]
    if pa.types.is_timestamp(column.type):
        return np.asarray(column.cast(pa.int64()), np.float64) / 1e6
    if numbers.fill(name) or not is_text(column):
        values = numbers.read(name)
        return np.where((MILLISECONDS[0] <= values) & (values < MILLISECONDS[1]), values / 1000, values)
    # Times seldom repeat, but days and clock readings do, so each is parsed only once.
    days, clocks = pc.extract_regex(present(column), _DAY_AND_CLOCK).flatten()
    whole_days = sheet.each(name, partial(_day, day_first=_day_first(sheet, name, days)), days)
    microseconds = whole_days.astype(np.float64) * 1e6 + sheet.each(name, _clock, clocks).astype(np.float64)
    return microseconds / 1e6


def refuse_day_counts(sheet: Sheet, name: str, values: NDArray[np.float64]) -> None:
    """A spreadsheet's date cells that lost their format would pass for the first hours of 1970."""
    if len(values) and 30_000 <= values.min() <= values.max() < 70_000 and not holds_dates(sheet.columns[name]):
        raise sheet.fault(name, 0, "this looks like a spreadsheet's count of days; format the column as dates")


def _day_first(sheet: Sheet, name: str, days: pa.Array) -> bool | None:
    evidence: dict[bool, str] = {}
    for day in days.drop_null().unique().to_pylist():
        if (parts := _YEAR_LAST.fullmatch(day)) and (int(parts[1]) > 12) != (int(parts[2]) > 12):
            other = evidence.get(int(parts[1]) <= 12)
            if other:
                cause = f"{day!r} and {other!r} put day and month in different orders; write them like 2024-12-31"
                raise sheet.fault(name, days.index(day).as_py(), cause)
            evidence[int(parts[1]) > 12] = day
    return next(iter(evidence), None)


def _day(text: str, day_first: bool | None) -> float:
    if len(text) > 40:
        raise ValueError(f"{shown(text)} is not a date")
    if text.replace(".", "", 1).isdigit():
        raise ValueError(f"{shown(text)} is a number among dates; write it like 2024-12-31")
    if day_first is not None and (parts := _YEAR_LAST.fullmatch(text)):
        day, month = (parts[1], parts[2]) if day_first else (parts[2], parts[1])
        try:
            return parse_date(f"{parts[3]}-{month:0>2}-{day:0>2}")
        except ValueError:
            raise ValueError(f"{text!r} is not a date") from None
    return parse_date(text)


def _clock(text: str) -> int:
    """In microseconds, so that the sum with the day is exact."""
    try:
        return round(parse_date(f"1970-01-01 {text}") * 1e6) if text else 0
    except ValueError:
        raise ValueError(f"{shown(text)} is not a time of day; write it like 23:59:59 or 23:59:59+01:00") from None
