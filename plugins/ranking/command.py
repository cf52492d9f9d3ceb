"""`tunegate rank`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from tunegate.core import Metric, TunegateError

if TYPE_CHECKING:
    from tunegate.plugins.ranking.segments import Segment

app = typer.Typer(name="rank", help="Choose the best of several systems' translations.", no_args_is_help=True)

EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_HEADINGS = ("selector", "score", "tau", "pairs", "with ties", "best", "gap", "95%")

File = Annotated[Path, typer.Argument(help="A TSV or CSV file with segment_id, system, source and output.")]
Target = Annotated[
    Literal["human", "chrf"] | None, typer.Option(help="By default human_score if there is any, or else chrF.")
]
Embed = Annotated[bool, typer.Option("--embed", help="Add multilingual embedding similarity.")]
EmbedderName = Annotated[str | None, typer.Option("--embedder", help="Another embedding model. Implies --embed.")]
Comet = Annotated[bool, typer.Option("--comet", help="Add the score of reference-free COMET.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@app.command()
def train(
    file: File,
    out: Annotated[Path, typer.Option(file_okay=False, help="The folder to write the ranker to.")],
    target: Target = None,
    method: Annotated[Literal["pairwise", "regression"], typer.Option(help="How to learn.")] = "pairwise",
    embed: Embed = False,
    embedder: EmbedderName = None,
    comet: Comet = False,
    as_json: Json = False,
) -> None:
    """Learn from a table's human_score column, or from chrF against its reference column."""
    from tunegate.plugins.ranking.ranker import Ranker

    segments, chosen = labelled(file, target)
    embedder = embedder or (EMBEDDER if embed else None)
    ranker = Ranker.train(segments, method=method, embedder=embedder, comet=_comet() if comet else None)
    if not ranker.models.orders:
        raise TunegateError(f"No segment of {file} has two outputs with different scores to learn from.")
    ranker.save(out)
    systems = sorted({system for segment in segments for system in segment.systems})
    result = {"ranker": str(out), "target": chosen, "method": method, "segments": len(segments), "systems": systems}
    told = f"Trained on {chosen} scores: {len(segments):,} segments, {len(systems):,} systems. Saved in {out}."
    print(json.dumps(result) if as_json else told)


@app.command()
def pick(
    file: File,
    ranker: Annotated[Path, typer.Option(help="A folder written by `rank train`.")],
    ignore_names: Annotated[bool, typer.Option("--ignore-names", help="Treat known systems as new.")] = False,
    independent: Annotated[bool, typer.Option("--independent", help="Judge each segment by itself.")] = False,
    as_json: Json = False,
) -> None:
    """Print each segment's id, its best system and that output. References and scores are not read."""
    from tunegate.plugins.ranking.ranker import Ranker
    from tunegate.plugins.ranking.table import read_segments

    loaded, table = Ranker.load(ranker, _comet), read_segments(file)
    segments = [replace(segment, systems=()) if independent else segment for segment in table.values()]
    places = loaded.pick(segments, names=not ignore_names)
    picks = {
        name: (table[name].systems[at], table[name].outputs[at]) for name, at in zip(table, places, strict=True)
    }
    if as_json:
        print(json.dumps({name: system for name, (system, _) in picks.items()}, indent=2))
    else:
        for name, (system, output) in picks.items():
            print(name, system, " ".join(output.replace("\t", " ").splitlines()), sep="\t")


@app.command()
def evaluate(
    file: File,
    target: Target = None,
    folds: Annotated[int, typer.Option(min=2, help="Copies of a source stay in one fold.")] = 5,
    embed: Embed = False,
    embedder: EmbedderName = None,
    comet: Comet = False,
    as_json: Json = False,
) -> None:
    """Cross-validate rankers on a table, beside random, best system, consensus and oracle."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    from tunegate.plugins.ranking.evaluation import cross_validate, summary
    from tunegate.plugins.ranking.features import Extractor
    from tunegate.plugins.ranking.neural import Embedder

    segments, chosen = labelled(file, target)
    embedder = embedder or (EMBEDDER if embed else None)
    extractor = Extractor(None, Embedder.named(embedder) if embedder else None, _comet() if comet else None)
    result = summary(cross_validate(segments, extractor, folds))
    if as_json:
        print(json.dumps({"target": chosen} | result, indent=2))
        return
    grid = Table(*_HEADINGS, box=box.SIMPLE_HEAD, show_edge=False, padding=0)
    for name, row in result["selectors"].items():
        grid.add_row(name, *cells(row))
    print(f"{result['segments']:,} segments, {chosen} scores, {folds} folds.\n")
    Console(highlight=False).print(grid)


def labelled(file: Path, target: str | None) -> tuple[list["Segment"], str]:
    """The table's segments, and the target that they are scored by."""
    from tunegate.plugins.ranking.table import LABELS, read_segments
    from tunegate.plugins.ranking.training import has_scores

    segments = [*read_segments(file, ["reference"] if target == "chrf" else LABELS).values()]
    if has_scores(segments):
        return segments, "human"
    if target != "human" and any(segment.reference for segment in segments):
        return segments, "chrf"
    wanted = {"human": "'human_score'", "chrf": "'reference'"}.get(target or "", "'human_score' or 'reference'")
    raise TunegateError(f"{file} has no values in a column {wanted} to learn from.")


def cells(row: dict[str, Any]) -> list[str]:
    styles = {"score": ".2f", "kendall": ".3f", "pairwise": ".1%", "pairwise_with_ties": ".1%", "best_pick": ".1%"}
    shown = ["" if row[key] is None else format(row[key], style) for key, style in styles.items()]
    if row["gap_closed"] is None:
        return [*shown, "", ""]
    interval = f"{100 * row['low']:z.0f} to {100 * row['high']:z.0f}" if row["low"] < row["high"] else ""
    return [*shown, f"{row['gap_closed']:z.0%}", interval]


def _comet() -> Metric:
    from tunegate.core.registry import Registry
    from tunegate.core.settings import load_settings

    return Registry(load_settings()).metrics["comet-qe"]
