"""Reads TSV and CSV files."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from tunegate.plugins.formats.files import content_of, decoded
from tunegate.plugins.formats.formulas import EXPORT_HEADER
from tunegate.plugins.formats.locales import Languages
from tunegate.plugins.formats.rows import Row, find_header, table_units, with_some_pair
from tunegate.plugins.formats.screening import Found

_LINES_INSPECTED = 200
_EXPORTED = "\t".join(EXPORT_HEADER).encode()
_SEPARATOR_HINT = re.compile(rb'"?sep=([\t;,|])"?[\t;,| ]*(?=[\r\n])')
_QUOTED_CELL = re.compile(rb'(?<![^\t\r\n])"((?:[^"\t]++|"")*+)"(?![^\t\r\n])')
_QUOTED_CELL_WITH_TABS = re.compile(rb'(?<![^\t\r\n])"((?:[^"]++|"")*+)"(?![^\t\r\n])')


def delimited_units(path: Path, languages: Languages) -> Iterator[Found]:
    content, stated = without_hint(content_of(path))
    separator = stated or _separator(content, "\t;,|" if ".tsv" in path.name.lower() else ";,\t|", languages)
    yield from with_some_pair(table_units(rows_of(content, separator), languages, separator))


def without_hint(content: bytes) -> tuple[bytes, str | None]:
    """The table itself, and the separator that a first line such as Excel's `sep=;` states."""
    content = content.removeprefix(codecs.BOM_UTF8)
    hint = _SEPARATOR_HINT.match(content)
    return (content[hint.end() :], hint[1].decode()) if hint else (content, None)


def _lines(content: bytes) -> Iterator[bytes]:
    # An export ends its rows with a bare line feed, so any carriage return in it is text.
    if not content.startswith(_EXPORTED + b"\n"):
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return io.BytesIO(content)


def rows_of(content: bytes, separator: str) -> Iterator[Row]:
    """The rows that are not blank."""
    quoted = separator != "\t" or _quoted_by_a_spreadsheet(content)
    reader = csv.reader(
        (decoded(line, number) for number, line in enumerate(_lines(content), 1)),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=quoted,
        strict=True,
    )
    line = 1
    try:
        for cells in reader:
            if any(stripped := [cell.strip() for cell in cells]):
                yield Row(line, stripped)
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {line} has a broken quotation mark or an overlong cell ({error})") from None


def _quoted_by_a_spreadsheet(content: bytes) -> bool:
    """In a TSV a quotation mark is a letter, unless the file is just what a spreadsheet or an export writes."""
    if b'"' not in content:
        return False
    quoted_cell = _QUOTED_CELL_WITH_TABS if content.startswith(_EXPORTED) else _QUOTED_CELL
    rest = quoted_cell.sub(b"", content)
    if b'"' in rest:
        return False
    # With only `"Yes"`-like cells, the marks may be speech. A spreadsheet quotes for a reason, or always.
    return not rest.strip() or any(re.search(rb'["\t\r\n,;]', cell[1]) for cell in quoted_cell.finditer(content))


def _separator(content: bytes, candidates: str, languages: Languages) -> str:
    """The one that reveals a header, or else gives the most rows the same number of cells."""
    sample = b"".join(islice(_lines(content[: 2**20]), _LINES_INSPECTED))

    def evidence(separator: str) -> tuple[bool, int]:
        rows: list[Row] = []
        with suppress(ValueError):  # the sample may end inside a cell; the full reading reports real faults
            rows.extend(rows_of(sample, separator))
        widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
        # Prose is full of commas, but it holds a tab only by mistake.
        weight = 3 if separator == "\t" else 1
        return find_header(rows, languages) is not None, weight * max(widths.values(), default=0)

    return max(candidates, key=evidence)
