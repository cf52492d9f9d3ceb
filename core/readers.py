"""What a plugin implements so that `tunegate import` takes another file format."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from tunegate.core.records import Spec


@dataclass
class Reading:
    examples: list[tuple[Any, Any, str | None]] = field(default_factory=list)
    """Input, label, and the domain if the file gives one."""
    skipped: Counter[str] = field(default_factory=Counter)
    """How many units were left out, by reason."""


class Reader(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def kinds(self) -> Collection[str]: ...

    @property
    def suffixes(self) -> tuple[str, ...]:
        """Lower-case endings of the file names that it reads, such as `.tsv`."""

    def read(self, path: Path, spec: Spec) -> Reading: ...
