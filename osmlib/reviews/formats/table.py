"""What every format hands to the reader."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import TextIO

import polars as pl

from osmlib.errors import InputError
from osmlib.reviews import limits
from osmlib.reviews.columns import Layout

SAMPLE_ROWS = 1_000
BATCH_CHARACTERS = 32_000_000
BATCH_ROWS = 200_000
# Two columns beside the file's own, under names that no file uses.
LINE, MALFORMED = "\x1fline", "\x1fmalformed"

# A row's line, its size in characters, and its cells, or None if it is malformed.
Row = tuple[int, int, Sequence[str | None] | None]


@dataclass(frozen=True)
class Table:
    """An open file: its first rows with every column, and one pass over the columns of a layout."""

    format: str
    sample: pl.DataFrame
    batches: Callable[[Layout], Iterator[pl.DataFrame]]
    # Text in a typed table is taken as it is. Elsewhere the program that saved it has left its marks.
    typed: bool = False


def frame_of(names: list[str], rows: Sequence[Sequence[str | None]]) -> pl.DataFrame:
    """Rows of text cells as a frame."""
    columns = zip(*rows, strict=True) if rows else [()] * len(names)
    return pl.DataFrame([_strings(name, cells) for name, cells in zip(names, columns, strict=True)])


def _strings(name: str, cells: Sequence[str | None]) -> pl.Series:
    try:
        return pl.Series(name, list(cells), pl.String)
    except (UnicodeEncodeError, TypeError):
        # JSON can escape half an emoji, which scrapers leave where they shorten a text.
        mended = [cell and cell.encode("utf-16", "surrogatepass").decode("utf-16", "replace") for cell in cells]
        return pl.Series(name, mended, pl.String)


def batched(names: list[str], rows: Iterable[Row]) -> Iterator[pl.DataFrame]:
    """Gather rows into frames of bounded size, with the columns `LINE` and `MALFORMED` added."""
    rows = iter(rows)
    blank = [None] * len(names)
    for first in rows:
        lines, cells, characters = [], [], 0
        for line, size, row in chain([first], islice(rows, BATCH_ROWS - 1)):
            lines.append(line)
            cells.append(row or blank)
            characters += size
            if characters >= BATCH_CHARACTERS:
                break
        frame = frame_of(names, cells).with_columns(
            pl.Series(LINE, lines, pl.Int64), pl.Series(MALFORMED, [row is blank for row in cells])
        )
        del cells
        yield frame


def lines_of(text: TextIO) -> Iterator[str]:
    """A file's lines, without ever holding more of one than the limit allows."""
    readline, limit, number = text.readline, limits.ROW_CHARACTERS, 0
    while line := readline(limit + 1):
        number += 1
        if len(line) > limit:
            raise limits.too_long("row", number, limit)
        yield line


def distinct_names(names: Iterable[object]) -> list[str]:
    """Column names as text, with blank and repeated ones told apart.

    >>> distinct_names([" text", None, "text"])
    ['text', 'column 2', 'text (column 3)']
    """
    distinct: dict[str, None] = {}
    for number, cell in enumerate(names, 1):
        name = ("" if cell is None else str(cell)).strip() or f"column {number}"
        while name in distinct:
            name += f" (column {number})"
        distinct[name] = None
    return list(distinct)


def cut_off(line: int) -> InputError:
    return InputError(f"The file ends in the middle of the row at line {line}. Download or export it again.")
