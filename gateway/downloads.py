"""Translated files, kept in the artifact store for a while so that any replica can hand them out."""

import re
import threading
import time
from contextlib import suppress
from urllib.parse import quote

from fastapi import Response

from tunegate.core import TunegateError
from tunegate.core.artifacts import ArtifactStore
from tunegate.core.downloads import FOLDER, Download, remove_download
from tunegate.core.snapshot import live_replicas

KEPT_SECONDS = 1800
_SWEEP_SECONDS = 60
_ID = re.compile(r"[0-9a-f]{48}")


class Downloads:
    """Its methods block."""

    def __init__(self, store: ArtifactStore, replica: str) -> None:
        self._store, self._replica = store, replica

    def begin(self, download: Download) -> None:
        download.replica = self._replica
        self._store.write(f"{FOLDER}/{download.id}.json", download, durable=False)

    def end(self, download: Download, content: bytes = b"", error: str | None = None) -> None:
        download.ended, download.error = time.time(), error
        self._store.write_bytes(f"{FOLDER}/{download.id}", content, durable=False)
        self.begin(download)

    def find(self, id: str) -> Download:
        found = _ID.fullmatch(id) and self._store.read(f"{FOLDER}/{id}.json", Download)
        if not found:
            raise TunegateError(f"There is no such document. One is kept for {KEPT_SECONDS // 60} minutes.", 404)
        running = {self._replica, *(beat.replica for beat in live_replicas(self._store))}
        if not found.ended and found.replica not in running:
            self.end(found, error="The server was restarted. Send the document again.")
        return found

    def attachment(self, download: Download) -> Response:
        headers = {
            "content-disposition": f"attachment; filename*=UTF-8''{quote(download.name, safe='')}",
            "x-content-type-options": "nosniff",
        }
        try:
            content = self._store.read_bytes(f"{FOLDER}/{download.id}")
        except FileNotFoundError:
            raise TunegateError("There is no such document.", 404) from None
        return Response(content, headers=headers, media_type="application/octet-stream")

    def remove(self, download: Download) -> None:
        remove_download(self._store, download.id)

    def sweep(self) -> None:
        for name in self._store.names(FOLDER):
            with suppress(TunegateError):
                if (it := self.find(name.removesuffix(".json"))).ended and time.time() - it.ended > KEPT_SECONDS:
                    self.remove(it)

    def keep_sweeping(self, stop: threading.Event) -> None:
        while not stop.wait(_SWEEP_SECONDS):
            with suppress(OSError, ValueError):
                self.sweep()
