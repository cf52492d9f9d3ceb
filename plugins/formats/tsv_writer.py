"""Writes pairs as a table that spreadsheets open and `import` reads back."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import BinaryIO

from tunegate.core import Spec, Unit
from tunegate.plugins.formats.formulas import EXPORT_HEADER, with_guard

# Some spreadsheets also split at commas and semicolons, which could start a formula in mid-text.
_NEEDS_QUOTES = re.compile('["\t\r\n,;]')


class TsvWriter:
    name = "tsv"
    kinds = ("translation",)
    suffixes = (".tsv",)

    def write(self, units: Iterable[Unit], file: BinaryIO, spec: Spec) -> None:
        file.write(_line(EXPORT_HEADER))
        for unit in units:
            date = "" if unit.dated is None else datetime.fromtimestamp(unit.dated, UTC).isoformat()
            file.write(_line([unit.input, unit.label, unit.domain or "", unit.context, unit.region, date]))


def _line(cells: list[str]) -> bytes:
    return ("\t".join(map(_cell, cells)) + "\n").encode(errors="replace")


def _cell(text: str) -> str:
    # Not `csv`, which leaves a carriage return unquoted where rows end with a line feed.
    text = with_guard(text.replace("\0", ""))
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
