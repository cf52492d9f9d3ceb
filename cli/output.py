"""Prints results for people or for programs."""

import json
import logging
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import Any

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def emit(result: Any, as_json: bool, show: Callable[[Any], None]) -> None:
    if as_json:
        print(json.dumps(result, ensure_ascii=False, indent=2), flush=True)
    else:
        show(result)


def say(text: str = "") -> None:
    """Users' text must not steer the terminal."""
    print(_CONTROL_CHARACTERS.sub("", text), flush=True)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    grid = Table(*headings, box=box.SIMPLE_HEAD, show_edge=False)
    for column in grid.columns:
        column.overflow = "fold"
    for row in rows:
        grid.add_row(*("" if cell is None else str(cell) for cell in row))
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200
    console.print(grid)


def figure(value: float | None, digits: int = 2) -> str:
    return "" if value is None else f"{round(value, digits) or 0:.{digits}f}"


def prices_of(result: dict[str, Any]) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {price:g}" for name, price in result["prices"].items())


def moment(timestamp: float) -> str:
    return datetime.fromtimestamp(timestamp).strftime("%Y-%m-%d %H:%M")


def log_to_stderr() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%H:%M:%S"))
    logger = logging.getLogger("tunegate")
    logger.handlers, logger.propagate = [handler], False
    logger.setLevel(logging.INFO)
