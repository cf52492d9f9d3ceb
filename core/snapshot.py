"""What replicas and the controller tell each other through the artifact store."""

import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel, Field

from tunegate.core.access import Key
from tunegate.core.artifacts import ArtifactStore
from tunegate.core.memory import MemoryFiles
from tunegate.core.records import BASE, Release, Spec
from tunegate.core.systems import Model

SNAPSHOT = "snapshot.json"
CONTROLLER_ADDRESS = "controller.json"
REPLICAS = "replicas"
_ADAPTING = "adapting.json"

HEARTBEAT_SECONDS = 2.0
_SILENCE_OF_A_DEAD_REPLICA = 5 * HEARTBEAT_SECONDS


class Offering(BaseModel):
    spec: Spec
    release: Release
    standby: list[str] = []
    """Versions that only answer requests for the best translation."""


class Routing(BaseModel):
    artifact: str
    sizes: dict[str, int]
    deletions: int
    """Of the examples that it was made from."""
    usual_unknown: float


class Snapshot(BaseModel):
    """All that a replica needs in order to boot."""

    installation: str
    edition: int = 0
    keys: dict[str, Key]
    """By their hashes."""
    systems: dict[str, Offering]
    unavailable: dict[str, str]
    """Systems whose model could not be had, with the reason."""
    memories: dict[str, MemoryFiles] = {}
    routers: dict[str, Routing] = {}
    absorbed: str | None = None
    """The position in the feedback stream up to which the memories are complete."""
    glossaries: list[str] = []
    """The names of their artifacts."""


class Address(BaseModel):
    url: str


class Heartbeat(BaseModel):
    replica: str
    time: float = Field(default_factory=time.time)
    releases: dict[str, int]
    """What a request would get. For a system that is not loaded, that is the latest that the replica knows."""
    errors: dict[str, str]
    edition: int = 0
    """Of the snapshot whose keys, memories and glossaries it uses."""


class _Sign(BaseModel):
    time: float = Field(default_factory=time.time)


def say_adapting(store: ArtifactStore) -> None:
    """It holds for a heartbeat, so a controller that dies leaves no claim on the cores."""
    store.write(_ADAPTING, _Sign(), durable=False)


def is_adapting(store: ArtifactStore) -> bool:
    sign = store.read(_ADAPTING, _Sign)
    return sign is not None and time.time() - sign.time < HEARTBEAT_SECONDS


def read_snapshot(store: ArtifactStore) -> Snapshot:
    if snapshot := store.read(SNAPSHOT, Snapshot):
        return snapshot
    raise FileNotFoundError(f"the artifact store has no {SNAPSHOT}")


def write_snapshot(store: ArtifactStore, snapshot: Snapshot, unused: Iterable[str]) -> None:
    """Then removes those of the `unused` artifacts that it does not name."""
    store.write(SNAPSHOT, snapshot)
    for name in set(unused) - artifacts_of(snapshot):
        store.remove(name)


def artifacts_of(snapshot: Snapshot) -> set[str]:
    return {*snapshot.glossaries, *memory_files(snapshot), *(each.artifact for each in snapshot.routers.values())}


def memory_files(snapshot: Snapshot) -> set[str]:
    return {file.artifact for each in snapshot.memories.values() for file in each.files}


def live_replicas(store: ArtifactStore) -> list[Heartbeat]:
    oldest = time.time() - _SILENCE_OF_A_DEAD_REPLICA
    return [beat for beat in store.read_all(REPLICAS, Heartbeat) if beat.time > oldest]


def load_version(store: ArtifactStore, base: Model, system: str, version: str) -> Model:
    with version_folder(store, system, version) as folder:
        return base.with_version(folder) if folder else base


@contextmanager
def version_folder(store: ArtifactStore, system: str, version: str) -> Iterator[Path | None]:
    """A local copy. The base model has none."""
    with tempfile.TemporaryDirectory() as folder:
        yield None if version == BASE else store.get_version(system, version, Path(folder))
