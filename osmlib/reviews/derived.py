"""Drifting streams made of real reviews: stretches of several files, shifted onto one calendar."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import pandas as pd

from osmlib.reviews.reading import read_reviews
from osmlib.settings.preparing import Part


@dataclass(frozen=True)
class Stretch:
    """Some weeks of `<source>.parquet`, from a Monday; with `category`, only that category's reviews."""

    source: str
    monday: date
    weeks: int
    category: str | None = None


def spliced(folder: Path, stretches: Sequence[Stretch]) -> tuple[pd.DataFrame, list[Part]]:
    """The stretches one after the other, from the first one's Monday, and the schedule that says which is when."""
    pieces, schedule = [], []
    start = stretches[0].monday
    for stretch in stretches:
        reviews = read_reviews(folder / f"{stretch.source}.parquet")
        if stretch.category:
            reviews = reviews[reviews["category"] == stretch.category]
        days = (reviews["date"] - pd.Timestamp(stretch.monday)).dt.days
        reviews = reviews[days.between(0, 7 * stretch.weeks - 1)]
        name, after = stretch.category or stretch.source, start + timedelta(weeks=stretch.weeks)
        pieces.append(reviews.assign(date=reviews["date"] + (start - stretch.monday), category=name))
        schedule.append(Part(start=start, end=after - timedelta(days=1), categories=(name,)))
        start = after
    joined = pd.concat(pieces, ignore_index=True)
    joined.attrs = {}
    return joined, schedule
