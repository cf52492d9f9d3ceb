"""`forget` and `jobs`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from tunegate.cli.options import AsJson, SystemName, Wait, given
from tunegate.cli.output import emit, moment, say, table

app = typer.Typer()


@app.command()
def forget(
    text: Annotated[
        list[str] | None, typer.Argument(help="Whole sources or translations, each as one argument.")
    ] = None,
    containing: Annotated[str | None, typer.Option(help="Every pair that has these words on either side.")] = None,
    batch: Annotated[int | None, typer.Option("--import", metavar="ID", help="What that import gave.")] = None,
    key: Annotated[str | None, typer.Option(metavar="ID", help="What was sent with that API key.")] = None,
    system: SystemName = None,
    preview: Annotated[bool, typer.Option("--preview", "--dry-run", help="Report, and change nothing.")] = False,
    wait: Wait = False,
    as_json: AsJson = False,
) -> None:
    """Purge pairs for good, withdraw every version that has learned them, and rebuild without them."""
    from tunegate.cli.client import Client
    from tunegate.cli.progress import progress

    client, chosen = Client(), given(texts=text, containing=containing, key=key, **{"import": batch})
    with progress(client, "forgetting"):
        result = client.admin("POST", "forget", chosen, system=system, preview=preview)
        if wait:
            result["rebuilt"] = [client.outcome_of({"id": id, "state": "queued"}) for id in result["rebuilding"]]
    emit(result, as_json, _show_forgotten)


def _show_forgotten(result: dict[str, Any]) -> None:
    forgot, withdrew = ("Would forget", "withdraw") if "sample" in result else ("Forgot", "withdrew")
    say(f"{forgot} {result['forgotten']:,} pairs, and {withdrew} {', '.join(result['withdrawn']) or 'no version'}.")
    for input, label in result.get("sample", ()):
        say(f"  {input!r} -> {label!r}")
    for each in result.get("rebuilt", ()):
        served = each["outcome"]["version"] if each["promoted"] else None
        say(
            f"Decision {each['id']}: "
            + (f"{served} serves {', '.join(each['promoted'])}." if served else each["state"])
        )
    for id in [] if "rebuilt" in result else result["rebuilding"]:
        say(f"Decision {id} rebuilds without them. Follow it with 'tunegate explain {id}'.")


@app.command()
def jobs(
    id: Annotated[int | None, typer.Argument(help="A job's decision, to fetch its file.")] = None,
    out: Annotated[Path | None, typer.Option(help="Default: job-ID with the file's own ending.")] = None,
    system: SystemName = None,
    as_json: AsJson = False,
) -> None:
    """List the jobs that wait for translators, or fetch one. 'import' takes it back."""
    import base64

    from tunegate.cli.client import Client
    from tunegate.cli.files import replacing

    if id is None:
        found = Client().admin("GET", "jobs", system=system)
        rows = [(it["id"], moment(it["time"]), it["system"], it["domain"], it["segments"]) for it in found["jobs"]]
        emit(found, as_json, lambda _: table(("id", "time", "system", "domain", "segments"), rows))
        return
    job = Client().admin("GET", f"jobs/{id}")
    with replacing(path := out or Path(f"job-{id}{Path(job['name']).suffix}")) as file:
        file.write(base64.b64decode(job["content"]))
    emit(
        {"file": str(path)},
        as_json,
        lambda _: say(f"Wrote {path}. Once it is translated, 'tunegate import' takes it."),
    )
