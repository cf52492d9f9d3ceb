"""Works out from a table's cells what its columns are."""

from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from tunegate.plugins.tabular import cells
from tunegate.plugins.tabular.names import listed, quoted
from tunegate.plugins.tabular.numbers import Numbers
from tunegate.plugins.tabular.schema import Roles, Schema
from tunegate.plugins.tabular.sheet import Sheet, found, is_text, present
from tunegate.plugins.tabular.times import holds_dates

_PAIRS = (("1", "0"), ("1", "-1"), ("true", "false"), ("yes", "no"), ("t", "f"), ("y", "n"))
_MAY_BE_CLASSES = ("none", "-")
_ENOUGH_TO_JUDGE = 20
_NEARLY_ALL = 0.9


def schema_of(sheet: Sheet, numbers: Numbers, roles: Roles) -> Schema:
    given = {role: name for role in ("label", "time", "id", "score") if (name := getattr(roles, role))}
    names = dict(zip(given, found(list(given.values()), sheet.columns), strict=True))
    ignored, texts = found(roles.ignore, sheet.columns), found(roles.text, sheet.columns)
    for name, count in Counter([*names.values(), *set(ignored)]).items():
        if count > 1:
            both = [role for role in names if names[role] == name] + ["ignore"]
            raise ValueError(f"column {quoted(name)} is given as both `{both[0]}` and `{both[1]}`")
    if not len(sheet):
        raise ValueError("it has a header but no rows")
    positive, negative = _classes(sheet, names["label"], roles.positive)
    kinds: dict[str, list[str]] = {"numbers": [], "texts": [], "unused": []}
    for name in sheet.columns:
        if name not in names.values() and name not in ignored:
            kinds["texts" if name in texts else _kind(sheet, numbers, name)].append(name)
    if not (kinds["numbers"] or kinds["texts"] or roles.score):
        unused = f"; these are dates, ids or empty: {listed(kinds['unused'])}" if kinds["unused"] else ""
        raise ValueError(f"no column is left to predict {quoted(names['label'])} from{unused}")
    dates = "time" in names and holds_dates(sheet.columns[names["time"]])
    return Schema.model_validate({**names, **kinds, "positive": positive, "negative": negative, "dates": dates})


def _kind(sheet: Sheet, numbers: Numbers, name: str) -> str:
    column = sheet.columns[name]
    if pa.types.is_nested(column.type) or holds_dates(column):
        return "unused"
    values = present(column).drop_null() if is_text(column) else column.filter(pc.invert(pc.is_nan(column)))
    if not len(values):
        return "unused"
    if numbers.fill(name):
        return "numbers"
    unique = len(values) >= _ENOUGH_TO_JUDGE and len(values.unique()) > _NEARLY_ALL * len(values)
    return "unused" if unique else "texts"


def _classes(sheet: Sheet, name: str, given: str | None) -> tuple[str, str | None]:
    """The positive label value, and the negative one if there is only one."""
    positive = cells.label_value(given)
    counts = Counter(sheet.each(name, cells.label_value).tolist())
    real = {value for value in counts if value is not None and value not in cells.MISSING}
    pair = next((pair for pair in _PAIRS if real == set(pair)), None)
    if not pair:
        real |= counts.keys() & _MAY_BE_CLASSES
    values = sorted(real, key=lambda value: (-counts[value], value))
    column = f"the label column {quoted(name)}"
    if len(values) < 2:
        has = f"only the value {listed(values)}" if values else "no values"
        raise ValueError(f"{column} has {has}; it needs rows of both classes")
    if given is not None:
        if positive is None or positive not in values:
            raise ValueError(f"`positive` is {quoted(given)}, but {column} has {listed(values, 8)}")
        values.remove(positive)
        return positive, values[0] if len(values) == 1 else None
    if pair:
        return pair
    if len(values) > 2 or counts[values[0]] == counts[values[1]]:
        raise ValueError(f"{column} has {listed(values, 8)}; set `positive` to the value that counts as 1")
    return values[1], values[0]
