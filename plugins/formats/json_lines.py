"""Reads JSON Lines: one object a line, whose keys are found as a table's headings are."""

import json
from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from tunegate.plugins.formats.columns import find_columns, languages_named
from tunegate.plugins.formats.files import lines_of
from tunegate.plugins.formats.locales import Languages
from tunegate.plugins.formats.rows import Row, row_unit
from tunegate.plugins.formats.screening import Found, Skip

_MOST_KEYS_NAMED = 20


def json_units(path: Path, languages: Languages) -> Iterator[Found]:
    columns_of = lru_cache(maxsize=256)(partial(find_columns, languages=languages))
    other_keys: set[str] = set()
    holds_pair = False
    for number, line in enumerate(lines_of(path), 1):
        if not line.strip():
            continue
        record = _record(line, number)
        if columns := columns_of(tuple(record)):
            holds_pair = True
            values = list(record.values())
            for role, place in columns.places.items():
                if isinstance(values[place], dict | list):
                    raise ValueError(f"on line {number}, the {role} is not text")
            yield row_unit(Row(number, [_cell(value, number) for value in values]), columns, languages)
        else:
            if len(other_keys) < _MOST_KEYS_NAMED:
                other_keys.update(record)
            yield Skip.EMPTY
    if holds_pair:
        return
    if len(named := languages_named([*other_keys], languages)) > 1:
        raise languages.absent(named)
    keys = ", ".join(sorted(other_keys)[:_MOST_KEYS_NAMED]) or "none"
    raise ValueError(f"it holds no pair under the keys 'source' and 'target', or the languages (its keys: {keys})")


def _record(line: str, number: int) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "it is too deep or too long")
        raise ValueError(f"line {number} is not JSON ({cause}); each line must hold one whole object") from None
    if not isinstance(record, dict):
        raise ValueError(f"line {number} is not a JSON object")
    if isinstance(
        record.get("translation"), dict
    ):  # as Hugging Face data sets have it, where `source` is an origin
        record.pop("source", None)
        record.update(record.pop("translation"))
    return record


def _cell(value: object, number: int) -> str:
    text = "" if value is None else str(value).strip()
    try:
        text.encode()
    except UnicodeEncodeError:
        raise ValueError(f"line {number} holds half of a surrogate pair") from None
    return text
