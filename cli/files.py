"""Finds the plugin for a file, and writes files whole or not at all."""

import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import BinaryIO, TypeVar

from tunegate.core import TunegateError, Unit
from tunegate.core.readers import FileFormat
from tunegate.core.records import checked_domain

FormatT = TypeVar("FormatT", bound=FileFormat)


def format_of(path: Path, formats: Iterable[FormatT], kind: str) -> FormatT:
    suitable = [each for each in formats if kind in each.kinds]
    for each in suitable:
        if path.name.lower().endswith(each.suffixes):
            return each
    suffixes = ", ".join(suffix for each in suitable for suffix in each.suffixes) or "none"
    raise TunegateError(f"{path} is not one of the {kind} formats: {suffixes}.")


def placed(examples: Iterable[Unit], domain: str | None) -> Iterator[Unit]:
    """Each in the given domain, or else in its own."""
    units = (Unit(*each) for each in examples)
    return (unit._replace(domain=_domain(domain or unit.domain or "")) for unit in units)


@cache
def _domain(name: str) -> str:
    try:
        return checked_domain(name)
    except ValueError as error:
        raise TunegateError(f"Cannot use the domain {name[:80]!r}: {error}.") from None


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """What the path held stays until the new content is complete."""
    if path.exists() and not path.is_file():  # such as /dev/stdout
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    if not path.parent.is_dir():
        raise TunegateError(f"There is no folder {path.parent}.")
    scratch = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with scratch.open("wb") as file:
            yield file
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
