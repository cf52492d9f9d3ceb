"""Puts the commands together, and turns known faults into one line."""

import io
import json
import sys
from typing import Any

import typer
from typer.core import TyperGroup

from tunegate.cli import (
    access,
    adapting,
    cards,
    data,
    forgetting,
    importing,
    inspecting,
    plugin_commands,
    running,
    studying,
    systems,
    translating,
)


class _Commands(TyperGroup):
    """Loads the plugins only to list their commands or to find a name that is not built in."""

    _asked_plugins = False

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in self.commands:
            self._ask_plugins()
        return super().get_command(ctx, cmd_name)

    def list_commands(self, ctx: Any) -> list[str]:
        self._ask_plugins()
        return super().list_commands(ctx)

    def _ask_plugins(self) -> None:
        if self._asked_plugins:
            return
        self._asked_plugins = True
        from tunegate.core.registry import plugin_commands as offered

        groups, set_aside = offered(plugin_commands.as_group)
        for name, command in (each for group in groups for each in group.commands.items()):
            self.commands.setdefault(name, command)
        for plugin, why in set_aside.items():
            print(f"The plugin {plugin} is set aside: {why}.", file=sys.stderr)


app = typer.Typer(
    cls=_Commands,
    help="A translation server that learns from corrections, and fine-tunes only when it is worth it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in (
    running,
    translating,
    importing,
    data,
    forgetting,
    access,
    inspecting,
    adapting,
    systems,
    studying,
    cards,
):
    app.add_typer(commands.app)
app.add_typer(plugin_commands.app)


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
