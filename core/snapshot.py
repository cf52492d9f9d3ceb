"""What replicas and the controller tell each other through the artifact store."""

import tempfile
import time
from pathlib import Path

from pydantic import BaseModel, Field

from tunegate.core.artifacts import ArtifactStore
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


class Snapshot(BaseModel):
    """All that a replica needs in order to boot."""

    installation: str
    key_hashes: list[str]
    systems: dict[str, Offering]
    unavailable: dict[str, str]
    """Systems whose model could not be had, with the reason."""


class Address(BaseModel):
    url: str


class Heartbeat(BaseModel):
    replica: str
    time: float = Field(default_factory=time.time)
    releases: dict[str, int]
    """What a request would get. For a system that is not loaded, that is the latest that the replica knows."""
    errors: dict[str, str]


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


def live_replicas(store: ArtifactStore) -> list[Heartbeat]:
    oldest = time.time() - _SILENCE_OF_A_DEAD_REPLICA
    return [beat for beat in store.read_all(REPLICAS, Heartbeat) if beat.time > oldest]


def load_version(store: ArtifactStore, base: Model, system: str, version: str) -> Model:
    if version == BASE:
        return base
    with tempfile.TemporaryDirectory() as folder:
        return base.with_version(store.get_version(system, version, Path(folder)))
