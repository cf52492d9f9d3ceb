"""Sends a file's units to the server in parts, which it stores all at once."""

import itertools
import uuid
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tunegate.cli.client import Client
from tunegate.cli.progress import counter
from tunegate.core import AlignedReader, Reader, Reading, Spec, TunegateError
from tunegate.core.readers import format_of, placed

_UNITS_A_PART = 2000
_UNITS_SHOWN = 5


@dataclass(frozen=True)
class Importer:
    client: Client
    spec: Spec
    readers: Sequence[Reader]
    """Those for the system's kind."""
    domain: str | None
    test: bool

    def read(self, file: Path, aligned: Path | None = None) -> Reading:
        if file.is_dir():
            raise TunegateError(f"{file} is a folder. Name a file in it, or follow it with --watch.")
        if not aligned:
            return format_of(file, self.readers, self.spec.kind).read(file, self.spec)
        for reader in self.readers:
            # A pattern such as *.po must not pair two catalogs line by line.
            if file.name.lower().endswith(reader.suffixes):
                raise TunegateError("Import one file at a time. Only aligned plain text comes as two files.")
        for reader in self.readers:
            if isinstance(reader, AlignedReader):
                return reader.read_aligned(file, aligned, self.spec)
        raise TunegateError(f"{self.spec.name} takes no aligned files.")

    def send(self, reading: Reading, file: Path, *, preview: bool = False) -> dict[str, Any]:
        units = placed(reading.examples, self.domain)
        name = file.resolve().as_posix().encode(errors="replace").decode()
        shared = {"upload": uuid.uuid4().hex, "name": name, "test": self.test, "preview": preview}
        part, sample, count = list(itertools.islice(units, _UNITS_A_PART)), {}, 0
        if preview:
            sample = {"sample": [unit[:2] for unit in part[:_UNITS_SHOWN]]}
        with counter(f"importing {file.name}") as report:
            for number in itertools.count():
                following, count = list(itertools.islice(units, _UNITS_A_PART)), count + len(part)
                report(f"{count:,} read" if following else f"storing {count:,}")
                body = {"examples": part, "part": number, "more": bool(following), **shared}
                stored = self.client.admin("POST", "import", body, system=self.spec.name)
                if not (part := following):
                    break
        reasons = reading.skipped + Counter(stored["reasons"])
        return {**stored, "file": name, "skipped": reasons.total(), "reasons": reasons, **sample}
