"""A system's stored versions, as tactics reach them."""

from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from tunegate.core.artifacts import ArtifactStore
from tunegate.core.records import BASE, Release, Spec, Version
from tunegate.core.snapshot import load_version, version_folder
from tunegate.core.systems import Model, SystemKind

_LATEST_VERSIONS = 3


@dataclass(frozen=True)
class Shelf:
    store: ArtifactStore
    kind: SystemKind
    spec: Spec
    threads: int
    release: Release
    serving: str
    records: Sequence[Version]
    """Of every version that was ever made, oldest first."""
    names: Sequence[str]
    """Of those that may serve: also one that the gate rejected, but none that was rolled back or withdrawn."""
    tainted: Collection[str] = ()
    """Those that have learned from an example that was deleted since."""

    def lineage(self, name: str) -> list[Version]:
        """That version and its forebears, newest first. The base model is left out."""
        by_name, found = {each.name: each for each in self.records}, []
        while version := by_name.get(name):
            found.append(version)
            name = version.parent
        return found

    def contenders(self) -> list[str]:
        """The few that are worth trying in place of the served one."""
        sound = [name for name in self.names if name not in self.tainted]
        ready_made = {each.name for each in self.records if each.ready_made}
        worth = {*self.release.versions(), *ready_made, *sound[-_LATEST_VERSIONS:]}
        return [name for name in (BASE, *sound) if name != self.serving and (name == BASE or name in worth)]

    def load(self, name: str | None = None) -> Model:
        """By default, the one that serves."""
        base = self.kind.load(self.spec, self.threads)
        return load_version(self.store, base, self.spec.name, name or self.serving)

    def folder(self, name: str) -> AbstractContextManager[Path | None]:
        return version_folder(self.store, self.spec.name, name)
