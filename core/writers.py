"""What a plugin implements so that `tunegate export` writes another file format."""

from collections.abc import Collection, Iterable
from typing import BinaryIO, Protocol

from tunegate.core.readers import Unit
from tunegate.core.records import Spec


class Writer(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def kinds(self) -> Collection[str]: ...

    @property
    def suffixes(self) -> tuple[str, ...]:
        """Lower-case endings of the file names that it writes, such as `.tmx`."""

    def write(self, units: Iterable[Unit], file: BinaryIO, spec: Spec) -> None:
        """Takes the units one at a time, and leaves the file open."""
