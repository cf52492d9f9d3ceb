"""A glossary, as the controller stores it and replicas read it."""

import time
import uuid
from collections.abc import Iterable
from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints

from tunegate.core.errors import TunegateError

MOST_ENTRIES = 100_000
MOST_GLOSSARIES = 1000

Term = Annotated[str, StringConstraints(strip_whitespace=True, max_length=500, pattern=r"^[^\p{Cc}\p{Zl}\p{Zp}]+$")]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1024)]


class Dictionary(BaseModel):
    source: str = Field(pattern="^[a-z]{2,3}$")
    target: str = Field(pattern="^[a-z]{2,3}$")
    entries: dict[Term, Term]


class StoredGlossary(BaseModel):
    id: str = Field(default_factory=lambda: str(uuid.uuid4()))
    name: Name
    tenant: str | None = None
    created: float = Field(default_factory=time.time)
    revision: int = 0
    dictionaries: list[Dictionary] = []

    def entries(self, source: str, target: str) -> dict[str, str]:
        return next(
            (each.entries for each in self.dictionaries if (each.source, each.target) == (source, target)), {}
        )

    @property
    def artifact(self) -> str:
        return f"glossaries/{self.id}-{self.revision}.json"


class GlossaryChange(BaseModel):
    name: Name | None = None
    dictionaries: list[Dictionary] = Field([], max_length=200)
    merge: bool = False
    """Otherwise a dictionary replaces that of its pair, and an empty one removes it."""


def find_glossary(glossaries: Iterable[StoredGlossary], tenant: str | None, wanted: str) -> StoredGlossary:
    """By its id, or else the newest of that name."""
    matches = [each for each in glossaries if each.tenant == tenant and wanted in (each.id, each.name)]
    if not matches:
        raise TunegateError(f"There is no glossary {wanted[:80]!r}.", 404)
    return max(matches, key=lambda each: (each.id == wanted, each.created))
