"""`tunegate meta`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from tunegate.core import TunegateError

app = typer.Typer()

_COLUMNS = {
    "error": ("error of RMSE", ".3g"),
    "time_error": ("error of time", ".0%"),
    "accuracy": ("right", ".0%"),
    "avoided": ("avoided", ".0%"),
    "missed": ("missed", "d"),
}


@app.command()
def meta(
    table: Annotated[Path, typer.Argument(help="A CSV, TSV or Parquet file, oldest row first.")],
    label: Annotated[str, typer.Option(help="The column to predict: numbers, or two classes.")],
    time: Annotated[str | None, typer.Option(help="A column to sort by. It is not a feature.")] = None,
    block: Annotated[int, typer.Option(min=30, help="Rows between two decisions.")] = 200,
    rows: Annotated[int, typer.Option(min=1, help="The most rows to replay.")] = 10_000,
    either_way: Annotated[bool, typer.Option("--either-way", help="Retrain on a predicted rise too.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Replay a table, retraining only if the predicted error falls."""
    from rich.console import Console
    from rich.progress import track

    from tunegate.fip.meta.generic import shipped
    from tunegate.fip.meta.replay import compare, measure
    from tunegate.plugins.meta.columns import read_columns

    numbers, texts, labels = read_columns(table, label, time, rows)
    if len(labels) <= block:
        raise TunegateError(f"A replay needs more than one block of {block:,} rows, and has {len(labels):,} rows.")
    console, total = Console(stderr=True), -(-len(labels) // block)
    measured = measure(numbers, texts, labels, block)
    blocks = list(
        track(measured, "Training", total, console=console, transient=True, disable=not console.is_terminal)
    )
    result = {
        "rows": len(labels),
        "blocks": len(blocks),
        "last_error": blocks[-1].error,
        "training_seconds": sum(each.seconds for each in blocks),
        "feature_seconds": sum(each.feature_seconds for each in blocks),
        "results": compare(blocks, shipped(), either_way),
    }
    if as_json:
        print(json.dumps(result, indent=2))
    else:
        _show(result)


def _show(result: dict[str, Any]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    headings = ("retrains", "predictor", *(heading for heading, _ in _COLUMNS.values()))
    grid = Table(*headings, box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0))
    for row in result["results"]:
        grid.add_row(f"at {row['share']:.0%}" if row["share"] else "always", row["predictor"], *_cells(row))
        if baseline := row.get("same_as_last"):
            grid.add_row("", "  same as last", *_cells(baseline | {"avoided": None}))
    print(f"{result['rows']:,} rows in {result['blocks']} blocks. The last RMSE is {result['last_error']:.3g}.\n")
    Console(highlight=False).print(grid)
    if all(row["predictor"] != "M1" for row in result["results"]):
        print("\nM1 is left out, as it learns from the first 10 blocks.")
    training, features = result["training_seconds"], result["feature_seconds"]
    print(f"\nTraining on every block took {training:.1f} s, and the meta-features {features:.1f} s.")


def _cells(row: dict[str, Any]) -> list[str]:
    return ["" if row.get(key) is None else format(row[key], style) for key, (_, style) in _COLUMNS.items()]
