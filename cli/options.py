"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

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
