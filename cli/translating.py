"""`translate`: words, standard input or a file."""

import sys
from os.path import isfile  # unlike Path's, it takes a sentence that is too long for a file name
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tunegate.cli.options import AsJson, DomainName
from tunegate.cli.output import emit, say

if TYPE_CHECKING:
    from tunegate.cli.client import Client

app = typer.Typer()


@app.command()
def translate(
    text: Annotated[list[str] | None, typer.Argument(help="Text, or a file. Default: standard input.")] = None,
    system: Annotated[str | None, typer.Option("--system", "--pair", "-s", help="Such as en-fr.")] = None,
    source: Annotated[str | None, typer.Option(help="The text's language, or auto.")] = None,
    target: Annotated[str | None, typer.Option(help="The language to write.")] = None,
    domain: DomainName = None,
    format: Annotated[str | None, typer.Option(help="text, markdown, html or xml. Default: by the file.")] = None,
    glossary: Annotated[str | None, typer.Option(help="A glossary's name or id.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Default: standard output.")] = None,
    as_json: AsJson = False,
) -> None:
    """Translate text, standard input, or a txt, Markdown, HTML, PO, XLIFF, SRT or docx file."""
    from tunegate.cli.client import Client
    from tunegate.cli.files import replacing
    from tunegate.engine.documents import SUFFIXES

    client, words = Client(), text or ["-"]
    source, target = _pair(client, system, source, target)
    fields = {"source": source, "target": target, "domain": domain, "glossary": glossary}
    file = _named_file(words, SUFFIXES)
    if file and not format and file.suffix.lower() in set(SUFFIXES) - {".txt"}:
        content, version = client.translate_file(file.name, file.read_bytes(), fields)
        output = output or (_beside(file, target) if file.suffix.lower() == ".docx" else None)
    else:
        given = _given_text(words, file)
        whole = format not in (None, "text") or source == "auto"
        parts, version = client.translate([given] if whole else given.splitlines(True), fields | {"format": format})
        content = "".join(parts).encode()
    if output:
        with replacing(output) as written:
            written.write(content)
        emit({"file": str(output), "version": version}, as_json, lambda _: say(f"Wrote {output}."))
    else:
        emit({"translatedText": content.decode(), "version": version}, as_json, _show)


def _show(result: dict[str, Any]) -> None:
    print(result["translatedText"], end="" if result["translatedText"].endswith("\n") else "\n")


def _pair(client: "Client", system: str | None, source: str | None, target: str | None) -> tuple[str, str]:
    from tunegate.core import TunegateError
    from tunegate.engine.languages import language

    if source and target:
        return source, target
    served = [(each["code"], code) for each in client.call("GET", "/languages") for code in each["targets"]]
    wishes = None if source == "auto" else source, target
    pairs = {
        (source or pair[0], target or pair[1])
        for pair in served
        if (system or "-".join(pair)).lower() == "-".join(pair).lower()
        and all(language(wish or code).suits(language(code)) for wish, code in zip(wishes, pair, strict=True))
    }
    if len(pairs) != 1:
        problem = "Name a pair with --system" if pairs else "That pair is not served"
        raise TunegateError(f"{problem}. Served: {', '.join('-'.join(pair) for pair in served)}.")
    return pairs.pop()


def _named_file(words: list[str], suffixes: tuple[str, ...]) -> Path | None:
    from tunegate.core import TunegateError

    if len(words) == 1 and isfile(words[0]):  # noqa: PTH113
        return Path(words[0])
    if all(word.lower().endswith(suffixes) and " " not in word and "://" not in word for word in words):
        raise TunegateError(f"There is no file {words[0]}." if len(words) == 1 else "Translate one file at a time.")
    return None


def _beside(file: Path, target: str) -> Path:
    from tunegate.core import TunegateError

    if (output := file.with_suffix(f".{target}{file.suffix}")).exists():
        raise TunegateError(f"{output} exists. Name the file to write with --output.")
    return output


def _given_text(words: list[str], file: Path | None) -> str:
    from tunegate.core import TunegateError

    if not file and words != ["-"]:
        return " ".join(words)
    try:
        return (file.read_bytes() if file else sys.stdin.buffer.read()).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise TunegateError("The input is not UTF-8 text.") from None
