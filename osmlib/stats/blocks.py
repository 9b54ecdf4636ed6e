"""Two-month blocks, in which both papers report."""

from collections.abc import Sequence

import pandas as pd


def block_of(weeks: pd.Series) -> pd.Series:
    """The first day of the two calendar months (January and February, and so on) that hold each Monday."""
    months = pd.to_datetime(weeks).to_numpy().astype("datetime64[M]").astype(int)
    return pd.Series((months - months % 2).astype("datetime64[M]").astype("datetime64[s]"), weeks.index, name="block")


def two_month_blocks(scores: pd.DataFrame, models: str | Sequence[str], score: str = "log_loss") -> pd.DataFrame:
    """A study's mean score with a row for each block and a column for each model, ready for `compare`.

    `models` names the columns that tell models apart. Seeds are averaged within a block.
    """
    by = [models] if isinstance(models, str) else list(models)
    return scores.assign(block=block_of(scores["week"])).pivot_table(score, "block", by)
