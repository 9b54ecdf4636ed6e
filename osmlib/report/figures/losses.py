"""Log loss over time and against availability, and the queries behind it."""

from collections.abc import Mapping, Sequence

import pandas as pd

from osmlib.report.findings.acquisition import published_variants
from osmlib.report.request import Subject
from osmlib.report.style import (
    BLACK,
    PRIOR,
    Facets,
    Plot,
    availability_colour,
    band,
    colour,
    date_axis,
    finish,
    grid,
    line_style,
    log_axis,
    short,
)
from osmlib.report.text import CannotAnswer
from osmlib.runs.study import PAPER_VARIANTS
from osmlib.stats.blocks import block_of
from osmlib.stats.claims import PLOTTED


def _plotted(scores: pd.DataFrame) -> pd.DataFrame:
    """The runs at the paper's four plotted availabilities, or else at four of those that there are."""
    present = sorted(scores["availability"].unique())
    chosen = PLOTTED if set(PLOTTED) <= set(present) else present[:: -(-len(present) // len(PLOTTED))]
    return scores[scores["availability"].isin(chosen)]


def by_block(scores: pd.DataFrame, runs: Sequence[str]) -> pd.DataFrame:
    """The mean and standard deviation of the weekly losses in each two months, placed at their mean week."""
    weekly = scores.groupby(["stream", *runs, "week"], sort=False)["log_loss"].mean().reset_index()
    blocks = weekly.groupby(["stream", *runs, block_of(weekly["week"])], sort=False)
    table = blocks.agg(week=("week", "mean"), log_loss=("log_loss", "mean"), deviation=("log_loss", "std"))
    return table.reset_index().fillna({"deviation": 0}).assign(week=lambda rows: rows["week"].dt.floor("D"))


def queries(scores: pd.DataFrame) -> Plot:
    first = _plotted(scores[scores["strategy"] == scores["strategy"].iloc[0]])
    table = (
        first.groupby(["stream", "strategy", "availability", "week"], sort=False)[["asked", "answered"]]
        .mean()
        .reset_index()
    )
    facets = Facets(table)
    for _, rows, axes in facets:
        for availability, weeks in rows.groupby("availability"):
            axes.plot(
                weeks["week"],
                weeks["answered"],
                color=availability_colour(availability),
                label=f"answered, α = {availability:g}",
            )
        axes.fill_between(weeks["week"], weeks["asked"], color="#dddddd", linewidth=0, zorder=0, label="asked")
        axes.set_ylim(bottom=0)
        date_axis(axes)
    alt = "Queries asked each week, and below them the queries answered at each availability, for each stream."
    return Plot(finish(facets.figure, "Week", "Queries a week"), table, alt)


def over_time(scores: pd.DataFrame, prior: pd.DataFrame, subjects: Mapping[str, Subject]) -> Plot:
    table = by_block(_plotted(scores), ["strategy", "availability"])
    reference = by_block(prior[prior["availability"] == prior["availability"].max()], [])
    streams, strategies = table["stream"].unique(), table["strategy"].unique()
    figure, panels = grid(len(streams), len(strategies), 1.5 if len(streams) > 1 else 2.8, sharey="row", sharex="row")
    for stream, row in zip(streams, panels, strict=True):
        for strategy, axes in zip(strategies, row, strict=True):
            for availability, blocks in table[(table["stream"] == stream) & (table["strategy"] == strategy)].groupby(
                "availability"
            ):
                loss, deviation = blocks["log_loss"], blocks["deviation"]
                style = {"color": availability_colour(availability), "label": f"α = {availability:g}"}
                band(axes, blocks["week"], loss, loss - deviation, loss + deviation, **style)
            axes.plot("week", "log_loss", data=reference[reference["stream"] == stream], **PRIOR)
            date_axis(axes, subjects[stream].outline.change_points)
        row[0].set_ylabel(short(stream, 20), fontweight="bold")
    for strategy, axes in zip(strategies, panels[0], strict=True):
        axes.set_title(strategy)
    alt = "Log loss over time, with a row for each stream, a column for each strategy and a line for each availability."
    return Plot(
        finish(figure, "Two-month block", "Log loss", 6), pd.concat([table, reference.assign(strategy="prior")]), alt
    )


def against_availability(scores: pd.DataFrame, prior: pd.DataFrame) -> Plot:
    runs = pd.concat([scores, prior.assign(strategy="prior")]).query("settled")
    by_seed = runs.groupby(["stream", "strategy", "availability", "seed"], sort=False)["log_loss"].mean()
    table = by_seed.groupby(level=[0, 1, 2], sort=False).agg(log_loss="mean", lowest="min", highest="max").reset_index()
    facets = Facets(table)
    for _, rows, axes in facets:
        for strategy, line in rows.groupby("strategy", sort=False):
            line = line.sort_values("availability")
            style = PRIOR if strategy == "prior" else line_style(strategy)
            band(axes, line["availability"], line["log_loss"], line["lowest"], line["highest"], **style)
        if rows["availability"].min() > 0:
            log_axis(axes)
    alt = "Mean log loss against the oracle's availability, a line for each strategy and a panel for each stream."
    return Plot(finish(facets.figure, "Availability α", "Mean log loss"), table, alt)


def with_alarms(scores: pd.DataFrame, prior: pd.DataFrame, subjects: Mapping[str, Subject]) -> Plot:
    """One seed at the smallest and the largest size, so that each alarm belongs to the line that it changes."""
    shown = published_variants(scores[scores["seed"] == scores["seed"].iloc[0]])
    sizes = shown.groupby("stream")["size"]
    shown = shown[(shown["size"] == sizes.transform("min")) | (shown["size"] == sizes.transform("max"))]
    table = shown[["stream", "size", "variant", "seed", "week", "log_loss", "alarm"]]
    order = {name: position for position, name in enumerate(table["stream"].unique())}
    table = table.sort_values("size", kind="stable").sort_values(
        "stream", key=lambda names: names.map(order), kind="stable"
    )
    facets = Facets(
        table.assign(panel=table["stream"].map(short) + ", size " + table["size"].map("{:,}".format)), "panel", 2, 1.9
    )
    for _, rows, axes in facets:
        stream, variants = rows["stream"].iloc[0], rows.groupby("variant", sort=False)
        axes.plot("week", "log_loss", data=prior[prior["stream"] == stream], linewidth=0.9, **PRIOR)
        for level, (variant, weeks) in enumerate(variants):
            axes.plot(weeks["week"], weeks["log_loss"], linewidth=1, **line_style(variant))
            alarms = weeks.loc[weeks["alarm"], "week"]
            heights = [0.97 - 0.035 * level] * len(alarms)
            axes.plot(alarms, heights, "v", color=colour(variant), transform=axes.get_xaxis_transform())
        low, high = axes.get_ylim()
        axes.set_ylim(low, high + 0.04 * len(PAPER_VARIANTS) * (high - low))
        date_axis(axes, subjects[stream].outline.change_points)
    if table["alarm"].any():
        facets.axes[0].plot([], [], "v", color=BLACK, label="alarm")
    alt = "Weekly log loss of each variant, with triangles at its alarms and dotted lines at the change points."
    return Plot(finish(facets.figure, "Week", "Log loss", 4), table, alt)


def against_labels(scores: pd.DataFrame) -> Plot:
    """Each learner's loss against all the labels it had by the end, the first week's included."""
    runs = scores.groupby(["stream", "learner", "strategy", "availability", "arm", "seed"], sort=False)
    table = runs.agg(labels=("labels_so_far", "max"), log_loss=("log_loss", "mean"))
    table = table.groupby(level=[0, 1, 2, 3, 4], sort=False).mean().reset_index()
    table = table[table["learner"] != "logistic_tuned"]
    if table.empty:
        raise CannotAnswer("The learners were not compared on these streams.")
    facets = Facets(table, height=2.6)
    for _, rows, axes in facets:
        is_ceiling = rows["arm"].str.endswith("every label")
        for (learner, strategy), line in rows[~is_ceiling].groupby(["learner", "strategy"], sort=False):
            dashes = "-" if strategy == "least_confident" else ":"
            style = (
                PRIOR
                if learner == "prior"
                else {"color": colour(learner), "linestyle": dashes, "marker": "o", "label": f"{learner}, {strategy}"}
            )
            axes.plot("labels", "log_loss", data=line.sort_values("labels"), **style)
        if is_ceiling.any():
            axes.plot(
                "labels",
                "log_loss",
                "*",
                data=rows[is_ceiling],
                color=colour("frugal"),
                markersize=9,
                label="frugal, every label",
            )
        log_axis(axes)
        log_axis(axes, "y")
    alt = (
        "Mean log loss against the number of labels, a line for each learner and strategy and a panel for each stream."
    )
    return Plot(
        finish(facets.figure, "Labels in all, the first week's included", "Mean log loss (log scale)", 4), table, alt
    )
