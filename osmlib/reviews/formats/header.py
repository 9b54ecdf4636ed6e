"""Finding the row of column names under titles and export details."""

from collections.abc import Sequence

from osmlib.reviews.columns import roles_named
from osmlib.settings.reading import ReadSettings

HEADER_ROWS = 50


def find_header(rows: Sequence[Sequence[str | None]], settings: ReadSettings) -> tuple[int, tuple[int, int]]:
    """The index of the likeliest header among the first rows, and its merit: the roles it names and its width."""
    filled = [[cell for cell in row if cell and cell.strip()] for row in rows[:HEADER_ROWS]]
    # One cell cannot name two roles, and one role is as likely to be a word in a title.
    roles = [min(roles_named(cells, settings), len(cells)) for cells in filled]
    widths = [len(cells) for cells in filled]
    if max(roles, default=0) >= 2:
        index = roles.index(max(roles))
        return index, (roles[index], widths[index])
    index = next((index for index, width in enumerate(widths) if width >= min(3, max(widths))), 0)
    return index, (0, widths[index] if widths else 0)
