"""`export` and `delete`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from tunegate.cli.importing import show_deleted
from tunegate.cli.options import AsJson, DomainName, SystemName
from tunegate.cli.output import emit, say

app = typer.Typer()


@app.command()
def export(
    file: Annotated[Path, typer.Argument(help="A .tmx or .tsv file to write.")],
    system: SystemName = None,
    domain: DomainName = None,
    test: Annotated[bool, typer.Option("--test", help="The supplied test sets, in place of corrections.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write out the latest correction of each source."""
    from tunegate.cli.client import Client
    from tunegate.cli.files import replacing
    from tunegate.cli.progress import counter
    from tunegate.core import Unit
    from tunegate.core.readers import format_of
    from tunegate.core.registry import Registry
    from tunegate.core.settings import load_settings

    settings, count = load_settings(), 0
    client = Client(settings)
    spec = client.spec(system)
    writer = format_of(file, Registry(settings).writers.values(), spec.kind)

    def units() -> Iterator[Unit]:
        nonlocal count
        after = 0
        while after is not None:
            page = client.admin("GET", "examples", system=spec.name, domain=domain, test=test, after=after)
            yield from (Unit(*each) for each in page["examples"])
            after, count = page["last"], count + len(page["examples"])
            report(f"{count:,} written")

    with counter(f"exporting {file.name}") as report, replacing(file) as written:
        writer.write(units(), written, spec)
    emit({"exported": count, "file": str(file)}, as_json, lambda _: say(f"Exported {count:,} to {file}."))


@app.command()
def delete(
    source: Annotated[list[str] | None, typer.Argument(help="Source texts, each as one argument.")] = None,
    system: SystemName = None,
    domain: DomainName = None,
    everything: Annotated[bool, typer.Option("--all", help="Every pair of --domain.")] = False,
    as_json: AsJson = False,
) -> None:
    """Delete pairs from the store and the memory. An adapter keeps what it has learned: see 'forget'."""
    from tunegate.cli.client import Client
    from tunegate.core import TunegateError

    if bool(source) == everything or (everything and not domain):
        raise TunegateError("Give the source texts to delete, or else --all with --domain.")
    body = {"inputs": source or None, "domain": domain}
    emit(Client().admin("POST", "delete", body, system=system), as_json, show_deleted)
