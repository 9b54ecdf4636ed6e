"""Drift by schedule: which categories are present between which dates."""

from collections.abc import Collection, Sequence
from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl

from osmlib.errors import InputError, unknown
from osmlib.settings.preparing import Part

CATEGORIES_A_QUARTER = 3
DAY = timedelta(days=1)


def quarterly(categories: Collection[str], start: date, end: date, seed: int) -> tuple[Part, ...]:
    """Three categories at random for every three months, as in the 2018 paper."""
    if len(categories) <= CATEGORIES_A_QUARTER:
        raise InputError(
            f"A quarterly schedule draws {CATEGORIES_A_QUARTER} categories at a time, "
            f"and the reviews have only {len(categories)}."
        )
    rng = np.random.default_rng(seed)
    return tuple(
        Part(
            start=max(start, first.date()),
            end=min(end, (first + pd.DateOffset(months=3)).date() - DAY),
            categories=tuple(sorted(rng.choice(sorted(categories), CATEGORIES_A_QUARTER, replace=False))),
        )
        for first in pd.date_range(start.replace(day=1), end, freq="3MS")
    )


def spelt_as(schedule: Sequence[Part], categories: Collection[str]) -> tuple[Part, ...]:
    """The schedule with its categories in the reviews' own letter case. One that they lack is an error."""
    spellings = {name.casefold(): name for name in sorted(categories)}

    def spell(name: str) -> str:
        if name.casefold() not in spellings:
            raise unknown("category", name, categories)
        return name if name in categories else spellings[name.casefold()]

    return tuple(part.model_copy(update={"categories": tuple(map(spell, part.categories))}) for part in schedule)


def is_scheduled(schedule: Sequence[Part]) -> pl.Expr:
    day = pl.col("date").dt.date()
    parts = (day.is_between(part.start, part.end) & pl.col("category").is_in(part.categories) for part in schedule)
    return pl.any_horizontal(parts).fill_null(False)


def change_points(schedule: Sequence[Part]) -> list[date]:
    """The days on which one set of categories gives way to another."""
    changes: list[date] = []
    before: set[str] = set()
    for day in sorted({part.start for part in schedule} | {part.end + DAY for part in schedule if part.end < date.max}):
        present = {name for part in schedule if part.start <= day <= part.end for name in part.categories}
        if present and before and present != before:
            changes.append(day)
        before = present or before
    return changes
