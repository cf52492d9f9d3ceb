"""A system's stored versions, as tactics reach them."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from tunegate.core.artifacts import ArtifactStore
from tunegate.core.records import Spec
from tunegate.core.snapshot import load_version, version_folder
from tunegate.core.systems import Model, SystemKind


@dataclass(frozen=True)
class Shelf:
    store: ArtifactStore
    kind: SystemKind
    spec: Spec
    threads: int
    names: Sequence[str]
    """Oldest first, those that the gate rejected included."""
    serving: str

    def load(self, name: str | None = None) -> Model:
        """By default, the one that serves."""
        base = self.kind.load(self.spec, self.threads)
        return load_version(self.store, base, self.spec.name, name or self.serving)

    def folder(self, name: str) -> AbstractContextManager[Path | None]:
        return version_folder(self.store, self.spec.name, name)
