"""Reads two text files whose lines translate each other."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from tunegate.core import Reading, Spec, TunegateError, Unit
from tunegate.plugins.formats.files import faults_of, lines_of
from tunegate.plugins.formats.screening import screened


class AlignedTextReader:
    name = "aligned-text"
    kinds = ("translation",)
    suffixes = ()

    def read(self, path: Path, spec: Spec) -> Reading:
        raise TunegateError(f"{path} is one side of a text. Give the file of its translations too.")

    def read_aligned(self, source: Path, target: Path, spec: Spec) -> Reading:
        return screened(_units(source, target), None)


def _units(source: Path, target: Path) -> Iterator[Unit]:
    source_count = target_count = 0
    text_left_over = False
    for source_line, target_line in zip_longest(_lines(source), _lines(target), fillvalue=""):
        source_count += bool(source_line)
        target_count += bool(target_line)
        if source_line and target_line:
            yield Unit(source_line, target_line)
        elif (source_line + target_line).strip():  # blank lines at the end of one file shift nothing
            text_left_over = True
    if text_left_over:
        raise TunegateError(
            f"{source} has {source_count:,} lines and {target} has {target_count:,}. The numbers must agree."
        )
    if not source_count:
        raise TunegateError(f"{source} is empty.")


def _lines(path: Path) -> Iterator[str]:
    with faults_of(path):
        for number, line in enumerate(lines_of(path), 1):
            if number == 1 and "\r" in line.strip() and not line.endswith("\n"):
                raise ValueError("its lines end with a bare carriage return; save it with LF or CRLF")
            yield line
