"""Parquet files and pandas DataFrames, whose columns already have types."""

from collections.abc import Iterator
from contextlib import suppress
from typing import IO

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from osmlib.reviews.columns import Layout
from osmlib.reviews.formats.table import LINE, MALFORMED, SAMPLE_ROWS, Table, distinct_names

BATCH_ROWS = 40_000


def parquet_table(file: IO[bytes]) -> Table:
    # The buffer keeps a row group of any size out of memory.
    parquet = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)

    def frames(rows: int, columns: list[str] | None) -> Iterator[pl.DataFrame]:
        for batch in parquet.iter_batches(rows, columns=columns, use_threads=False):
            batch.validate(full=True)  # Damaged text would crash polars.
            yield _flat(pa.Table.from_batches([batch]))

    def batches(layout: Layout) -> Iterator[pl.DataFrame]:
        return _numbered(frames(BATCH_ROWS, _holding(layout, parquet.schema_arrow.names)))

    sample = next(frames(SAMPLE_ROWS, None), _flat(parquet.schema_arrow.empty_table()))
    return Table("Parquet", sample, batches, typed=True)


def dataframe_table(reviews: pd.DataFrame) -> Table:
    if isinstance(reviews.index, pd.DatetimeIndex) and reviews.index.name is None and "date" not in reviews:
        reviews = reviews.rename_axis("date")
    if any(name is not None and name not in reviews for name in reviews.index.names):
        reviews = reviews.reset_index(allow_duplicates=True)
    names = distinct_names(reviews.columns.to_flat_index())
    reviews = reviews.set_axis(names, axis="columns")

    def frame(start: int, rows: int, columns: list[str]) -> pl.DataFrame:
        part = reviews.iloc[start : start + rows]
        return _flat(pa.table({name: _arrow(part[name]) for name in columns}))

    def batches(layout: Layout) -> Iterator[pl.DataFrame]:
        # A nested field of the sample can be absent from a later batch.
        expected, columns = sample.select(layout.columns).clear(), _holding(layout, names)
        frames = (frame(start, BATCH_ROWS, columns) for start in range(0, len(reviews), BATCH_ROWS))
        return _numbered(pl.concat([batch, expected], how="diagonal_relaxed") for batch in frames)

    sample = frame(0, SAMPLE_ROWS, names)
    return Table("a table in memory", sample, batches, typed=True)


def _holding(layout: Layout, names: list[str]) -> list[str]:
    """The top-level columns that are, or hold, the layout's."""
    return [name for name in names if any(f"{column}.".startswith(f"{name.strip()}.") for column in layout.columns)]


def _arrow(column: pd.Series) -> pa.Array:
    if not isinstance(column.dtype, pd.PeriodDtype | pd.IntervalDtype) and not _holds_moments(column):
        try:
            return pa.array(column, from_pandas=True)
        except (pa.ArrowException, OverflowError, UnicodeError):
            pass  # Objects of mixed types, such as 4 beside "4 stars".
    return pa.array(
        [None if missing else _encodable(cell) for cell, missing in zip(column, column.isna(), strict=True)]
    )


def _holds_moments(column: pd.Series) -> bool:
    """Arrow would give datetime objects of mixed kinds and zones the type of the first."""
    return column.dtype == object and pd.api.types.infer_dtype(column) == "datetime"


def _encodable(cell: object) -> str:
    return str(cell).encode(errors="replace").decode()


def _flat(table: pa.Table) -> pl.DataFrame:
    """The table with nested fields as dotted names, and with only numbers, dates and text as types."""
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    frame = pl.DataFrame(dict(zip(distinct_names(table.column_names), map(_plain, table.columns), strict=True)))
    as_text = pl.selectors.categorical() | pl.selectors.enum() | pl.selectors.by_dtype(pl.Null)
    frame = frame.with_columns(as_text.cast(pl.String), pl.col(pl.List(pl.String)).list.join("\n"))
    return frame.select(~(pl.selectors.nested() | pl.selectors.duration() | pl.selectors.binary()))


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_timestamp(column.type):  # Stored in UTC already, and polars refuses a zone such as +05:30.
        return column.cast(pa.timestamp(column.type.unit))
    if pa.types.is_binary(column.type):  # Older Parquet writers leave text unmarked.
        with suppress(pa.ArrowInvalid):
            return column.cast(pa.string())
    return column


def _numbered(frames: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    first = 1
    for frame in frames:
        yield frame.with_columns(pl.int_range(first, first + frame.height).alias(LINE), pl.lit(False).alias(MALFORMED))
        first += frame.height
