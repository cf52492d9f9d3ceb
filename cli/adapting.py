"""Commands that steer the loop."""

from typing import Annotated, Any

import typer

from tunegate.cli.explanation import explain_decision
from tunegate.cli.options import AsJson, DomainName, SystemName, Wait, assigned
from tunegate.cli.output import emit, say

app = typer.Typer()


@app.command()
def plan(
    system: SystemName = None,
    what_if: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=VALUE", help="Assume a quality or a price, such as retrain.tpr=80 or replace.cost=2."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show the decision that the loop would take now."""
    from tunegate.cli.client import Client
    from tunegate.cli.progress import progress

    client = Client()
    with progress(client, "planning"):
        decision = client.admin("POST", "plan", assigned(what_if), system=system)
    emit(decision, as_json, explain_decision)


@app.command()
def adapt(
    system: SystemName = None,
    tactic: Annotated[str | None, typer.Option(help="Skip the planner, but not the gate.")] = None,
    domain: DomainName = None,
    wait: Wait = False,
    as_json: AsJson = False,
) -> None:
    """Run the loop now."""
    _start("adapt", wait, as_json, system=system, tactic=tactic, domain=domain)


@app.command()
def approve(
    id: Annotated[int | None, typer.Argument(help="The decision, if several await approval.")] = None,
    system: SystemName = None,
    wait: Wait = False,
    as_json: AsJson = False,
) -> None:
    """Let a decision that awaits approval go ahead."""
    _start("approve", wait, as_json, system=system, id=id)


@app.command()
def rollback(
    system: SystemName = None,
    to: Annotated[int | None, typer.Option(help="A release's number. Default: the one before.")] = None,
    as_json: AsJson = False,
) -> None:
    """Serve an earlier release again."""
    from tunegate.cli.client import Client

    release = Client().admin("POST", "rollback", system=system, to=to)
    emit(
        {"release": release},
        as_json,
        lambda _: say(f"Serving release {release['number']}: {release['reason']}."),
    )


@app.command()
def pause(system: SystemName = None, as_json: AsJson = False) -> None:
    """Stop the loop from acting by itself. Translation and feedback go on."""
    _set_paused(system, True, as_json)


@app.command()
def resume(system: SystemName = None, as_json: AsJson = False) -> None:
    """Let the loop act by itself again."""
    _set_paused(system, False, as_json)


def _set_paused(system: str | None, paused: bool, as_json: bool) -> None:
    from tunegate.cli.client import Client

    result = Client().admin("POST", "pause", system=system, paused=paused)
    emit(result, as_json, lambda _: say(f"{'Paused' if paused else 'Resumed'} {', '.join(result['systems'])}."))


def _start(route: str, wait: bool, as_json: bool, **query: Any) -> None:
    from tunegate.cli.client import Client
    from tunegate.cli.progress import progress

    client = Client()
    decision = client.admin("POST", route, **query)
    if wait:
        with progress(client, "waiting for the loop"):
            decision = client.outcome_of(decision)
    emit(decision, as_json, explain_decision)
    if decision["state"] in ("failed", "interrupted"):
        raise typer.Exit(1)
