"""Puts the commands together, and turns known faults into one line."""

import io
import json
import sys

import typer

from tunegate.cli import access, adapting, cards, data, importing, inspecting, running, studying, translating

app = typer.Typer(
    help="A translation server that learns from corrections, and fine-tunes only when it is worth it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in (running, translating, importing, data, access, inspecting, adapting, studying, cards):
    app.add_typer(commands.app)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        app(prog_name="tunegate")
    except Exception as error:
        from tunegate.core.errors import TunegateError

        if not isinstance(error, TunegateError | OSError):
            raise
        if "--json" in sys.argv:
            print(json.dumps({"error": str(error)}))
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
