"""Paired weekly differences between groups of runs on one stream."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from osmlib.stats.intervals import Estimate, estimate

WARM_UP = 6  # weeks in which the fully labelled first week still shapes the model
Selection = Mapping[str, Any]


class NotInGrid(LookupError):
    """The table lacks runs or weeks that a contrast needs."""


def warm_up(weeks: int) -> int:
    """How many of a stream's first weeks are left out of means: six, but never more than half."""
    return min(WARM_UP, weeks // 2)


def select(scores: pd.DataFrame, selection: Selection) -> pd.DataFrame:
    """The rows with the given value in each column; a tuple stands for all of its values, and all must be there."""
    for column, wanted in selection.items():
        values = wanted if isinstance(wanted, tuple) else (wanted,)
        scores = scores[scores[column].isin(values)]
        if scores.empty or scores[column].nunique() < len(values):
            raise NotInGrid(column)
    if scores.empty:
        raise NotInGrid("week")
    return scores


def by_seed_and_week(scores: pd.DataFrame, score: str = "log_loss") -> pd.DataFrame:
    """The mean over the runs, for those seeds that all of the runs have."""
    cells = scores.groupby(["seed", "week"])[score].agg(["mean", "size"])
    return cells.loc[cells["size"] == cells["size"].max(), "mean"].unstack()


def mean_of(scores: pd.DataFrame, score: str = "log_loss") -> Estimate:
    return estimate(by_seed_and_week(scores, score).to_numpy())


def difference(scores: pd.DataFrame, a: Selection, b: Selection, score: str = "log_loss") -> Estimate:
    """A's mean score minus B's, paired by week and seed. A side with one seed meets each of the other's."""
    first, second = (by_seed_and_week(select(scores, side), score) for side in (a, b))
    first, second = first.align(second, join="inner", axis=None if min(len(first), len(second)) > 1 else 1)
    if first.empty:
        raise NotInGrid("seed")
    return estimate(np.subtract(first.to_numpy(), second.to_numpy()))


def weeks_between(scores: pd.DataFrame, start: float, stop: float) -> pd.DataFrame:
    """The rows from one share of the weeks to another."""
    weeks = np.sort(scores["week"].unique())
    return scores[scores["week"].isin(weeks[round(start * len(weeks)) : round(stop * len(weeks))])]
