"""The record of a translated file that waits in the artifact store to be fetched."""

import secrets
from contextlib import suppress

from pydantic import BaseModel, Field

from tunegate.core.artifacts import ArtifactStore

FOLDER = "documents"


class Download(BaseModel):
    id: str = Field(default_factory=lambda: secrets.token_hex(24))
    key: str = ""
    """With one, the id alone does not fetch it."""
    name: str
    tenant: str | None
    characters: int
    replica: str = ""
    ended: float | None = None
    error: str | None = None


def remove_download(store: ArtifactStore, id: str) -> None:
    for ending in ("", ".json"):
        with suppress(FileNotFoundError):
            store.remove(f"{FOLDER}/{id}{ending}")


def remove_downloads(store: ArtifactStore, tenant: str | None) -> None:
    for name in (name for name in store.names(FOLDER) if name.endswith(".json")):
        if (download := store.read(f"{FOLDER}/{name}", Download)) and download.tenant == tenant:
            remove_download(store, download.id)
