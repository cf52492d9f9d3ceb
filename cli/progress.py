"""Shows what a command, or the controller that it waits for, is doing."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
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
_SECONDS_BETWEEN_LINES = 5


@contextmanager
def counter(title: str) -> Iterator[Callable[[str], None]]:
    """Takes a short word on how far the work is. Off a terminal, one is printed now and then."""
    console, printed = Console(stderr=True), time.monotonic()
    text = TextColumn("{task.description}", markup=False)

    def report(state: str) -> None:
        nonlocal printed
        bar.update(task, description=f"{title}: {state}")
        if bar.disable and time.monotonic() - printed > _SECONDS_BETWEEN_LINES:
            printed = time.monotonic()
            print(f"  ... {title}: {state}", file=sys.stderr, flush=True)

    columns = SpinnerColumn(), text, TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(title, total=None)
        yield report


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
