"""Excel workbooks."""

from collections.abc import Iterator

import fastexcel
import polars as pl

from osmlib.errors import InputError, unknown
from osmlib.reviews.columns import Layout
from osmlib.reviews.formats.header import HEADER_ROWS, find_header
from osmlib.reviews.formats.table import LINE, MALFORMED, SAMPLE_ROWS, Table, distinct_names
from osmlib.reviews.formats.typed import BATCH_ROWS
from osmlib.settings.reading import ReadSettings


def workbook_table(content: bytes, settings: ReadSettings) -> Table:
    """Open the sheet that the settings name, or else the one that holds reviews."""
    try:
        sheet, cells, header = _review_sheet(fastexcel.read_excel(content), settings)
    except fastexcel.FastExcelError:
        raise InputError("The workbook is damaged or has a password. Save it again as a plain .xlsx file.") from None
    names = distinct_names(cells.row(header))
    rows = (
        cells.rename(dict(zip(cells.columns, names, strict=True)))
        .with_columns(pl.int_range(1, pl.len() + 1).alias(LINE), pl.lit(False).alias(MALFORMED))
        .slice(header + 1)
        .filter(pl.any_horizontal(pl.col(pl.String).str.contains(r"\S")))
    )

    def batches(layout: Layout) -> Iterator[pl.DataFrame]:
        # Excel spells out the carriage return of a Windows line end inside a cell.
        return rows.with_columns(pl.col(pl.String).str.replace_all("_x000D_", "")).iter_slices(BATCH_ROWS)

    return Table(f"Excel sheet {sheet!r}", rows.head(SAMPLE_ROWS).drop(LINE, MALFORMED), batches)


def _review_sheet(book: fastexcel.ExcelReader, settings: ReadSettings) -> tuple[str, pl.DataFrame, int]:
    """The sheet's name, its cells as text, and the index of its header row."""
    names = book.sheet_names
    if settings.sheet:
        names = [name for name in names if name.strip().lower() == settings.sheet.strip().lower()]
        if not names:
            raise unknown("sheet", settings.sheet, book.sheet_names)
    sheets: dict[int, list[tuple[str, pl.DataFrame, int]]] = {}
    for name in names:
        # skip_rows=0 keeps empty rows at the top, and with them Excel's own row numbers.
        cells = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
        if cells.height:
            header, (roles, _) = find_header(cells.head(HEADER_ROWS).rows(), settings)
            sheets.setdefault(roles, []).append((name, cells, header))
    if not sheets:
        raise InputError("The workbook is empty.")
    best = sheets[max(sheets)]
    if len(best) > 1 and max(sheets) == 3:
        raise InputError(f"The sheets {', '.join(repr(s[0]) for s in best)} all hold reviews. Choose one with sheet.")
    return best[0]
