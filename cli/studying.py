"""`backfill` and `simulate`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from tunegate.cli.options import AsJson, Assignments, ConfigFile, Label, ModelName, Positive, Time, assigned, given
from tunegate.cli.output import emit, figure, log_to_stderr, prices_of, say, table

app = typer.Typer()

_PAIRS_A_STEP = 200
_CHECKS = {
    "seeds": "single steps made again with another seed",
    "spans": "long spans made in one go",
    "spans_past_harmful_data": "long spans with harmful data in them, made in one go",
}


class Scenario(StrEnum):
    A = "A"
    B = "B"


@app.command()
def backfill(
    history: Annotated[Path, typer.Argument(help="Source, target and domain, oldest first; or labelled rows.")],
    out: Annotated[Path, typer.Option(help="The study's folder. One that was stopped goes on.")],
    step: Annotated[
        str | None, typer.Option(help="Rows in each step (200 pairs by default), or with --time a span such as 7d.")
    ] = None,
    pair: Annotated[str | None, typer.Option(help="A language pair, such as en-fr.")] = None,
    model: ModelName = None,
    tests: Annotated[Path | None, typer.Option(help="A folder of <domain>.tsv. Else pairs are held out.")] = None,
    checks: Annotated[int, typer.Option(min=0, help="Long spans, and single steps, to make again in one go.")] = 2,
    label: Label = None,
    time: Time = None,
    positive: Positive = None,
    delay: Annotated[int | None, typer.Option(help="Steps that pass before a step's labels come.")] = None,
    train: Annotated[str | None, typer.Option(help="Your own training function, as FILE.py:FUNCTION.")] = None,
    assignments: Assignments = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Measure what adapting at each step of a history would have done."""
    from tunegate.core import TunegateError
    from tunegate.core.settings import load_settings

    log_to_stderr()
    of_a_table = given(label=label, time=time, positive=positive, delay=delay, train=train) | assigned(assignments)
    length = int(step) if step and step.isdecimal() else step
    if of_a_table:
        from tunegate.cli import stream_studies

        if pair or tests:
            raise TunegateError("--pair and --tests are for translations, and --label for a table of rows.")
        options = {"kind": "external" if train else "classifier"} | given(step=length, model=model) | of_a_table
        emit(stream_studies.run_backfill(history, out, options, load_settings(config)), as_json, _show_study)
        return
    from tunegate.cli.backfilling import run_backfill

    if isinstance(length, str) or length == 0:
        raise TunegateError("For translations, --step is a number of rows from 1 up.")
    settings = load_settings(config, pairs=[pair] if pair else None, model=model)
    emit(run_backfill(history, tests, out, length or _PAIRS_A_STEP, checks, settings), as_json, _show_study)


def _show_study(result: dict[str, Any]) -> None:
    say(f"{result['steps']} steps and {result['adaptations']} adaptations gave {result['rows']:,} rows of the FID.")
    for reason, count in result["skipped"].items():
        say(f"  Skipped {count:,}: {reason}")
    for step, error in result["failed"].items():
        say(f"  {step} failed, and counts as gaining nothing: {error}")
    for domain, lacking in result["untested"].items():
        say(f"  Left out {domain}, which lacks {lacking} examples for a test set.")
    for sort, found in result["checks"].items():
        distance = f"{found['own_domain_distance']:.2f} {result['metric']}"
        say(f"{found['runs']} {_CHECKS[sort]} ended {distance} from the study's, on their own domain.")
    say(f"'tunegate simulate {result['study']}' replays it, and 'tunegate cards import' seeds a server with it.")


@app.command()
def simulate(
    study: Annotated[Path, typer.Argument(help="A folder that 'backfill' made.")],
    cost: Annotated[float | None, typer.Option(min=0, help="Of one adaptation.")] = None,
    threshold: Annotated[float | None, typer.Option(min=0, help="The least gain that is worth having.")] = None,
    horizon: Annotated[int | None, typer.Option(help="Steps that a planner looks ahead.")] = None,
    scenario: Annotated[
        Scenario, typer.Option(case_sensitive=False, help="A: equal weights. B: weights that shift.")
    ] = Scenario.A,
    grid: Annotated[bool, typer.Option("--grid", help="Also replay the paper's grid of prices.")] = False,
    cards: Annotated[list[Path] | None, typer.Option(help="More cards for the planners to start from.")] = None,
    report: Annotated[Path | None, typer.Option(help="Default: report.html in the study.")] = None,
    assignments: Assignments = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Replay a study under each policy, and measure the predictors."""
    from tunegate.controller.streams.study.folder import StreamStudy
    from tunegate.core import TunegateError
    from tunegate.core.settings import load_settings

    prices = given(cost=cost, threshold=threshold) | assigned(assignments)
    loop, report = given(horizon=horizon), report or study / "report.html"
    if StreamStudy.is_in(study):
        from tunegate.cli import stream_studies

        if cards or scenario != Scenario.A:
            raise TunegateError("--cards and --scenario are for studies of translations.")
        result = stream_studies.run_simulation(study, load_settings(config, loop=loop), prices, grid, report)
    else:
        from tunegate.cli.simulating import run_simulation

        settings = load_settings(config, loop=loop, plugins={"paper": prices})
        result = run_simulation(study, settings, scenario.value, cards or [], grid, report)
    emit(result, as_json, _show_simulation)


def _show_simulation(result: dict[str, Any]) -> None:
    subject = f" of {result['system']} in scenario {result['scenario']}" if result["scenario"] else ""
    say(f"{result['steps']} steps{subject}, at {prices_of(result)}.\n")
    for title, policies in (("policy", result["policies"]), ("mean over the grid", result.get("grid"))):
        if policies:
            columns = {"cost": 1, "adaptations": 1, "seconds": 0, "mean_gain": 2}
            rows = [
                (name, *(figure(it[key], digits) for key, digits in columns.items()))
                for name, it in policies.items()
            ]
            table((title, "cost", "adaptations", "seconds", f"mean {result['metric']} gained"), rows)
            say()
    rows = [
        (name, figure(it["pcc"]), figure(it["mae"]), figure(it["one_step"]["mae"]), figure(it["coverage"]))
        for name, it in result["predictors"].items()
    ]
    table(("predictor", "correlation", "mean error", "on one step", "within 90% interval"), rows)
    say(f"\nThe report is {result['report']}.")
