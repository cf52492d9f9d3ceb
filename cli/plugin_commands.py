"""`plugins`: lists what is installed, starts a new plugin, and checks plugins."""

import shlex
import sys
from collections import Counter
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer.core import TyperGroup

from tunegate.cli.options import AsJson, ConfigFile
from tunegate.cli.output import emit, say, table

app = typer.Typer()
plugins = typer.Typer(help="List, write and check plugins.", invoke_without_command=True)
app.add_typer(plugins, name="plugins")


@plugins.callback()
def _list_by_default(context: typer.Context, config: ConfigFile = None, as_json: AsJson = False) -> None:
    if not context.invoked_subcommand:
        list_plugins(config, as_json)


@plugins.command("list")
def list_plugins(config: ConfigFile = None, as_json: AsJson = False) -> None:
    """List what the installed plugins provide, and those that are set aside."""
    from tunegate.core.registry import Registry, plugin_commands
    from tunegate.core.settings import load_settings

    registry = Registry(load_settings(config))
    groups, faults = plugin_commands(as_group)
    commands, set_aside = sorted(name for group in groups for name in group.commands), faults | registry.set_aside

    def show(_: object) -> None:
        table(("provides", "name", "package"), [(it["sort"], it["name"], it["package"]) for it in registry.listing])
        if commands:
            say(f"\nCommands that plugins add: {', '.join(commands)}.")
        for plugin, why in set_aside.items():
            say(f"The plugin {plugin} is set aside: {why}.")

    emit({"plugins": registry.listing, "commands": commands, "set_aside": set_aside}, as_json, show)


@plugins.command()
def new(
    name: Annotated[str, typer.Argument(help="Of the tactic and its module, such as recent-only.")],
    out: Annotated[Path | None, typer.Option(help="The folder to write. Default: NAME.")] = None,
    as_json: AsJson = False,
) -> None:
    """Write an installable package with a working tactic and a test."""
    from tunegate.cli.kit.scaffold import write_plugin
    from tunegate.core.registry import Registry
    from tunegate.core.settings import load_settings

    folder, written = write_plugin(name, out, Registry(load_settings().model_copy(update={"plugins": {}})))

    def show(_: object) -> None:
        say(f"Wrote {', '.join(written)} in {folder}. Next:")
        say(f"  pip install -e {shlex.quote(str(folder.resolve()))}\n  tunegate plugins check {name}")

    emit({"name": name, "folder": str(folder.resolve()), "files": written}, as_json, show)


@plugins.command()
def check(
    name: Annotated[str | None, typer.Argument(help="A part or a package. Default: all of third parties.")] = None,
    built_in: Annotated[bool, typer.Option("--all", help="Check the built-in parts too.")] = False,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Run the conformance kit. The exit status is 1 if a check fails."""
    from tunegate.cli.kit.conformance import Kit
    from tunegate.core.settings import load_settings

    findings, shown = [], sys.stdout
    # What a plugin prints must not end up in the JSON.
    with redirect_stdout(sys.stderr), Kit(load_settings(config)) as kit:
        for finding in kit.check_installed(name, built_in):
            findings.append(finding)
            if not as_json:
                with redirect_stdout(shown):
                    say(str(finding))
    counts = Counter[str](each.result for each in findings)
    totals = {result: counts[result] for result in ("passed", "failed", "skipped")}
    summary = ", ".join(f"{count} {result}" for result, count in totals.items())
    ending = f"\n{summary}." if findings else "No third-party plugin is installed. --all checks the built-in ones."
    emit({**totals, "checks": [*map(asdict, findings)]}, as_json, lambda _: say(ending))
    if totals["failed"]:
        raise typer.Exit(1)


def as_group(offered: typer.Typer) -> TyperGroup:
    """Under a parent like ours, so that its help looks the same and one with a name becomes a subcommand."""
    parent = typer.Typer(rich_markup_mode=None)
    parent.add_typer(offered)
    return typer.main.get_group(parent)
