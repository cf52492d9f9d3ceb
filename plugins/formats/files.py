"""Opens a file, gzipped or not, under a limit on its size, and words what goes wrong."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from tunegate.core import OtherLanguages, TunegateError

MOST_BYTES = 200 * 2**20
MOST_XML_BYTES = 4096 * 2**20


class _Limited(io.RawIOBase):
    def __init__(self, file: io.BufferedIOBase, most_bytes: int) -> None:
        self._file, self._most_bytes, self._bytes_read = file, most_bytes, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "memoryview") -> int:  # type: ignore[override]
        count = self._file.readinto(buffer)
        self._bytes_read += count
        if self._bytes_read > self._most_bytes:
            raise ValueError(f"it is over the limit of {self._most_bytes // 2**20:,} MB; import it in parts")
        return count


@contextmanager
def opened(path: Path, most_bytes: int) -> Iterator[BinaryIO]:
    with (
        gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file,
        io.BufferedReader(_Limited(file, most_bytes), 2**16) as limited,
    ):
        yield limited


def content_of(path: Path, most_bytes: int = MOST_BYTES) -> bytes:
    with opened(path, most_bytes) as file:
        return file.read()


def lines_of(path: Path) -> Iterator[str]:
    """Only a line feed ends a line: other separators are part of the text."""
    with opened(path, MOST_BYTES) as file:
        for number, line in enumerate(file, 1):
            yield decoded(line, number)


def decoded(line: bytes, number: int) -> str:
    if b"\0" not in line:
        try:
            return line.decode("utf-8-sig" if number == 1 else "utf-8")
        except UnicodeDecodeError:
            pass
    raise ValueError(f"line {number} is not UTF-8 text; save the file as UTF-8")


@contextmanager
def faults_of(path: Path) -> Iterator[None]:
    """Readers raise the bare cause, and this names the file."""
    try:
        yield
    except OtherLanguages as error:
        raise OtherLanguages(f"{path} {error}.") from None
    except (TunegateError, ValueError, OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise TunegateError(f"Cannot read {path}: {cause.rstrip('.')}.") from None
