"""What a plugin implements so that `tunegate export` writes another file format."""

from collections.abc import Iterable
from typing import BinaryIO, Protocol

from tunegate.core.readers import FileFormat, Unit
from tunegate.core.records import Spec


class Writer(FileFormat, Protocol):
    def write(self, units: Iterable[Unit], file: BinaryIO, spec: Spec) -> None:
        """Takes the units one at a time, and leaves the file open."""
