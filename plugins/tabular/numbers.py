"""Reads columns of numbers, with the decimal mark and the grouping that the file uses."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tunegate.plugins.tabular.cells import PLAIN_NUMBER, shown
from tunegate.plugins.tabular.names import quoted
from tunegate.plugins.tabular.sheet import Sheet, is_text, matching, present

_SPACES = " \u00a0\u202f\u2009"
_CURRENCY = r"[$€£¥₹]"
_EITHER = r"[+-]?[1-9]\d{0,2}[.,]\d{3}(?:e-2)?"
_DECORATIONS = (
    ("−", "-"),
    (rf"[{_SPACES}]?{_CURRENCY}[{_SPACES}]?", ""),
    (r"^\((.*)\)$", r"-\1"),
    (r"^([\d.,]+)-$", r"-\1"),
    (rf"[{_SPACES}]?%$", "e-2"),
)


def _pattern(mark: str, group: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{group}'’{_SPACES}]\d{{3}})+|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}"
    return rf"[+-]?(?:(?:\d+|{grouped})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?"


class _Spelling:
    """Which cells of a text column are numbers under each decimal mark."""

    def __init__(self, column: pa.Array) -> None:
        self.cells = present(column)
        self.filled = np.asarray(self.cells.is_valid())
        self.plain = bool((matching(self.cells, PLAIN_NUMBER) == self.filled).all())
        if not self.plain:
            for pattern, replacement in _DECORATIONS:
                self.cells = pc.replace_substring_regex(self.cells, pattern, replacement)
        self.point = self.filled if self.plain else matching(self.cells, _pattern(".", ","))
        self.comma = matching(self.cells, _pattern(",", "."))
        self.stray = self.filled & ~self.point & ~self.comma
        only = {".": self.point & ~self.comma, ",": self.comma & ~self.point}
        self.marks = {mark: int(cells.sum()) for mark, cells in only.items() if cells.any()}


class Numbers:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._spellings: dict[str, _Spelling] = {}

    def fill(self, name: str) -> bool:
        """Whether most of the column's values are numbers."""
        column = self._sheet.columns[name]
        if not is_text(column):
            return bool(pa.types.is_integer(column.type) or pa.types.is_floating(column.type))
        spelling = self._spelling(name)
        return bool(2 * spelling.stray.sum() < spelling.filled.sum())

    def read(self, name: str, advice: str = "") -> NDArray[np.float64]:
        """NaN where a value is missing."""
        column = self._sheet.columns[name]
        if is_text(column):
            column = self._plain(name, advice)
        elif not self.fill(name):
            raise ValueError(f"column {quoted(name)} holds {column.type}, not numbers")
        values: NDArray[np.float64] = np.asarray(column.cast(pa.float64(), safe=False)) + 0.0
        if (infinite := np.isinf(values)).any():
            raise self._sheet.fault(name, infinite.argmax(), "the number is infinite or too large")
        return values

    def _spelling(self, name: str) -> _Spelling:
        if name not in self._spellings:
            self._spellings[name] = _Spelling(self._sheet.columns[name])
        return self._spellings[name]

    def _plain(self, name: str, advice: str) -> pa.Array:
        spelling = self._spelling(name)
        self._refuse(name, spelling.stray, f"is not a number{advice}")
        mark = self._mark(name)
        if spelling.plain and mark == ".":
            return spelling.cells
        fits = spelling.point if mark == "." else spelling.comma
        self._refuse(name, spelling.filled & ~fits, f"does not use the column's decimal mark, {mark!r}")
        signs = pc.extract_regex(self._sheet.columns[name], f"(?P<sign>{_CURRENCY})").drop_null()
        if len(signs.field("sign").unique()) > 1:
            raise ValueError(f"column {quoted(name)} mixes currencies; give the currency a column of its own")
        bare = pc.replace_substring_regex(spelling.cells, rf"[^\deE+{mark}-]", "")
        return pc.replace_substring(bare, ",", ".")

    def _mark(self, name: str) -> str:
        """By the column's own evidence, then the other columns', then the separator's."""
        spelling = self._spelling(name)
        if spelling.marks:
            return max(spelling.marks, key=spelling.marks.__getitem__)
        either = matching(spelling.cells, _EITHER)
        if not either.any() or self._sheet.lines is None:  # Parquet has no locale
            return "."
        if len(self._marks) == 1:
            return next(iter(self._marks))
        separator = self._sheet.separator
        if separator == ";" or "," in self._marks or (separator != "," and not spelling.plain):
            fix = "save the file without thousands separators, or with another number of decimals"
            self._refuse(name, either, f"could have a decimal mark or a thousands separator; {fix}")
        return "."

    @cached_property
    def _marks(self) -> set[str]:
        spellings = [self._spelling(name) for name, column in self._sheet.columns.items() if is_text(column)]
        return {mark for spelling in spellings if not spelling.stray.any() for mark in spelling.marks}

    def _refuse(self, name: str, rows: NDArray[np.bool_], cause: str) -> None:
        if rows.any():
            row = int(rows.argmax())
            raise self._sheet.fault(name, row, f"{shown(self._sheet.columns[name][row].as_py())} {cause}")
