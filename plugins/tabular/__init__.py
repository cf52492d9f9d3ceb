"""Tables of rows for classifiers: CSV, TSV and Parquet files, and JSON."""

from dataclasses import dataclass
from pathlib import Path

from tunegate.core import Reader, Reading, Spec, hookimpl

SUFFIXES = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet", ".pq")


@dataclass(frozen=True)
class RowsReader:
    name: str = "rows"
    kinds: tuple[str, ...] = ("classifier", "external")
    suffixes: tuple[str, ...] = SUFFIXES

    def read(self, path: Path, spec: Spec) -> Reading:
        # Every command loads every plugin, and pyarrow is slow to import.
        from tunegate.plugins.tabular.schema import Schema
        from tunegate.plugins.tabular.tables import read_units

        return read_units(path, Schema.model_validate(spec.options["schema"]))


@hookimpl
def readers() -> list[Reader]:
    return [RowsReader()]
