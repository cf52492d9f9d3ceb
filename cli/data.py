"""Commands that send text to a server: `translate` and `import`."""

import sys
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer

from tunegate.cli.options import AsJson, DomainName, SystemName
from tunegate.cli.output import emit, say

app = typer.Typer()


@app.command()
def translate(
    text: Annotated[list[str] | None, typer.Argument(help="Text, or a text file. Default: standard input.")] = None,
    system: Annotated[str | None, typer.Option("--system", "--pair", "-s", help="Such as en-fr.")] = None,
    source: Annotated[str | None, typer.Option(help="The text's language.")] = None,
    target: Annotated[str | None, typer.Option(help="The language to write.")] = None,
    domain: DomainName = None,
    as_json: AsJson = False,
) -> None:
    """Translate text, standard input or a text file."""
    from tunegate.cli.client import Client
    from tunegate.core import TunegateError

    client = Client()
    served = [(each["code"], code) for each in client.call("GET", "/languages") for code in each["targets"]]
    pairs = [
        pair
        for pair in served
        if all(
            not want or want.lower() == has.lower()
            for want, has in zip((source, target, system), (*pair, "-".join(pair)), strict=True)
        )
    ]
    if len(pairs) != 1:
        problem = "Name a pair with --system" if pairs else "That pair is not served"
        raise TunegateError(f"{problem}. Served: {', '.join('-'.join(pair) for pair in served)}.")
    lines, version = client.translate(_given_text(text or ["-"]).splitlines(keepends=True), *pairs[0], domain)
    translation = "".join(lines)
    result = {"translatedText": translation, "version": version}
    emit(result, as_json, lambda _: print(translation, end="" if translation.endswith("\n") else "\n"))


def _given_text(words: list[str]) -> str:
    from os.path import isfile  # unlike Path's, it takes a sentence that is too long for a file name

    from tunegate.core import TunegateError

    if words != ["-"] and not (len(words) == 1 and isfile(words[0])):  # noqa: PTH113
        return " ".join(words)
    try:
        return (sys.stdin.buffer.read() if words == ["-"] else Path(words[0]).read_bytes()).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise TunegateError("The input is not UTF-8 text.") from None


@app.command("import")
def import_file(
    file: Annotated[Path, typer.Argument(help="A TSV or CSV of sources and their translations.")],
    system: SystemName = None,
    domain: DomainName = None,
    test: Annotated[bool, typer.Option("--test", help="It is a test set, never to be trained on.")] = False,
    as_json: AsJson = False,
) -> None:
    """Import corrections, or a test set."""
    from tunegate.cli.client import Client
    from tunegate.cli.progress import progress
    from tunegate.core import Spec, TunegateError
    from tunegate.core.registry import Registry
    from tunegate.core.settings import load_settings

    settings = load_settings()
    client = Client(settings)
    spec = Spec.model_validate(client.admin("GET", "spec", system=system))
    readers = [reader for reader in Registry(settings).readers.values() if spec.kind in reader.kinds]
    if not (reader := next((each for each in readers if file.name.lower().endswith(each.suffixes)), None)):
        suffixes = ", ".join(suffix for each in readers for suffix in each.suffixes) or "none"
        raise TunegateError(f"Cannot import {file}: the formats for {spec.name} are {suffixes}.")
    with progress(client, f"importing {file.name}"):
        reading = reader.read(file, spec)
        examples = [(input, label, domain or own or "") for input, label, own in reading.examples]
        stored = client.admin("POST", "import", {"examples": examples, "test": test}, system=spec.name)
    reasons = reading.skipped + Counter(stored["reasons"])
    emit(
        {"imported": stored["imported"], "skipped": reasons.total(), "reasons": reasons},
        as_json,
        _show_import,
    )


def _show_import(result: dict[str, Any]) -> None:
    say(f"Imported {result['imported']:,}, skipped {result['skipped']:,}.")
    for reason, count in result["reasons"].items():
        say(f"  {count:,}: {reason}")
