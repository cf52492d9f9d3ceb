"""Dates as files spell them, in seconds since 1970. A time with no zone is taken as UTC."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

_NUMERIC = re.compile(r"(\d{1,4})([-/.])(\d{1,2})\2(\d{1,4})")
_SECONDS = re.compile(r"\d{9,10}(\.\d+)?")
_SPREADSHEET_DAYS = re.compile(r"[3-6]\d{4}(\.\d+)?")  # a date cell that lost its format, 1982 to 2091
_SPREADSHEET_DAYS_TO_1970 = 25569
_CLOCKS = ("%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p", "%H:%M:%S %z", "%H:%M:%S.%f")
_NAMED_MONTHS = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_WITH_CLOCK = re.compile(r"(.*?)(?:,? +(\d{1,2}:\d\d.*))?", re.DOTALL)


@lru_cache(maxsize=4096)
def parse_date(text: str) -> float:
    """Raises `ValueError` rather than guess."""
    if _SECONDS.fullmatch(text):
        return float(text)
    if _SPREADSHEET_DAYS.fullmatch(text):
        return float(round((float(text) - _SPREADSHEET_DAYS_TO_1970) * 86400))
    try:
        moment = datetime.fromisoformat(text.removesuffix(" UTC"))
    except ValueError:
        moment = _spelled_otherwise(text)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def date_if_clear(text: str | None) -> float | None:
    """For dates that tools write, which a user cannot mend. An undated unit overrides no correction."""
    with suppress(ValueError):
        return parse_date(text.strip()) if text else None
    return None


def _spelled_otherwise(text: str) -> datetime:
    parts = _WITH_CLOCK.fullmatch(text)
    assert parts
    day, clock = re.sub(r"[-/., ]+", " ", parts[1]), parts[2]
    layouts: tuple[str, ...] = _NAMED_MONTHS
    if numeric := _NUMERIC.fullmatch(parts[1]):
        # Nobody writes the month first with dots.
        layouts = ("%Y %m %d", "%d %m %Y") if numeric[2] == "." else ("%Y %m %d", "%d %m %Y", "%m %d %Y")
    readings = set()
    for layout in layouts:
        for clock_layout in _CLOCKS if clock else ("",):
            with suppress(ValueError):
                readings.add(datetime.strptime(f"{day}|{clock or ''}", f"{layout}|{clock_layout}"))
                break
    if len(readings) != 1:
        fault = "could have the day or the month first" if readings else "is not a full date"
        raise ValueError(f"{text!r} {fault}; write it like 2024-12-31")
    return readings.pop()
