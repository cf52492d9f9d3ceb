"""Holds the parts of a large import on disk until the last has come."""

import json
import tempfile
import threading
import time
import weakref
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from tunegate.core import SystemKind, TunegateError, Unit

_ABANDONED_SECONDS = 3600
_MOST_UPLOADS_A_SYSTEM = 8
_MOST_BYTES = 4 * 2**30


class Upload:
    def __init__(self, folder: Path) -> None:
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        self.close = weakref.finalize(self, self._file.close)
        self.parts = self.sound = 0
        self.faults: Counter[str] = Counter()
        self.touched = time.monotonic()

    def add(self, kind: SystemKind, units: Sequence[Unit]) -> None:
        faults = [kind.fault(unit.input, unit.label) for unit in units]
        sound = [unit for unit, fault in zip(units, faults, strict=True) if not fault]
        self._file.write(json.dumps(sound).encode() + b"\n")
        if self._file.tell() > _MOST_BYTES:
            raise TunegateError(
                f"The import is over the limit of {_MOST_BYTES // 2**30} GiB. Send it in parts.", 413
            )
        self.faults.update(filter(None, faults))
        self.parts, self.sound, self.touched = self.parts + 1, self.sound + len(sound), time.monotonic()

    def units(self) -> Iterator[Unit]:
        self._file.seek(0)
        for line in self._file:
            yield from map(Unit._make, json.loads(line))


class Uploads:
    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._waiting: dict[tuple[str, str], Upload] = {}

    def take(self, system: str, id: str, parts_so_far: int) -> Upload:
        with self._lock:
            for name, each in list(self._waiting.items()):
                if time.monotonic() - each.touched > _ABANDONED_SECONDS:
                    self._waiting.pop(name).close()
            upload = self._waiting.pop((system, id), None) or Upload(self._folder)
        if upload.parts != parts_so_far:
            upload.close()
            raise TunegateError("The server lost a part of this import. Nothing was imported; try again.", 409)
        return upload

    def put_back(self, system: str, id: str, upload: Upload) -> None:
        """Past a system's limit, the upload that has waited longest is given up."""
        with self._lock:
            self._waiting[system, id] = upload
            for name in [name for name in self._waiting if name[0] == system][:-_MOST_UPLOADS_A_SYSTEM]:
                self._waiting.pop(name).close()
