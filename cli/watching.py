"""Follows a folder of translation files, and imports the units that change."""

import hashlib
import json
import os
import re
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from babel import localedata

from tunegate.cli.files import replacing
from tunegate.cli.uploading import Importer
from tunegate.core import OtherLanguages, Reading, Settings, TunegateError, Unit
from tunegate.core.home import Home
from tunegate.core.readers import format_of
from tunegate.engine.languages import primary_language

_POLL_SECONDS = 1.0

Stamp = tuple[int, int]


def watch_folder(folder: Path, importer: Importer, settings: Settings, report: Callable[[Any], None]) -> None:
    if not folder.exists():
        raise TunegateError(f"There is no folder {folder}.")
    watcher = Watcher(folder, importer, Home(settings).cache / "watched")
    print(f"Watching {folder} for {importer.spec.name}. Ctrl-C stops it.", file=sys.stderr, flush=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        while True:
            for result in watcher.look():
                report(result)
            time.sleep(_POLL_SECONDS)


def _digest(*values: object) -> str:
    return hashlib.blake2b(json.dumps(values).encode(), digest_size=10).hexdigest()


class Watcher:
    """What it last saw in each file is kept as hashes, so a change made while it was stopped counts as one."""

    def __init__(self, folder: Path, importer: Importer, memory: Path) -> None:
        self._folder, self._importer, self._memory = folder.resolve(), importer, memory
        self._suffixes = tuple(suffix for reader in importer.readers for suffix in reader.suffixes)
        self._seen: dict[Path, Stamp] = {}
        self._taken: dict[Path, Stamp] = {}
        self._complaints: dict[Path, str] = {}

    def look(self) -> Iterator[dict[str, Any]]:
        """A file is read once it has stayed the same for two looks, so that it is not caught half written."""
        before, self._seen = self._seen, dict(self._stamps())
        for path, stamp in self._seen.items():
            if before.get(path) == stamp != self._taken.get(path):
                try:
                    if result := self._take(path, stamp[0] / 1e9):
                        yield result
                except OtherLanguages:
                    pass
                except (TunegateError, OSError) as error:
                    if self._complaints.get(path) != str(error):
                        print(error, file=sys.stderr, flush=True)
                    self._complaints[path] = str(error)
                    if isinstance(error, TunegateError) and error.status in (409, 500, 503):
                        continue  # the server's fault, so it is tried again
                self._taken[path] = stamp

    def _stamps(self) -> Iterator[tuple[Path, Stamp]]:
        paths = [self._folder] if self._folder.is_file() else []
        for parent, folders, names in os.walk(self._folder):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            paths += [Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$"))]
        for path in paths:
            if path.name.lower().endswith(self._suffixes):
                with suppress(OSError):
                    yield path, ((status := path.stat()).st_mtime_ns, status.st_size)

    def _require_its_language(self, path: Path) -> None:
        """A checkout holds every language and more, often in files that name theirs only by their path."""
        reader = format_of(path, self._importer.readers, self._importer.spec.kind)
        if not (languages := self._importer.spec.languages) or path == self._folder or reader.name == "tmx":
            return
        words = re.split(r"[\W_]", str(path.relative_to(self._folder).with_suffix("")).lower())
        named = {word for word in words if len(word) == 2 and localedata.exists(word)}
        if primary_language(languages[1]) in words:
            return
        if named:
            raise OtherLanguages(f"{path} is in another language")
        if path.parent != self._folder and reader.name not in ("po", "xliff"):
            raise TunegateError(f"Passed over {path}: in a subfolder, a table's path must name its language.")

    def _take(self, path: Path, changed: float) -> dict[str, Any] | None:
        importer = self._importer
        self._require_its_language(path)
        place = importer.client.remote, importer.spec.name, importer.domain, importer.test, str(path)
        record = self._memory / _digest(*place)
        known, known_date = json.loads(record.read_bytes()) if record.exists() else (None, 0)
        reading = importer.read(path)
        every = (Unit(*each) for each in reading.examples)
        units = {_digest(unit.input, unit.domain, unit.context, unit.region): unit for unit in every}
        labels = {slot: _digest(unit.label) for slot, unit in units.items()}
        news = [unit for slot, unit in units.items() if known is None or known.get(slot) != labels[slot]]
        file_date = max((unit.dated or 0 for unit in units.values()), default=0)
        # A unit that changed under our eyes is a correction of that moment, unless an old file has come back.
        if known is not None and file_date >= known_date:
            news = [it if it.dated and it.own_date else it._replace(dated=changed, own_date=True) for it in news]
        result = importer.send(Reading(news, reading.skipped), path) if news else None
        self._memory.mkdir(parents=True, exist_ok=True)
        with replacing(record) as file:
            file.write(json.dumps([(known or {}) | labels, max(file_date, known_date)]).encode())
        return result
