"""A file's cells before any meaning is given to them, and the limits on their number."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tunegate.plugins.tabular.cells import MISSING
from tunegate.plugins.tabular.names import by_folded, folded, listed, near_miss, quoted

MOST_BYTES = 500 * 2**20
MOST_ROWS = 5_000_000
MOST_COLUMNS = 2000
MOST_CELLS = 50_000_000

_UNNAMED = re.compile(r"|Unnamed: \d+(\.\d+)?|__index_level_\d+__")
_MISSING = pa.array(sorted(MISSING), pa.large_string())


def check_size(*, size: int = 0, rows: int = 0, columns: int = 0) -> None:
    if columns > MOST_COLUMNS:
        raise ValueError(f"it is over the limit of {MOST_COLUMNS:,} columns")
    for count, most, limit in (
        (size, MOST_BYTES, f"{MOST_BYTES // 2**20:,} MB"),
        (rows, MOST_ROWS, f"{MOST_ROWS:,} rows"),
        (rows * columns, MOST_CELLS, f"{MOST_CELLS:,} cells"),
    ):
        if count > most:
            raise ValueError(f"it is over the limit of {limit}; import it in parts")


def named(header: Sequence[str]) -> dict[str, int]:
    """The place of each column that has a name. One with none is a saved index, or empty."""
    places: dict[str, int] = {}
    seen = set()
    for place, name in enumerate(map(str.strip, header)):
        if not _UNNAMED.fullmatch(name):
            if folded(name) in seen:
                raise ValueError(f"two columns are named {quoted(name)}; rename one")
            seen.add(folded(name))
            places[name] = place
    return places


def found(wanted: Collection[str], names: Collection[str]) -> list[str]:
    """The table's spelling of each wanted name."""
    spellings = by_folded(names)
    for name in wanted:
        if folded(name) not in spellings:
            hint = near_miss(name, (spellings[key] for key in spellings.keys() - by_folded(wanted).keys()))
            raise ValueError(f"it has no column {quoted(name)}{hint}; its columns are {listed(names)}")
    return [spellings[folded(name)] for name in wanted]


def is_text(column: pa.Array) -> bool:
    return bool(pa.types.is_large_string(column.type))


def present(column: pa.Array) -> pa.Array:
    """Text in which every spelling of a missing number or date is null."""
    return pc.if_else(pc.is_in(pc.ascii_lower(column), _MISSING), None, column)


def matching(column: pa.Array, pattern: str) -> NDArray[np.bool_]:
    return np.asarray(pc.match_substring_regex(column, f"^(?:{pattern})$").fill_null(False))


@dataclass
class Sheet:
    columns: dict[str, pa.Array]
    """Text is `large_string`, without surrounding spaces."""
    lines: Sequence[int] | None = None
    """Where each row starts, in a text file."""
    separator: str = ","

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def fault(self, name: str, row: int | np.integer[Any], cause: object) -> ValueError:
        place = f"row {row + 1}" if self.lines is None else f"line {self.lines[int(row)]}"
        return ValueError(f"{place}, column {quoted(name)}: {cause}")

    def each(self, name: str, read: Callable[[Any], object], column: pa.Array | None = None) -> NDArray[np.object_]:
        """What `read` makes of each cell, asked once for each distinct value."""
        column = self.columns[name] if column is None else column
        if pa.types.is_nested(column.type):
            raise ValueError(f"column {quoted(name)} holds {column.type}, not plain values")
        encoded = column.dictionary_encode()
        values = encoded.dictionary.to_pylist()
        codes = np.asarray(encoded.indices.fill_null(len(values)))
        results = np.full(len(values) + 1, None)
        for code, value in enumerate(values):
            try:
                results[code] = read(value)
            except ValueError as error:
                raise self.fault(name, np.argmax(codes == code), error) from None
        return results.take(codes)
