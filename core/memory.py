"""The translation memory's files: SQLite tables that the controller writes once and replicas only read."""

import hashlib
import json
import unicodedata
from typing import Any

from pydantic import BaseModel

ENTRIES = """entries (key BLOB, revision INTEGER, label TEXT, domain TEXT, context TEXT, region TEXT, dated REAL,
    PRIMARY KEY (key, revision)) WITHOUT ROWID"""


def input_key(input: Any) -> bytes:
    """Texts that differ only in spacing or in how their accents are encoded are one."""
    plain = " ".join(unicodedata.normalize("NFC", input).split()) if isinstance(input, str) else input
    return hashlib.blake2b(json.dumps(plain, sort_keys=True).encode(), digest_size=16).digest()


def loosely(value: Any) -> str:
    return " ".join(unicodedata.normalize("NFC", str(value)).casefold().split())


def loose_key(value: Any) -> bytes:
    """Letter case makes no difference either."""
    return input_key(loosely(value))


class MemoryFile(BaseModel, frozen=True):
    artifact: str
    revision: int


class MemoryFiles(BaseModel, frozen=True):
    """A large file that is seldom written, and then a small one of what came since."""

    deletions: int = 0
    files: list[MemoryFile] = []
