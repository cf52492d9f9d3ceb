"""One cell's value in its one stored form, whatever format it came in.

A `ValueError` says what is wrong with the cell, and the caller says where it is.
"""

import re
import unicodedata
from datetime import datetime
from functools import lru_cache
from math import inf, isinf

from tunegate.plugins.formats.dates import parse_date

MOST_CHARACTERS = 1000
PLAIN_NUMBER = r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
MILLISECONDS = (1e11, 1e14)
"""From 1973 on. As seconds, these would be after the year 5000."""
EXACT_FLOATS = 2**53

_NO_TEXT = frozenset(("", "NaN", "nan", "NULL", "null", "N/A", "n/a", "#N/A", "<NA>", "\\N"))
MISSING = frozenset({text.lower() for text in _NO_TEXT} | {"na", "n.a.", "none", "nat", "?", "-", "–", "—", "."})
"""In lower case. Where text is expected, several of these are real categories: NA is Namibia."""

_PLAIN_NUMBER = re.compile(PLAIN_NUMBER)
_WHOLE = re.compile(r"(-?[0-9]+)(?:[.,]00?|\.0{4,})")  # 1.000 may be a thousand
_ROUNDED = re.compile(r"[0-9](?:[.,][0-9]+)?[eE]\+[0-9]+")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_LINE_BREAK = re.compile(r"\r\n?")
_EPOCH = datetime(1970, 1, 1)


def shown(value: object) -> str:
    """Short, as cells may be long or private."""
    if isinstance(value, str):
        return repr(value if len(value) <= 24 else value[:20] + "…")
    if isinstance(value, bool):
        return str(value).lower()
    return "a list" if isinstance(value, list) else "an object" if isinstance(value, dict) else "this value"


def number(value: object) -> float | None:
    if (type(value) is float or type(value) is int) and -1e308 < value < 1e308:
        return value + 0.0  # also drops the sign of -0.0, which JSON would keep
    if value is None or (isinstance(value, str) and value.strip().lower() in MISSING) or value != value:
        return None
    if isinstance(value, str) and _PLAIN_NUMBER.fullmatch(value.strip()):
        value = float(value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise ValueError(f"{shown(value)} is not a number")
    try:
        result = float(value)
    except OverflowError:
        result = inf
    if isinf(result):
        raise ValueError("the number is infinite or too large")
    return result + 0.0


def text(value: object) -> str | None:
    if isinstance(value, str):
        return _category(value)
    if value is None:
        return None
    if not isinstance(value, int | float):
        raise ValueError(f"{shown(value)} is not text")
    if isinstance(value, float) and isinf(value):
        raise ValueError("the number is infinite")
    return _category(str(value or 0) if isinstance(value, float) else str(value))


def _tidied(value: str) -> str | None:
    if len(value) > MOST_CHARACTERS:
        raise ValueError(f"the text is over the limit of {MOST_CHARACTERS:,} characters")
    value = value.strip()
    if value in _NO_TEXT:
        return None
    if not (value.isascii() and value.isprintable()):
        if _SURROGATE.search(value):
            raise ValueError("the text is not valid Unicode")
        # Text that looks the same is one category.
        value = unicodedata.normalize("NFC", _LINE_BREAK.sub("\n", value).replace("\u00a0", " "))
    # One gap in a column of integers makes pandas write them all as 1.0.
    if whole := _WHOLE.fullmatch(value):
        return "0" if whole[1] == "-0" else whole[1]
    return value.lower() if value.lower() in ("true", "false") else value


_category = lru_cache(maxsize=8192)(_tidied)


def identifier(value: object) -> str | None:
    if type(value) is int and abs(value) < 1e100:
        return str(value)
    result = _tidied(value) if isinstance(value, str) else text(value)
    if (isinstance(value, float) and abs(value) >= EXACT_FLOATS) or (
        result and "+" in result and _ROUNDED.fullmatch(result)
    ):
        raise ValueError(f"the id {shown(result)} was rounded and has lost digits; give ids as text or integers")
    return result


def moment(value: object) -> float | None:
    if isinstance(value, str):
        if value[4:5] == "-" == value[7:8]:
            try:
                date = datetime.fromisoformat(value)
                return date.timestamp() if date.tzinfo else (date - _EPOCH).total_seconds()
            except ValueError:
                pass
        value = value.strip()
        if len(value) > 40:
            raise ValueError(f"{shown(value)} is not a date")
        if value.lower() not in MISSING and not _PLAIN_NUMBER.fullmatch(value):
            return parse_date(value)
    seconds = number(value)
    return seconds / 1000 if seconds and MILLISECONDS[0] <= seconds < MILLISECONDS[1] else seconds


def label_value(value: object) -> str | None:
    """Labels match regardless of case, and numbers by value."""
    result = text(value)
    if result and _PLAIN_NUMBER.fullmatch(result):
        return str(float(result) + 0.0).removesuffix(".0")
    return result and result.casefold()
