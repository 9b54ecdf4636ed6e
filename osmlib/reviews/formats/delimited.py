"""CSV and its kin, read row by row so that one bad row costs one row and has a line number."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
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


# A record's first line number, its lines, and its cells, or None if its quoting is broken.
_Record = tuple[int, list[str], list[str] | None]


@dataclass(frozen=True)
class _Form:
    """How a file is written: its separator, its header, the lines up to the header's end, its escape and its quote."""

    separator: str
    header: list[str]
    skipped: int
    escape: str | None = None
    quote: str = '"'

    def reader(self, lines: Iterable[str], strict: bool) -> Iterator[list[str]]:
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            escapechar=self.escape,
            skipinitialspace=True,
            strict=strict,
        )


def delimited_table(text: TextIO, head: str, encoding: str, settings: ReadSettings) -> Table:
    """Open a file of separated values whose first characters are `head`."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.ROW_CHARACTERS))
    lines = io.StringIO(head + "\n").readlines()
    form = _form(lines, settings)
    names = distinct_names(form.header)
    filled = (cells for _, _, cells in _records(lines, form) if cells and any(cells))
    sample = [_padded(cells, len(names)) for cells in islice(filled, SAMPLE_ROWS)]

    def batches(layout: Layout) -> Iterator[pl.DataFrame]:
        return batched(layout.columns, _rows(lines_of(text), form, names, layout))

    return Table(f"{encoding} text separated by {_SEPARATORS[form.separator]}", frame_of(names, sample), batches)


def _form(lines: list[str], settings: ReadSettings) -> _Form:
    """The form that gives the best header and then the most rows of its width."""
    _, plain = max((_header(lines, separator, settings) for separator in _SEPARATORS), key=itemgetter(0))
    if _is_single_quoted(lines[plain.skipped :][:SAMPLE_ROWS], plain.separator):
        plain = replace(plain, header=[name.strip("'") for name in plain.header], quote="'")
    forms = [plain]
    # R's write.table escapes quotes with a backslash, as MySQL does, and gives its row numbers no header.
    if any("\\" + plain.quote in line for line in lines):
        forms.append(replace(plain, escape="\\"))
    first_row = "".join(lines[plain.skipped :][:1]).rstrip()
    if re.match(r'"?\d+"?' + re.escape(plain.separator), first_row) and not first_row.endswith(plain.separator):
        forms += [replace(form, header=["", *form.header]) for form in forms if lines[0].startswith('"')]

    def fit(form: _Form) -> int:
        whole = (record for _, record, cells in _records(lines, form) if cells and len(cells) == len(form.header))
        return sum(map(len, whole))

    return max(forms, key=fit) if len(forms) > 1 else plain


def _is_single_quoted(rows: list[str], separator: str) -> bool:
    """Whether most rows have a cell in single quotes, as Weka and some databases write them, and few one in double."""

    def having(quote: str) -> int:
        border = re.escape(separator)
        return sum(
            bool(re.search(rf"(?:^|{border}){quote}", row)) and bool(re.search(rf"{quote}(?:{border}|$)", row))
            for row in rows
        )

    return having("'") > max(having('"'), len(rows) / 2)


def _header(lines: list[str], separator: str, settings: ReadSettings) -> tuple[tuple[int, ...], _Form]:
    """The best header that this separator gives, after its merit."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows = [(cells, reader.line_num) for cells in islice(reader, HEADER_ROWS)]
    index, (roles, width) = find_header([cells for cells, _ in rows], settings)
    if separator == " ":  # Any sentence splits at spaces, so they count only between quoted names, as R writes them.
        roles, width = (roles, 0) if '" "' in lines[0] and index == 0 else (0, 0)
    return (roles, -index if roles else 0, width), _Form(separator, *rows[index])


def _records(source: Iterable[str], form: _Form) -> Iterator[_Record]:
    """The records below the header. A broken quote costs its own line, and the lines it swallowed are read again."""
    lines, number, failed_at = islice(source, form.skipped, None), form.skipped + 1, 0
    again: deque[str] = deque()
    held: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            held.append(line)
            yield line

    while True:
        try:
            for cells in form.reader(feed(), strict=True):
                if len(held) > 1 and _are_rows(held, form):
                    break
                yield number, held, cells
                number, held = number + len(held), []
            else:
                return
        except csv.Error as error:
            if "end of data" in str(error) and not held[-1].endswith("\n") and not _are_rows(held, form):
                raise cut_off(number) from None
        # Reading the same lines over and over, up to the same fault, would take quadratic time.
        broken = len(held) if number + len(held) == failed_at else 1
        failed_at = number + len(held)
        again.extendleft(reversed(held[broken:]))
        yield from ((number + offset, [line], None) for offset, line in enumerate(held[:broken]))
        number, held = number + broken, []


def _are_rows(lines: list[str], form: _Form) -> bool:
    """Whether each line is a whole row of a TSV file without quoting, where a quote is just a character."""
    return form.separator == "\t" and all(line.count("\t") == len(form.header) - 1 for line in lines)


def _rows(lines: Iterable[str], form: _Form, names: list[str], layout: Layout) -> Iterator[Row]:
    width, pick = len(names), itemgetter(*(names.index(name) for name in layout.columns))
    all_whole = True
    for number, record, cells in _records(lines, form):
        if cells is not None and not any(map(str.strip, cells)):
            continue
        if cells is None or len(cells) != width:
            if all_whole and cells and 1 < len(cells) < width and _is_stump(record[-1]):
                raise cut_off(number)
            all_whole = False
            cells = _mended(record, cells, form, text_is_last=names[-1] in layout.text)
        yield number, sum(map(len, record)), cells and pick(cells)


def _is_stump(short_row: str) -> bool:
    return not short_row.endswith("\n") and not re.match(r'"?(total|sum|average|#)', short_row, re.IGNORECASE)


def _mended(record: list[str], cells: list[str] | None, form: _Form, text_is_last: bool) -> list[str] | None:
    """The cells of a row that was typed or written without regard to quoting, if only one reading fits."""
    width = len(form.header)
    if cells is not None and not any(map(str.strip, cells[width:])):
        return _padded(cells, width)
    if len(record) > 1:
        return None
    line = record[0].rstrip("\n")
    # Spaces after a closing quote are only padding.
    unpadded = re.sub(rf'" +(?={re.escape(form.separator)}|$)', '"', line)
    with suppress(csv.Error):
        if len(cells := next(form.reader([unpadded], strict=True), [])) == width:
            return cells
    plain = line.split(form.separator, width - 1 if text_is_last else -1)
    splits_a_cell = form.separator != "\t" and any(cell.count('"') % 2 for cell in plain[:-1])
    return plain if len(plain) == width and not splits_a_cell else None


def _padded(cells: list[str], width: int) -> list[str]:
    return (cells + [""] * width)[:width]
