"""`systems`: adds, lists, changes and removes systems, and reports retrains that were made elsewhere."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tunegate.cli.explanation import explain_decision
from tunegate.cli.options import AsJson, Assignments, Label, Positive, Time, assigned, given
from tunegate.cli.output import emit, say, table

if TYPE_CHECKING:
    from tunegate.cli.client import Client
    from tunegate.controller.roster import Roster

app = typer.Typer()
systems = typer.Typer(help="Add and manage systems, such as classifiers.", invoke_without_command=True)
app.add_typer(systems, name="systems")

Name = Annotated[str, typer.Argument(help="Such as fraud.")]


@systems.callback()
def _list_by_default(context: typer.Context, as_json: AsJson = False) -> None:
    if not context.invoked_subcommand:
        list_systems(as_json)


@systems.command("list")
def list_systems(as_json: AsJson = False) -> None:
    """List the systems and their settings."""

    def served(client: "Client") -> dict[str, Any]:
        found = client.admin("GET", "status")["systems"]
        return {name: {"kind": each["kind"], "options": each["options"]} for name, each in found.items()}

    def stored(roster: "Roster") -> dict[str, Any]:
        return {name: {"kind": each.kind, "options": each.options} for name, each in roster.specs().items()}

    found = _here_or_there(served, stored)
    rows = [(name, each["kind"], each["options"].get("model")) for name, each in found.items()]
    emit({"systems": found}, as_json, lambda _: table(("system", "kind", "model"), rows))


@systems.command()
def add(
    name: Name,
    file: Annotated[Path | None, typer.Argument(help="Its labelled rows so far, as CSV or Parquet.")] = None,
    label: Label = None,
    time: Time = None,
    id: Annotated[str | None, typer.Option(help="A column of ids, by which labels can come later.")] = None,
    positive: Positive = None,
    score: Annotated[
        str | None, typer.Option(help="The column of scores of a model that you serve yourself.")
    ] = None,
    kind: Annotated[str | None, typer.Option(help="Default: classifier, or external with --score.")] = None,
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """Make a system from a table, and train its first model."""
    from tunegate.cli.progress import counter
    from tunegate.core import TunegateError
    from tunegate.core.http import MOST_ADMIN_BYTES

    roles = given(label=label, time=time, id=id, positive=positive, score=score)
    chosen = {"kind": kind or ("external" if score else "classifier")} | roles | assigned(assignments)

    def send(client: "Client") -> Any:
        if file and file.stat().st_size > MOST_ADMIN_BYTES:
            raise TunegateError(
                f"{file} is over {MOST_ADMIN_BYTES >> 20} MB. Start from a part, and import the rest."
            )
        content = file.read_bytes() if file else b""
        return client.admin(
            "POST", "systems", content, name=name, settings=json.dumps(chosen), file=file and file.name
        )

    with counter(f"adding {name}") as report:
        report("storing its rows and training")
        spec = _here_or_there(send, lambda roster: roster.add(name, chosen, file, {}).model_dump(mode="json"))
    emit(spec, as_json, _show_added)


def _show_added(spec: dict[str, Any]) -> None:
    say(f"Added the {spec['kind']} system {spec['name']}. 'tunegate status' shows its quality once it is served.")
    columns = spec["options"].get("schema", {})
    for title, key in (("Numbers", "numbers"), ("Categories", "texts"), ("Left out", "unused")):
        if columns.get(key):
            say(f"  {title}: {', '.join(columns[key])}")
    if step := spec["options"].get("step"):
        say(f"  A step is {step}{' rows' * isinstance(step, int)}.")


@systems.command("set")
def change(
    name: Name,
    assignments: Annotated[list[str], typer.Argument(metavar="NAME=VALUE...", help="Such as tpr=80 cost=5.")],
    as_json: AsJson = False,
) -> None:
    """Change the settings of a system that was added."""
    changes = assigned(assignments)
    spec = _here_or_there(
        lambda client: client.admin("POST", "systems/set", changes, system=name),
        lambda roster: roster.change(name, changes).model_dump(mode="json"),
    )
    emit(spec, as_json, lambda _: say(f"Changed {', '.join(changes)} of {name}."))


@systems.command()
def remove(name: Name, as_json: AsJson = False) -> None:
    """Stop serving a system that was added. Its rows and versions are kept."""
    _here_or_there(lambda client: client.admin("POST", "systems/remove", system=name), lambda it: it.remove(name))
    emit({"removed": name}, as_json, lambda _: say(f"Removed {name}. Its rows and versions are kept."))


@systems.command()
def retrained(
    name: Name,
    tactic: Annotated[str, typer.Option(help="What was done.")] = "retrain",
    as_json: AsJson = False,
) -> None:
    """Report that you have put a new model of an external system to work."""
    from tunegate.cli.client import Client

    emit(Client().admin("POST", "report", system=name, tactic=tactic), as_json, explain_decision)


def _here_or_there(through_server: "Callable[[Client], Any]", in_home: "Callable[[Roster], Any]") -> Any:
    """With no server running, the home is changed directly, and held so that none starts meanwhile."""
    from contextlib import closing, suppress

    from filelock import FileLock, Timeout

    from tunegate.cli.client import Client
    from tunegate.core.home import Home
    from tunegate.core.settings import load_settings

    home = Home(settings := load_settings())
    if not settings.url:
        home.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(Timeout), FileLock(home.lock_file, timeout=0):
            from tunegate.controller.knowledge import Knowledge
            from tunegate.controller.roster import Roster
            from tunegate.core.registry import Registry

            with closing(Knowledge(home.knowledge)) as knowledge:
                return in_home(Roster(knowledge, Registry(settings), settings))
    return through_server(Client(settings))
