"""Findings of the 2018 study."""

import pandas as pd

from osmlib.report.text import CannotAnswer, bullets, effect, escape, listing
from osmlib.runs.experiments.papers import COMPARED_AVAILABILITIES
from osmlib.runs.study import PAPER_STRATEGIES
from osmlib.stats.blocks import two_month_blocks
from osmlib.stats.pairing import NotInGrid, difference
from osmlib.stats.ranks import Ranking, compare

LEVEL = 0.05
# The mean ranks in the 2018 paper's Figure 4, by availability and then in the order of PAPER_STRATEGIES.
PUBLISHED_RANKS = {
    "Paper: Amazon": (
        (22.36, 22.05, 22.55, 21.95), (15.05, 14.86, 17.50, 15.95), (10.45, 9.73, 11.23, 9.32),
        (7.18, 6.14, 6.82, 5.68), (11.64, 10.27, 7.41, 9.05), (14.00, 11.41, 7.27, 10.14),
    ),
    "Paper: Yelp": (
        (22.02, 22.07, 23.40, 22.29), (15.85, 15.35, 18.05, 16.49), (11.58, 12.31, 12.51, 12.75),
        (10.84, 11.27, 9.75, 10.85), (10.42, 8.47, 5.27, 7.98), (7.95, 5.75, 2.49, 4.29),
    ),
}  # fmt: skip


def combined(*tables: pd.DataFrame) -> pd.DataFrame:
    """Several experiments' weeks as one table, with a run that is in more than one counted once."""
    return pd.concat(tables, ignore_index=True).drop_duplicates(["stream", "strategy", "availability", "seed", "week"])


def best_availability(scores: pd.DataFrame, prior: pd.DataFrame) -> str:
    lines = []
    for stream, runs in scores[scores["settled"]].groupby("stream", sort=False):
        loss = runs.groupby("availability")["log_loss"].mean()
        best, highest = loss.idxmin(), loss.index.max()
        line = f"**{escape(stream)}**: over all strategies, the loss is lowest at α = {best:g}, with {loss[best]:.3f}."
        if best != highest:
            change = difference(runs, {"availability": highest}, {"availability": best})
            line += f" Raising α to {highest:g} changes it by {effect(change)}."
        frequencies = prior[prior["settled"] & (prior["stream"] == stream)].groupby("availability")["log_loss"].mean()
        if beaten := loss.index[loss > frequencies.reindex(loss.index)].tolist():
            is_low_end = beaten == loss.index[: len(beaten)].tolist() and len(beaten) > 1
            line += (
                f" Class frequencies do better at α {f'≤ {beaten[-1]:g}' if is_low_end else f'= {listing(beaten)}'}."
            )
        lines.append(line)
    return bullets(lines)


def against_random(scores: pd.DataFrame) -> pd.DataFrame:
    rows = []
    rivals = [name for name in scores["strategy"].unique() if name != "random"]
    present = sorted(scores["availability"].unique())
    for stream, runs in scores[scores["settled"]].groupby("stream", sort=False):
        for availability in [each for each in (0.1, 1.0) if each in present] or present[-1:]:
            sides = [{"strategy": name, "availability": availability} for name in ("random", *rivals)]
            try:
                effects = {
                    rival: effect(difference(runs, side, sides[0]))
                    for rival, side in zip(rivals, sides[1:], strict=True)
                }
            except NotInGrid:
                continue
            rows.append({"Stream": stream, "α": f"{availability:g}", **effects})
    if not rows or not rivals:
        raise CannotAnswer("This comparison needs the strategy random and at least one other.")
    return pd.DataFrame(rows)


def rankings(scores: pd.DataFrame) -> dict[str, Ranking]:
    """The rank test of each stream that has enough blocks and models."""
    ranked = {}
    for stream, runs in scores.groupby("stream", sort=False):
        if set(COMPARED_AVAILABILITIES) <= set(runs["availability"]):
            runs = runs[runs["availability"].isin(COMPARED_AVAILABILITIES)]
        losses = two_month_blocks(runs, ["strategy", "availability"])
        if min(losses.shape) > 1 and losses.nunique(axis=1).max() > 1:
            ranked[stream] = compare(losses.set_axis([f"{name} {value:g}" for name, value in losses], axis=1), LEVEL)
    return ranked


def beside_published(ranked: dict[str, Ranking]) -> pd.DataFrame:
    models = [
        f"{strategy} {availability:g}" for availability in COMPARED_AVAILABILITIES for strategy in PAPER_STRATEGIES
    ]
    ours = {
        name: ranking.mean_ranks[models]
        for name, ranking in ranked.items()
        if set(ranking.mean_ranks.index) == set(models)
    }
    if not ours:
        raise CannotAnswer("Mean ranks compare with the published ones only for the paper's 24 models.")
    published = {name: [rank for row in ranks for rank in row] for name, ranks in PUBLISHED_RANKS.items()}
    return pd.DataFrame(published | ours, models).rename_axis("Model").reset_index()


def agreement(ranked: dict[str, Ranking]) -> str:
    try:
        table = beside_published(ranked).set_index("Model")
    except CannotAnswer:
        return ""  # The table's place says why.
    correlations = table.corr("spearman").loc[list(PUBLISHED_RANKS)].drop(columns=list(PUBLISHED_RANKS))
    spans = [
        f"from {row.min():.2f} to {row.max():.2f}" if len(row) > 1 else f"{row.iloc[0]:.2f}"
        for _, row in correlations.iterrows()
    ]
    return f"Spearman's correlation with the paper's ranks is {spans[0]} for Amazon, and {spans[1]} for Yelp."


def beside_published_rounded(ranked: dict[str, Ranking]) -> pd.DataFrame:
    return beside_published(ranked).map(lambda cell: f"{cell:.1f}" if isinstance(cell, float) else cell)
