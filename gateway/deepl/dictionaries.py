"""A glossary as DeepL writes it."""

import csv
import io
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import Field

from tunegate.core import TunegateError
from tunegate.core.glossaries import Dictionary, StoredGlossary
from tunegate.core.http import validated
from tunegate.engine.languages import language
from tunegate.gateway.parameters import Parameters


class LanguagePair(Parameters):
    source_lang: str = Field(examples=["en"])
    target_lang: str = Field(examples=["fr"])

    @property
    def pair(self) -> tuple[str, str]:
        return language(self.source_lang).code, language(self.target_lang).code

    def holding(self, entries: dict[str, str]) -> Dictionary:
        return validated(Dictionary, {"source": self.pair[0], "target": self.pair[1], "entries": entries})


class SentDictionary(LanguagePair):
    entries: str = Field(examples=["house\tmaison"])
    entries_format: Literal["tsv", "csv"] = "tsv"

    def read(self) -> Dictionary:
        lines = io.StringIO(self.entries.removeprefix("\ufeff"), newline=None)
        is_csv, entries = self.entries_format == "csv", dict[str, str]()
        try:
            rows = list(csv.reader(lines, strict=True)) if is_csv else [line.split("\t") for line in lines]
        except csv.Error as error:
            raise TunegateError(f"Invalid request: entries: {error}") from None
        for number, row in enumerate(([cell.strip() for cell in row] for row in rows), start=1):
            # A CSV row may end with its own two languages, and counts only if they are the dictionary's.
            if not any(row) or (
                is_csv and len(row) == 4 and tuple(language(it).code for it in row[2:]) != self.pair
            ):
                continue
            if len(row) not in (2, 2 + 2 * is_csv) or not all(row):
                raise TunegateError(f"Invalid request: entries: line {number} is not a term and its translation.")
            if entries.setdefault(row[0], row[1]) != row[1]:
                raise TunegateError(f"Invalid request: entries: line {number} repeats the term {row[0]!r}.")
        if not entries:
            raise TunegateError("Invalid request: entries: there are none.")
        return self.holding(entries)


def as_tsv(entries: dict[str, str]) -> str:
    return "\n".join(f"{term}\t{translation}" for term, translation in entries.items())


def summary(dictionary: Dictionary) -> dict[str, Any]:
    return {
        "source_lang": dictionary.source,
        "target_lang": dictionary.target,
        "entry_count": len(dictionary.entries),
    }


def info(glossary: StoredGlossary, version: str) -> dict[str, Any]:
    created = (
        datetime.fromtimestamp(glossary.created, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    )
    shared = {"glossary_id": glossary.id, "name": glossary.name, "creation_time": created}
    if version == "v3":
        return shared | {"dictionaries": [summary(each) for each in glossary.dictionaries]}
    return shared | {"ready": True} | summary(only_dictionary(glossary))


def only_dictionary(glossary: StoredGlossary) -> Dictionary:
    if len(glossary.dictionaries) != 1:
        raise TunegateError("This glossary does not have exactly one language pair. Use /v3/glossaries.")
    return glossary.dictionaries[0]
