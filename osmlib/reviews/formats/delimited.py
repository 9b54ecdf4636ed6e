"""CSV and its kin, read row by row so that one bad row costs one row and has a line number."""

import csv
import io
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter
from typing import TextIO

import polars as pl

from osmlib.reviews import limits
from osmlib.reviews.columns import Layout
from osmlib.reviews.formats.header import HEADER_ROWS, find_header
from osmlib.reviews.formats.table import SAMPLE_ROWS, Row, Table, batched, cut_off, distinct_names, frame_of, lines_of
from osmlib.settings.reading import ReadSettings

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "vertical bars", " ": "spaces"}


@dataclass(frozen=True)
class _Dialect:
    separator: str
    escape: str | None = None

    def reader(self, lines: Iterator[str], strict: bool) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self.separator, escapechar=self.escape, skipinitialspace=True, strict=strict)


def delimited_table(text: TextIO, head: str, encoding: str, settings: ReadSettings) -> Table:
    """Open a file of separated values whose first characters are `head`."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.ROW_CHARACTERS))
    separator, header, skipped = max(
        (_header(head, separator, settings) for separator in _SEPARATORS), key=itemgetter(0)
    )[1:]
    body = io.StringIO(head).readlines()[skipped:]

    def fit(form: tuple[_Dialect, list[str]]) -> int:
        return sum(size for _, size, cells in _records(iter(body), form[0]) if cells and len(cells) == len(form[1]))

    # R's write.table and MySQL escape quotes with a backslash, and R gives its row names no header.
    forms = [(_Dialect(separator, escape), header) for escape in ([None, "\\"] if '\\"' in head else [None])]
    if text_is_quoted := head.startswith('"'):
        forms += [(dialect, ["", *header]) for dialect, _ in forms if text_is_quoted and _has_row_names(body, dialect)]
    dialect, header = max(forms, key=fit) if len(forms) > 1 else forms[0]
    names = distinct_names(header)
    first = (cells for _, _, cells in _records(iter(body), dialect) if cells and any(cells))
    sample = [(cells + [""] * len(names))[: len(names)] for cells in islice(first, SAMPLE_ROWS)]

    def batches(layout: Layout) -> Iterator[pl.DataFrame]:
        rows = _rows(islice(lines_of(text), skipped, None), skipped, dialect, names, layout)
        return batched(layout.columns, rows)

    return Table(f"{encoding} text separated by {_SEPARATORS[separator]}", frame_of(names, sample), batches)


def _header(head: str, separator: str, settings: ReadSettings) -> tuple[tuple[int, ...], str, list[str], int]:
    """The best header that this separator gives: its merit, the separator, its cells and its last line."""
    reader = csv.reader(io.StringIO(head), delimiter=separator, skipinitialspace=True)
    rows = [(cells, reader.line_num) for cells in islice(reader, HEADER_ROWS)]
    index, (roles, width) = find_header([cells for cells, _ in rows], settings)
    if separator == " ":  # Any sentence splits at spaces, so they count only around quoted names, as R writes them.
        roles, width = (roles, 0) if head.startswith('"') and index == 0 else (0, 0)
    return (roles, -index if roles else 0, width), separator, *rows[index]


def _has_row_names(body: list[str], dialect: _Dialect) -> bool:
    return bool(body) and body[0].partition(dialect.separator)[0].strip('"').isdigit()


def _records(lines: Iterator[str], dialect: _Dialect) -> Iterator[tuple[list[str], int, list[str] | None]]:
    """Each record's lines, size and cells. A broken quote costs its own line, whose cells are None."""
    again: deque[str] = deque()
    held: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            held.append(line)
            yield line

    while True:
        try:
            for cells in dialect.reader(feed(), strict=True):
                record, held = held, []
                yield record, len(record[0]) if len(record) == 1 else sum(map(len, record)), cells
            return
        except csv.Error:
            record, held = held, []
            again.extendleft(reversed(record[1:]))
            yield record[:1], len(record[0]), None


def _rows(lines: Iterator[str], line: int, dialect: _Dialect, names: list[str], layout: Layout) -> Iterator[Row]:
    width, pick = len(names), itemgetter(*(names.index(name) for name in layout.columns))
    text_is_last = names[-1] in layout.text
    broken_at, ragged, record = 0, 0, ["\n"]
    for record, size, cells in _records(lines, dialect):
        start, line = line + 1, line + len(record)
        if cells is not None and len(cells) == width:
            if cells[0].strip() or any(map(str.strip, cells)):
                broken_at = 0
                yield start, size, pick(cells)
        elif cells is None or any(map(str.strip, cells)):
            if cells is None or (not ragged and 1 < len(cells) < width):
                broken_at = broken_at or start
            ragged += 1
            cells = _mended(record, cells, dialect, width, text_is_last)
            yield start, size, cells and pick(cells)
    if broken_at and not record[-1].endswith("\n") and _is_cut(record[-1], broken_at < line, dialect):
        raise cut_off(broken_at)


def _is_cut(last_line: str, inside_cell: bool, dialect: _Dialect) -> bool:
    """Whether an odd last line without a line end is the stump of a row, not a footer or a stray quote."""
    if inside_cell or last_line.count('"') % 2:
        return True
    return '"' not in last_line and not last_line.lower().startswith(("total", "sum", "#"))


def _mended(
    record: list[str], cells: list[str] | None, dialect: _Dialect, width: int, text_is_last: bool
) -> list[str] | None:
    """The cells of a row that was typed or written without regard to quoting, if only one reading fits."""
    if cells is not None and not any(map(str.strip, cells[width:])):
        return (cells + [""] * width)[:width]
    line = record[0].rstrip("\n")
    plain = line.split(dialect.separator, width - 1 if text_is_last else -1)
    if len(record) == 1 and len(plain) == width and not any(cell.count('"') % 2 for cell in plain[:-1] if text_is_last):
        return plain
    lenient = next(dialect.reader(iter([line]), strict=False))  # Allows a space after a closing quote.
    return lenient if len(record) == 1 and len(lenient) == width and line.count('"') % 2 == 0 else None
