"""Gives each row the id or the context that tells it from its repeats and finds it again in a later import."""

from collections.abc import Iterable, Iterator
from typing import Any

from tunegate.core import Unit

Input = dict[str, Any]


def units_of(
    rows: Iterable[tuple[Input, int | None]], id: str | None, time: str | None, prefix: str = ""
) -> Iterator[Unit]:
    """Rows with no label count too, so that filling one in later moves no other row's context."""
    seen: dict[tuple[Any, ...], int] = {}
    for number, (input, label) in enumerate(rows, 1):
        if id:
            context = ""
        elif time:
            values = tuple(input.values())
            count = seen[values] = seen.get(values, 0) + 1
            context = f"#{count}" if count > 1 else ""
        else:
            context = f"{prefix}#{number}"
        # An id alone stands for a row that came, or will come, by itself.
        whole = not id or len(input) > 1
        position = input.get(time) if time else None
        yield Unit(input if whole else None, label, context=context, position=position, id=input[id] if id else "")
