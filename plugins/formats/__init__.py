"""Files of translations and terms, for `import`, `export` and `glossaries`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

from tunegate.core import Reader, Reading, Spec, Writer, hookimpl
from tunegate.plugins.formats.aligned import AlignedTextReader
from tunegate.plugins.formats.locales import Languages
from tunegate.plugins.formats.screening import Found, screened
from tunegate.plugins.formats.tmx_writer import TmxWriter
from tunegate.plugins.formats.tsv_writer import TsvWriter

_TABLES = (".tsv", ".csv", ".tsv.gz", ".csv.gz")
_JSON_LINES = (".jsonl", ".ndjson", ".jsonl.gz", ".ndjson.gz")


@dataclass(frozen=True)
class FormatReader:
    name: str
    suffixes: tuple[str, ...]
    parser: str
    """`module:function` in this package, imported on first use because its libraries are slow to load."""
    kinds: tuple[str] = ("translation",)

    def read(self, path: Path, spec: Spec) -> Reading:
        parse: Callable[[Path, Languages], Iterable[Found]] = resolve_name(f"{__name__}.{self.parser}")
        return screened(parse(path, Languages.of(spec)), path, terms="glossary" in self.kinds)


@hookimpl
def readers() -> list[Reader]:
    return [
        FormatReader("tmx", (".tmx", ".tmx.gz"), "tmx:tmx_units"),
        FormatReader("xliff", (".xlf", ".xliff", ".sdlxliff", ".mqxliff"), "xliff:xliff_units"),
        FormatReader("po", (".po",), "po:po_units"),
        FormatReader("tables", _TABLES, "delimited:delimited_units"),
        FormatReader("xlsx", (".xlsx",), "sheets:workbook_units"),
        FormatReader("jsonl", _JSON_LINES, "json_lines:json_units"),
        AlignedTextReader(),
        FormatReader("tbx", (".tbx",), "tbx:tbx_units", ("glossary",)),
        FormatReader("glossary-tables", _TABLES, "delimited:delimited_units", ("glossary",)),
        FormatReader("glossary-xlsx", (".xlsx",), "sheets:workbook_units", ("glossary",)),
        FormatReader("glossary-jsonl", _JSON_LINES, "json_lines:json_units", ("glossary",)),
    ]


@hookimpl
def writers() -> list[Writer]:
    return [TmxWriter(), TsvWriter()]
