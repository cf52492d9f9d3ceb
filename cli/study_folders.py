"""Keeps a backfill out of folders that are not its own."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from tunegate.controller.study.folder import Study
from tunegate.core import TunegateError


def refuse_foreign(out: Path, is_own: bool) -> None:
    if out.exists() and not (out.is_dir() and (is_own or Study.is_free(out))):
        raise TunegateError(f"{out} holds something else than a study of this kind. Give another --out.")


@contextmanager
def claimed(out: Path) -> Iterator[None]:
    try:
        with FileLock(out / "backfill.lock", timeout=0):
            yield
    except Timeout:
        raise TunegateError(f"Another backfill is working on {out}.") from None
