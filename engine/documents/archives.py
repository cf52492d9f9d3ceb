"""Zip files from strangers, such as docx and xlsx."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from tunegate.core.errors import TunegateError

MOST_BYTES = 200 << 20
MOST_MEMBERS = 10_000
_ENCRYPTED = 0x1
_DAMAGE = (BadZipFile, EOFError, NotImplementedError, UnicodeDecodeError, zlib.error)


@contextmanager
def open_archive(
    file: IO[bytes], most_bytes: int = MOST_BYTES, most_members: int = MOST_MEMBERS
) -> Iterator[ZipFile]:
    """Damage that shows only when a member is read inside the block is reported too."""
    try:
        with ZipFile(file) as archive:
            _check(archive, most_bytes, most_members)
            yield archive
    except _DAMAGE as error:
        raise TunegateError(
            f"The file is damaged, protected by a password, or not the zip archive that its name implies: {error}."
        ) from None


def read_member(archive: ZipFile, name: str) -> bytes:
    with archive.open(name) as member:
        # Without a size, zipfile inflates all there is before it cuts the result to the declared size.
        return member.read(archive.getinfo(name).file_size + 1)


def _check(archive: ZipFile, most_bytes: int, most_members: int) -> None:
    members = archive.infolist()
    if len(members) > most_members:
        raise TunegateError(f"The archive holds {len(members):,} files, and the limit is {most_members:,}.", 413)
    if sum(member.file_size for member in members) > most_bytes:
        raise TunegateError(f"The archive expands to more than the limit of {most_bytes / 2**20:g} MiB.", 413)
    for member in members:
        if member.flag_bits & _ENCRYPTED:
            raise TunegateError("The archive is protected by a password. Save it without one.")
        # Office uses no other method, and zipfile cannot bound what the others expand to.
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise TunegateError(f"The archive's {member.filename} is compressed by a method other than deflate.")
        if member.header_offset < 0:
            raise BadZipFile("a member starts before the file does")
