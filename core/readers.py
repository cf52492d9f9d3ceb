"""What a plugin implements so that `tunegate import` takes another file format."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar, runtime_checkable

from tunegate.core.errors import TunegateError
from tunegate.core.records import Spec, checked_domain


class Unit(NamedTuple):
    """An example as a file gives it."""

    input: Any
    label: Any
    domain: str | None = None
    context: str = ""
    """What tells apart equal inputs, such as a `msgctxt`."""
    region: str = ""
    """The label's, such as `CA` for `fr-CA`."""
    dated: float | None = None
    """When the label was last changed, in seconds since 1970."""
    own_date: bool = True
    """False if that is the date of the whole file, which moves when any unit changes."""
    position: float | None = None
    """Its place in a stream, such as its time. Without one, that is the order of arrival."""
    id: str = ""
    """What it is known by, in place of its input. Its input and its label may then come apart, each with None."""


@dataclass
class Reading:
    examples: Iterable[Unit] = field(default_factory=list)
    """Read once. It may be a generator, which may raise `TunegateError` at any point: nothing is then imported."""
    skipped: Counter[str] = field(default_factory=Counter)
    """How many units were left out, by reason. Complete once `examples` has been read."""


class FileFormat(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def kinds(self) -> Collection[str]: ...

    @property
    def suffixes(self) -> tuple[str, ...]:
        """Lower-case endings of the file names that it is for, such as `.tsv`."""


class Reader(FileFormat, Protocol):
    def read(self, path: Path, spec: Spec) -> Reading:
        """Raises `OtherLanguages` for a sound file that is not meant for this system."""


@runtime_checkable
class AlignedReader(Reader, Protocol):
    """Takes inputs from one file and their labels from another. Its `suffixes` are empty."""

    def read_aligned(self, source: Path, target: Path, spec: Spec) -> Reading: ...


FormatT = TypeVar("FormatT", bound=FileFormat)


def format_of(path: Path, formats: Iterable[FormatT], kind: str) -> FormatT:
    suitable = [each for each in formats if kind in each.kinds]
    for each in suitable:
        if path.name.lower().endswith(each.suffixes):
            return each
    suffixes = ", ".join(suffix for each in suitable for suffix in each.suffixes) or "none"
    raise TunegateError(f"{path} is not one of the {kind} formats: {suffixes}.")


def placed(examples: Iterable[Unit], domain: str | None) -> Iterator[Unit]:
    """Each in the given domain, or else in its own."""
    units = (Unit(*each) for each in examples)
    return (unit._replace(domain=_domain(domain or unit.domain or "")) for unit in units)


@cache
def _domain(name: str) -> str:
    try:
        return checked_domain(name)
    except ValueError as error:
        raise TunegateError(f"Cannot use the domain {name[:80]!r}: {error}.") from None
