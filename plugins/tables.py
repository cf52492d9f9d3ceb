"""Reads sentence pairs from TSV and CSV files."""

import csv
import gzip
import io
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from babel import Locale

from tunegate.core import Reader, Reading, Spec, TunegateError, hookimpl
from tunegate.engine.languages import language_name, primary_language

MOST_BYTES = 200 * 2**20
_ROWS_INSPECTED = 200
_MOST_TITLE_ROWS = 10
_HEADINGS = {
    "source": {"source", "src", "q", "original", "msgid"},
    "target": {"target", "tgt", "trg", "s", "translation", "translated", "correction", "reference", "msgstr"},
    "domain": {"domain"},
}
_LANGUAGE_HEADINGS = {
    heading.lower() for language in Locale("en").languages.items() if len(language[0]) == 2 for heading in language
}
_FILLER_WORDS = {"text", "segment", "sentence", "string"}


class Row(NamedTuple):
    line: int
    cells: list[str]


class TableReader:
    name = "tables"
    kinds = ("translation",)
    suffixes = (".tsv", ".csv", ".tsv.gz", ".csv.gz")

    def read(self, path: Path, spec: Spec) -> Reading:
        assert spec.languages
        text = _text(path)
        tabs_first = ".tsv" in path.name.lower()
        separator = _separator(text, "\t;,|" if tabs_first else ";,\t|", spec.languages)
        try:
            return _pairs(list(_rows(text, separator)), separator, spec.languages)
        except (csv.Error, ValueError) as error:
            raise TunegateError(f"Cannot read {path}: {error}. Nothing was imported.") from None


def _text(path: Path) -> str:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
        if len(content) > MOST_BYTES:
            raise TunegateError(f"{path} is over the limit of {MOST_BYTES // 2**20} MB. Import it in parts.")
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise TunegateError(f"{path} is not UTF-8. Save it as UTF-8 and import it again.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise TunegateError(f"Cannot read {path}: {error}") from None
    if "\0" in text:
        raise TunegateError(f"{path} is not UTF-8 text. Save it as UTF-8 and import it again.")
    return text


def _rows(text: str, separator: str) -> Iterator[Row]:
    """The rows that are not blank."""
    quoted = separator != "\t" or _quoted_by_a_spreadsheet(text)
    reader = csv.reader(
        io.StringIO(text, newline=None),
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
        raise csv.Error(f"line {line} has a broken quotation mark or an overlong cell ({error})") from None


def _quoted_by_a_spreadsheet(text: str) -> bool:
    """In a TSV a quotation mark is a letter, unless the file is just what a spreadsheet would write."""
    quoted_cell = re.compile(r'(?<![^\t\r\n])"((?:[^"\t]|"")*+)"(?![^\t\r\n])')
    rest = quoted_cell.sub("", text)
    if '"' in rest:
        return False
    # With only `"Yes"`-like cells, the marks may be speech. A spreadsheet quotes for a reason, or always.
    return not rest.strip() or any(set(cell[1]) & set('"\n,;') for cell in quoted_cell.finditer(text))


def _separator(text: str, candidates: str, languages: tuple[str, str]) -> str:
    """The one that reveals a header, or else gives the most rows the same number of cells."""
    sample = "\n".join(text[: 2**20].splitlines()[:_ROWS_INSPECTED])

    def evidence(separator: str) -> tuple[bool, int]:
        rows = []
        try:
            for row in _rows(sample, separator):
                rows.append(row)
        except csv.Error:
            pass  # the sample may end inside a cell; the full reading reports real faults
        widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
        # Prose is full of commas, but it holds a tab only by mistake.
        weight = 3 if separator == "\t" else 1
        return _header(rows, languages) is not None, weight * max(widths.values(), default=0)

    return max(candidates, key=evidence)


def _header(rows: list[Row], languages: tuple[str, str]) -> tuple[int, dict[str, list[int]]] | None:
    """The header's place, and the columns that each role may be."""
    for place, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        columns: dict[str, list[int]] = {}
        for column, cell in enumerate(row.cells):
            if role := _role(cell, languages):
                columns.setdefault(role, []).append(column)
        if "source" in columns and "target" in columns:
            return place, columns
    return None


def _role(heading: str, languages: tuple[str, str]) -> str | None:
    words = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|\(.*\)", " ", heading).casefold()
    name = " ".join(word for word in re.findall(r"[^\W_]+", words) if word not in _FILLER_WORDS)
    for role, language in zip(("source", "target"), languages, strict=True):
        code = primary_language(language)
        spellings = {language_name(code).casefold(), language_name(code, code).casefold()}
        is_code = re.fullmatch(r"[a-z]{2,3}( [a-z]{2}| han[st])?", name) and primary_language(name.split()[0])
        if name in spellings or is_code == code or name in {f"{role} {code}", f"{code} {role}"}:
            return role
    return next((role for role, names in _HEADINGS.items() if name in names), None)


def _pairs(rows: list[Row], separator: str, languages: tuple[str, str]) -> Reading:
    reading = Reading()
    if header := _header(rows, languages):
        place, candidates = header
        for role, found in candidates.items():
            if len(found) > 1:
                names = " and ".join(repr(rows[place].cells[column]) for column in found)
                raise ValueError(f"both {names} could be the {role} column; rename one")
        columns = {role: found[0] for role, found in candidates.items()}
        reading.skipped.update("above the header" for row in rows[:place] if sum(map(bool, row.cells)) > 1)
        heading, rows = rows[place].cells, rows[place + 1 :]
        rows = [row for row in rows if row.cells != heading]
        width = len(heading)
    else:
        columns, width = _unnamed_columns(rows, separator)
    for row in rows:
        if any(row.cells[width:]):
            raise ValueError(
                f"line {row.line} has more than {width} cells; quote or remove the {separator!r} in its text"
            )
        cells = {role: row.cells[column] for role, column in columns.items() if column < len(row.cells)}
        if cells.get("source") and cells.get("target"):
            reading.examples.append((cells["source"], cells["target"], cells.get("domain") or None))
        else:
            reading.skipped["no source or no target"] += 1
    if not reading.examples:
        raise ValueError("it holds no pair of a source and a target")
    return reading


def _unnamed_columns(rows: list[Row], separator: str) -> tuple[dict[str, int], int]:
    first = next((row for row in rows if len(row.cells) > 1), None)
    if first and len({cell.lower() for cell in first.cells[:2]} & _LANGUAGE_HEADINGS) == 2:
        raise ValueError(f"on line {first.line}, its header names other languages")
    if first and {cell.lower() for cell in first.cells} <= {"domain", "source", "target", ""}:
        raise ValueError(f"the header on line {first.line} must name both 'source' and 'target'")
    if separator != "\t" and first:
        # One column of prose has commas too, but not in every row.
        for row in rows[rows.index(first) :]:
            if len(row.cells) < 2:
                raise ValueError(f"line {row.line} has one cell; if that is right, add a header row")
    filled = Counter(column for row in rows for column, cell in enumerate(row.cells) if cell)
    used = sorted(column for column, count in filled.items() if count > len(rows) / 2)
    if len(used) > 2:
        raise ValueError(f"it has {len(used)} columns; add a header row that names 'source' and 'target'")
    source, target = used if len(used) == 2 else (0, 1)
    return {"source": source, "target": target}, target + 1


@hookimpl
def readers() -> list[Reader]:
    return [TableReader()]
