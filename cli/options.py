"""Options that several commands take."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Option

AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
SystemName = Annotated[
    str | None, Option("--system", "-s", help="Such as en-fr. Not needed when there is only one.")
]
DomainName = Annotated[str | None, Option("--domain", "-d", help="Such as support-chat.")]
Wait = Annotated[bool, Option("--wait", help="Show progress, and return with the outcome.")]
Pairs = Annotated[list[str] | None, Option("--pair", help="A language pair, such as en-fr. Repeat it for more.")]
ModelName = Annotated[str | None, Option("--model", help="A Hugging Face model or a folder, in place of OpusMT.")]
ConfigFile = Annotated[Path | None, Option("--config", help="A settings file, in place of tunegate.toml.")]
Label = Annotated[str | None, Option(help="A table's column of labels.")]
Time = Annotated[str | None, Option(help="Its column of times. Without one, the rows are taken to be in order.")]
Positive = Annotated[
    str | None, Option(help="The label that is to be flagged. Default: 1, true, yes or the rarer.")
]
Assignments = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="A setting of the system, such as tpr=80.")
]


def given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def assigned(assignments: Sequence[str] | None) -> dict[str, Any]:
    """Each value is read as in `tunegate.toml`, or else as a text."""
    from tunegate.core.errors import TunegateError

    found = {}
    for assignment in assignments or ():
        name, equals, value = (part.strip() for part in assignment.partition("="))
        if not (name and equals):
            raise TunegateError(f"Write {assignment!r} as NAME=VALUE.")
        try:
            read = tomllib.loads(f"value={value}")["value"]
            found[name] = read if isinstance(read, str | int | float | list | dict) else value
        except tomllib.TOMLDecodeError:
            found[name] = value
    return found
