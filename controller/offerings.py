"""What the replicas are to serve of a system: its release, and the versions that come with its settings."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from tunegate.controller.knowledge.inventory import Inventory
from tunegate.core import BASE, Spec, SystemKind, Version
from tunegate.core.artifacts import ArtifactStore
from tunegate.core.snapshot import Offering


def ready_made(spec: Spec, kind: SystemKind) -> Mapping[str, Mapping[str, str]]:
    return kind.ready_made(spec) if hasattr(kind, "ready_made") else {}


def offering(spec: Spec, kind: SystemKind, inventory: Inventory) -> Offering:
    return Offering(spec=spec, release=inventory.release(spec), standby=[*ready_made(spec, kind)])


def store_ready_made(spec: Spec, kind: SystemKind, inventory: Inventory, store: ArtifactStore) -> None:
    stored = {version.name for version in inventory.versions(spec)}
    for name, files in ready_made(spec, kind).items():
        if name not in stored:
            with tempfile.TemporaryDirectory() as folder:
                for file, text in files.items():
                    Path(folder, file).write_text(text, encoding="utf-8")
                store.put_version(spec.name, name, Path(folder))
            version = Version(name=name, parent=BASE, domain="", tactic="", decision=0, recipe={}, ready_made=True)
            inventory.add_version(spec, version)
