"""`import` and `imports`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from tunegate.cli.options import AsJson, DomainName, SystemName
from tunegate.cli.output import emit, moment, say, table

app = typer.Typer()


@app.command("import")
def import_file(
    file: Annotated[
        Path | None, typer.Argument(help="TMX, XLIFF, PO, CSV, TSV, JSON Lines, xlsx or Parquet.")
    ] = None,
    aligned: Annotated[Path | None, typer.Argument(help="The translations of FILE's lines, line by line.")] = None,
    system: SystemName = None,
    domain: DomainName = None,
    test: Annotated[bool, typer.Option("--test", help="It is a test set, never to be trained on.")] = False,
    preview: Annotated[bool, typer.Option("--preview", "--dry-run", help="Report, and store nothing.")] = False,
    undo: Annotated[int | None, typer.Option(metavar="ID", help="Delete what that import added.")] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Follow the folder FILE, and take what changes.")] = False,
    as_json: AsJson = False,
) -> None:
    """Import corrections, or a test set."""
    from tunegate.cli.client import Client
    from tunegate.cli.uploading import Importer
    from tunegate.cli.watching import watch_folder
    from tunegate.core import TunegateError
    from tunegate.core.registry import Registry
    from tunegate.core.settings import load_settings

    if (
        (file is None) == (undo is None)
        or (watch and (aligned or preview))
        or (undo is not None and (preview or watch))
    ):
        raise TunegateError("Give a FILE, two aligned files, a folder with --watch, or --undo ID.")
    settings = load_settings()
    client = Client(settings)
    if not file:
        emit(client.admin("POST", f"imports/{undo}/undo", system=system), as_json, show_deleted)
        return
    spec = client.spec(system)
    readers = [reader for reader in Registry(settings).readers.values() if spec.kind in reader.kinds]
    importer = Importer(client, spec, readers, domain, test)
    if watch:
        watch_folder(file, importer, settings, lambda result: emit(result, as_json, _show_import))
    else:
        emit(importer.send(importer.read(file, aligned), file, preview=preview), as_json, _show_import)


def _show_import(result: dict[str, Any]) -> None:
    verb = "Would import" if "sample" in result else "Imported"
    undoing = f" 'tunegate import --undo {result['id']}' takes it back." if result["id"] else ""
    say(f"{verb} {result['imported']:,}, skipped {result['skipped']:,} from {result['file']}.{undoing}")
    for reason, count in result["reasons"].items():
        say(f"  {count:,}: {reason}")
    for input, label in result.get("sample", ()):
        say(f"  {input!r} -> {label!r}")


def show_deleted(result: dict[str, Any]) -> None:
    say(f"Deleted {result['deleted']:,}.")


@app.command()
def imports(system: SystemName = None, as_json: AsJson = False) -> None:
    """List the imports, which can each be undone."""
    from tunegate.cli.client import Client

    found = Client().admin("GET", "imports", system=system)
    rows = [(it["id"], moment(it["time"]), it["pairs"], "test" * it["test"], it["name"]) for it in found["imports"]]
    emit(found, as_json, lambda _: table(("id", "time", "pairs", "", "file"), rows))
