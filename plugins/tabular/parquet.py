"""Loads a Parquet file's cells as the few types that the other formats have."""

from collections.abc import Collection
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tunegate.plugins.tabular.sheet import Sheet, check_size, found, named


def parquet_sheet(path: Path, wanted: Collection[str]) -> Sheet:
    try:
        with path.open("rb") as source, pq.ParquetFile(source) as file:
            about, header = file.metadata, file.schema_arrow.names
            size = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
            check_size(size=size, rows=about.num_rows, columns=len(header))
            places = named(header)
            found(wanted, places)
            table = file.read(use_threads=False)
        return Sheet({name: _plain(table.column(place)) for name, place in places.items()})
    except pa.ArrowException as error:
        raise ValueError(f"it is not a sound Parquet file ({str(error).splitlines()[0].rstrip('.')})") from None


def _plain(column: pa.ChunkedArray) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    kind = column.type
    if isinstance(kind, pa.UuidType):
        column = pa.chunked_array([[value and str(value) for value in column.to_pylist()]], pa.large_string())
    elif pa.types.is_float16(kind) or pa.types.is_float32(kind):
        # By way of its shortest spelling, as in a CSV file: 0.1 would otherwise become 0.10000000149.
        column = column.cast(pa.string()).cast(pa.float64())
    elif pa.types.is_date(kind):
        column = column.cast(pa.timestamp("us"))
    elif pa.types.is_timestamp(kind):
        column = column.cast(pa.timestamp("us"), safe=False)
    elif not (pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_nested(kind)):
        try:
            column = pc.utf8_trim_whitespace(column.cast(pa.large_string()))
        except pa.ArrowException:  # bytes, say: like a list, a fault only if the column is used
            column = pa.chunked_array([pa.StructArray.from_arrays([column.combine_chunks()], ["value"])])
    return column.combine_chunks()
