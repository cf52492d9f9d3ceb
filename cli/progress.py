"""Shows what the controller is doing while a command waits for it."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    SpinnerColumn,
    TaskProgressColumn,
    TextColumn,
    TimeElapsedColumn,
)

from tunegate.cli.client import Client
from tunegate.core import TunegateError

_POLL_SECONDS = 0.5


@contextmanager
def progress(client: Client, title: str) -> Iterator[None]:
    """A bar on a terminal; elsewhere a line on standard error for each stage."""
    console = Console(stderr=True)
    text = TextColumn("{task.description}", markup=False)
    columns = SpinnerColumn(), text, BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    finished = threading.Event()

    def follow(bar: Progress) -> None:
        stage, task = title, bar.add_task(title, total=None)
        while not finished.wait(_POLL_SECONDS):
            with suppress(TunegateError):
                for system, activity in client.admin("GET", "activity").items():
                    if stage != (now := f"{system}: {activity['doing']}"):
                        bar.remove_task(task)
                        stage, task = now, bar.add_task(now, total=None if activity["done"] is None else 1)
                        if bar.disable:
                            print(f"  ... {stage}", file=sys.stderr, flush=True)
                    bar.update(task, completed=activity["done"] or 0)

    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        follower = threading.Thread(target=follow, args=(bar,), daemon=True)
        follower.start()
        try:
            yield
        finally:
            finished.set()
            follower.join(_POLL_SECONDS)
