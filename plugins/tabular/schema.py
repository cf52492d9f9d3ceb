"""What a table's columns are for, and the check of JSON rows against that. Imports neither pandas nor pyarrow."""

import secrets
from collections.abc import Callable, Collection, Sequence
from typing import Any

from pydantic import BaseModel, field_validator

from tunegate.core import Section, TunegateError, Unit
from tunegate.plugins.tabular import cells
from tunegate.plugins.tabular.names import by_folded, folded, near_miss, quoted
from tunegate.plugins.tabular.units import Input, units_of

_Column = tuple[str, Callable[[object], Any]]


class Roles(Section):
    label: str
    time: str | None = None
    id: str | None = None
    score: str | None = None
    """A column of scores that a model served elsewhere logged."""
    positive: str | None = None
    """The label value that counts as 1."""
    ignore: list[str] = []  # noqa: RUF012
    text: list[str] = []  # noqa: RUF012
    """Columns to take as categories though they look numeric."""

    @field_validator("positive", mode="before")
    @classmethod
    def _as_text(cls, value: object) -> object:
        return cells.text(value) if isinstance(value, int | float) else value


class Schema(BaseModel, frozen=True):
    label: str
    time: str | None = None
    id: str | None = None
    score: str | None = None
    positive: str = "1"
    negative: str | None = "0"
    """None if every other value is negative. Both are as `cells.label_value` spells them."""
    dates: bool = False
    """Whether the time column held dates rather than plain numbers."""
    numbers: list[str] = []
    texts: list[str] = []
    unused: list[str] = []
    """Dates, ids and empty columns, which are no use to a model."""

    @property
    def required(self) -> list[str]:
        """What a row must have to be scored."""
        return [*self.numbers, *self.texts, *filter(None, [self.score])]

    def label_of(self, cell: object) -> int | None:
        value = cells.label_value(cell)
        if value is None:
            return None
        if value in (self.positive, self.negative):
            return int(value == self.positive)
        if value in cells.MISSING and (self.negative or value != "none"):
            return None
        if self.negative is None:
            return 0
        raise ValueError(f"the label {cells.shown(value)} is neither {self.positive!r} nor {self.negative!r}")


class TableRows:
    """Every input has the same keys in the same order. A time or id that was not sent is None."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        roles = ((schema.time, cells.moment), (schema.id, cells.identifier), (schema.score, cells.number))
        self._columns: list[_Column] = [(name, cells.number) for name in schema.numbers]
        self._columns += [(name, cells.text) for name in schema.texts]
        self._columns += [(name, read) for name, read in roles if name]
        self._names = frozenset(name for name, _ in self._columns)
        self._required = frozenset(schema.required)
        self._spellings = by_folded([*self._names, schema.label])
        self._known = frozenset(self._spellings.values())

    def inputs(self, rows: Sequence[Any]) -> list[Input]:
        columns, score = self._columns, self.schema.score
        inputs = []
        exact: Collection[str] | None = None  # the keys of a row that needed no renaming
        for number, row in enumerate(rows, 1):
            if type(row) is not dict or row.keys() != exact:
                sent, row = row, self._renamed(row, number)
                self._check_names(row, number)
                exact = row.keys() if row is sent else exact
            try:
                input = {name: read(row.get(name)) for name, read in columns}
            except ValueError:
                input = _read(row, columns, number)
            if score and input[score] is None:
                raise _fault(number, score, "the score is missing")
            inputs.append(input)
        return inputs

    def ids(self, inputs: Sequence[Any]) -> list[str]:
        """An empty one for a row that was sent without."""
        name = self.schema.id
        return [input[name] or "" for input in inputs] if name else []

    def units(self, rows: Sequence[Any]) -> list[Unit]:
        halves = [self._halves(self._renamed(row, number), number) for number, row in enumerate(rows, 1)]
        return list(units_of(halves, self.schema.id, self.schema.time, secrets.token_hex(8)))

    def _halves(self, row: Input, number: int) -> tuple[Input, int | None]:
        schema = self.schema
        label = _read(row, [(schema.label, schema.label_of)], number)[schema.label]
        if schema.id and self._required.isdisjoint(row):
            input = _read(row, [(schema.id, cells.identifier)], number)
            needed = {schema.id: "id", schema.label: "label"}
        else:
            self._check_names(row, number)
            input = _read(row, self._columns, number)
            roles = {"id": schema.id, "time": schema.time, "score": schema.score}
            needed = {name: role for role, name in roles.items() if name}
            needed |= {} if schema.id else {schema.label: "label"}
        for name, role in needed.items():
            if input.get(name, label) is None:
                raise _fault(number, name, f"the {role} is missing{self._hint(name, row)}")
        return input, label

    def _renamed(self, row: object, number: int) -> Input:
        """The row under the table's own names: itself, if it has them."""
        if not isinstance(row, dict):
            raise TunegateError(f"Row {number} is not an object of column names and values.")
        renamed = row
        for key in row.keys() - self._known:
            if name := self._spellings.get(folded(str(key))):
                if name in renamed:
                    raise TunegateError(f"Row {number} has the column {quoted(name)} twice, in two spellings.")
                renamed = {**renamed, name: row[key]}
        return renamed

    def _check_names(self, row: Input, number: int) -> None:
        if not row.keys() >= self._required:
            name = next(name for name in self.schema.required if name not in row)
            hint = self._hint(name, row) or "; send null for a missing value"
            raise TunegateError(f"Row {number} has no column {quoted(name)}{hint}.")

    def _hint(self, name: str, row: Input) -> str:
        return "" if name in row else near_miss(name, (str(key) for key in row if key not in self._known))


def _read(row: Input, columns: Sequence[_Column], number: int) -> Input:
    values = {}
    for name, read in columns:
        try:
            values[name] = read(row.get(name))
        except ValueError as error:
            raise _fault(number, name, str(error)) from None
    return values


def _fault(number: int, name: str, cause: str) -> TunegateError:
    return TunegateError(f"Row {number}, column {quoted(name)}: {cause}.")
