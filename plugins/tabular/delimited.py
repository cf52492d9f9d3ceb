"""Splits a CSV or TSV file into cells."""

import csv
import io
from array import array
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from tunegate.plugins.formats.delimited import without_hint
from tunegate.plugins.formats.files import content_of, decoded
from tunegate.plugins.tabular.names import folded
from tunegate.plugins.tabular.sheet import MOST_BYTES, Sheet, check_size, found, named

_ROWS_INSPECTED = 50
_CELLS_AT_ONCE = 20_000


def delimited_sheet(path: Path, wanted: Collection[str]) -> Sheet:
    content, stated = without_hint(content_of(path, MOST_BYTES))
    separators = stated or ("\t,;|" if ".tsv" in path.name.lower() else ",;\t|")
    length = max(content.count(b"\n"), content.count(b"\r")) - 1
    check_size(rows=length)
    _check_encoding(content)
    separator, start, header = _header(content, separators, wanted)
    while not header[-1].strip():
        header.pop()
    check_size(rows=length, columns=len(header))
    places, width = named(header), len(header)
    found(wanted, places)

    lines, cells, chunks = array("l"), [], []
    for line, row in _rows(content, separator):
        if line <= start or row == header:  # files joined end to end repeat it
            continue
        if len(row) != width:
            if len(row) < width or "".join(row[width:]).strip():
                raise ValueError(f"the header on line {start} has {width} cells, but line {line} has {len(row)}")
            del row[width:]
        lines.append(line)
        cells += row
        if len(cells) >= _CELLS_AT_ONCE:  # Python's strings take ten times the room
            chunks.append(pa.array(cells, pa.large_string()))
            cells = []
    flat = pc.utf8_trim_whitespace(pa.concat_arrays([*chunks, pa.array(cells, pa.large_string())]))
    return Sheet({name: flat[place::width] for name, place in places.items()}, lines, separator)


def _check_encoding(content: bytes) -> None:
    with suppress(UnicodeDecodeError):
        if b"\0" not in content and (content.isascii() or content.decode()):
            return
    for number, line in enumerate(io.BytesIO(content), 1):
        decoded(line, number)


def _rows(content: bytes, separator: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not blank, each with the line that it starts on."""
    text = io.TextIOWrapper(io.BytesIO(content), "utf-8")
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if cells and (cells[0].strip() or "".join(cells).strip()):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {line} has a broken quotation mark or an overlong cell ({error})") from None


def _header(content: bytes, separators: str, wanted: Collection[str]) -> tuple[str, int, list[str]]:
    """The first row with the most wanted names, and then the most words: titles have fewer, and so have data."""
    keys = set(map(folded, wanted))
    candidates: list[tuple[str, int, list[str]]] = []
    fault = ValueError("it is empty")
    for separator in separators:
        try:
            for line, row in islice(_rows(content, separator), _ROWS_INSPECTED):
                candidates.append((separator, line, row))
        except ValueError as error:  # the wrong separator misplaces quotation marks
            fault = error
    if not candidates:
        raise fault

    def evidence(candidate: tuple[str, int, list[str]]) -> tuple[int, int]:
        names = [folded(cell) for cell in candidate[2]]
        return len(keys.intersection(names)), sum(name[:1].isalpha() for name in names)

    return max(candidates, key=evidence)
