"""How review files are read."""

from typing import Literal

from osmlib.settings.base import Group


class ReadSettings(Group):
    """Options that settle what a file leaves open."""

    date_column: str | None = None
    """The column with the date, if its name is unusual."""
    stars_column: str | None = None
    """The column with the rating or the sentiment label, if its name is unusual."""
    text_column: str | None = None
    """The column with the review's text, if its name is unusual."""
    category_column: str | None = None
    """The column with the category, if its name is unusual."""
    date_order: Literal["dmy", "mdy"] | None = None
    """Whether dates such as 01/02/2024 start with the day (dmy) or the month (mdy)."""
