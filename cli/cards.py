"""`cards`: what adaptations did, as numbers that can be passed on."""

import gzip
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tunegate.cli.options import AsJson, SystemName
from tunegate.cli.output import emit, say, table

if TYPE_CHECKING:
    from tunegate.fip.cards import Deck

app = typer.Typer()
cards = typer.Typer(help="Export and import what adaptations did, with no text.", no_args_is_help=True)
app.add_typer(cards, name="cards")

_MOST_STREAM_CARDS = 1500  # the latest, which are all that its predictor reads


@cards.command("export")
def export_cards(
    file: Annotated[Path, typer.Argument(help="A .json or .json.gz file to write.")],
    system: SystemName = None,
    study: Annotated[list[Path] | None, typer.Option(help="A study, in place of the server's system.")] = None,
    keep_domains: Annotated[
        bool, typer.Option("--keep-domains", help="Name the domains, not number them.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Write a system's FID, or that of some studies."""
    from tunegate.cli.client import Client
    from tunegate.cli.files import replacing
    from tunegate.fip.cards import Deck, Pack, is_compressed

    if study:
        decks = [_deck_of(each, keep_domains) for each in study]
    else:
        decks = [Deck.model_validate(Client().admin("GET", "cards/own", system=system, keep_domains=keep_domains))]
    content, count = Pack(decks=decks).model_dump_json().encode(), sum(len(deck.cards) for deck in decks)
    with replacing(file) as written:
        written.write(gzip.compress(content, mtime=0) if is_compressed(file) else content)
    emit({"exported": count, "file": str(file)}, as_json, lambda _: say(f"Exported {count:,} cards to {file}."))


@cards.command("import")
def import_cards(
    source: Annotated[Path, typer.Argument(help="A file of cards, or a study of this system's own history.")],
    system: SystemName = None,
    as_json: AsJson = False,
) -> None:
    """Let a system learn from adaptations that it did not make."""
    from tunegate.cli.client import Client
    from tunegate.fip.cards import Pack, read_pack

    client, own = Client(), source.is_dir()
    pack = Pack(decks=[_deck_of(source, keep_domains=True)]) if own else read_pack(source)
    result = client.admin("POST", "cards", pack.model_dump(mode="json"), system=system, own=own)
    emit(result, as_json, lambda _: say(f"Imported {result['imported']:,} cards, and had {result['skipped']:,}."))


@cards.command("list")
def list_cards(system: SystemName = None, as_json: AsJson = False) -> None:
    """List the cards that a system learns from."""
    from tunegate.cli.client import Client

    def show(found: dict[str, Any]) -> None:
        rows = [(it["id"], it["origin"], it["cards"], it["runs"], it["base"][:12]) for it in found["decks"]]
        table(("id", "origin", "cards", "adaptations", "model revision"), rows)

    emit(Client().admin("GET", "cards", system=system), as_json, show)


@cards.command("remove")
def remove_cards(id: str, system: SystemName = None, as_json: AsJson = False) -> None:
    """Take back cards that were imported."""
    from tunegate.cli.client import Client

    emit(Client().admin("POST", "cards/remove", system=system, id=id), as_json, lambda _: say(f"Removed {id}."))


def _deck_of(path: Path, keep_domains: bool) -> "Deck":
    from tunegate.controller.registration import metrics_of
    from tunegate.controller.streams.study.folder import StreamStudy
    from tunegate.controller.streams.study.outcomes import StreamOutcomes
    from tunegate.controller.study.folder import Study
    from tunegate.controller.study.outcomes import finished_outcomes
    from tunegate.core.registry import Registry
    from tunegate.core.settings import load_settings
    from tunegate.fip.cards import deal

    registry = Registry(load_settings())
    if StreamStudy.is_in(path):
        study = StreamStudy(path)
        rows = StreamOutcomes(study, metrics_of(study.design.spec, registry)[0]).aid()
        return deal(study.design.spec, rows[-_MOST_STREAM_CARDS:], keep_domains=True, study=study.design.digest)
    outcomes = finished_outcomes(Study(path), registry)
    return deal(outcomes.design.spec, outcomes.fid(), keep_domains=keep_domains, study=outcomes.design.digest)
