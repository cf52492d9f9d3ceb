"""Writes each translating system's examples out as the memory that replicas look up."""

import tempfile
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path

from tunegate.controller.knowledge import Knowledge
from tunegate.core import Spec
from tunegate.core.artifacts import ArtifactStore
from tunegate.core.memory import MemoryFile, MemoryFiles

_MOST_RECENT = 20_000


def current_memories(
    knowledge: Knowledge, store: ArtifactStore, specs: Iterable[Spec], known: Mapping[str, MemoryFiles]
) -> dict[str, MemoryFiles]:
    """Writes only what has changed since `known`."""
    names = (spec.name for spec in specs if spec.languages)
    return {name: _current(knowledge, store, name, known.get(name, MemoryFiles())) for name in names}


def _current(knowledge: Knowledge, store: ArtifactStore, system: str, known: MemoryFiles) -> MemoryFiles:
    deletions, revision = knowledge.ledger.state(system)
    if (deletions, revision) == (known.deletions, known.files[-1].revision if known.files else 0):
        return known
    kept = [each for each in known.files[:1] if 0 < revision - each.revision <= _MOST_RECENT]
    kept = kept if deletions == known.deletions else []
    fresh = MemoryFile(artifact=f"memory/{uuid.uuid4().hex}.sqlite", revision=revision)
    with tempfile.TemporaryDirectory() as folder:
        knowledge.ledger.write_memory(system, kept[0].revision if kept else 0, revision, Path(folder, "memory"))
        store.put_file(fresh.artifact, Path(folder, "memory"))
    return MemoryFiles(deletions=deletions, files=[*kept, fresh])
