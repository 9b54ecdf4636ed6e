"""Effects with their intervals, calibration, and the monitors' record."""

import numpy as np
import pandas as pd

from osmlib.report.style import BLACK, BLUE, CYCLE, GREY, ORANGE, Facets, Plot, availability_colour, finish, grid
from osmlib.report.text import CannotAnswer
from osmlib.stats.comparisons import against_first_arm

FEWEST_IN_BIN = 50
MARKERS = "osD^v"


def against_first(scores: pd.DataFrame) -> Plot:
    table = against_first_arm(scores[scores["settled"]])
    if table.empty:
        raise CannotAnswer("These streams have no two arms to compare.")
    arms, availabilities = list(table["arm"].unique()), sorted(table["availability"].unique())
    height = 0.7 + len(arms) * (0.17 + 0.05 * len(availabilities))
    facets = Facets(table, height=height, sharey=True)
    for _, rows, axes in facets:
        axes.axvline(0, color=BLACK, linewidth=0.8)
        for availability, points in rows.groupby("availability"):
            place = availabilities.index(availability)
            y = points["arm"].map(arms.index) + 0.24 * (place - (len(availabilities) - 1) / 2)
            shade = availability_colour(availability)
            axes.hlines(y, points["low"], points["high"], color=shade)
            label = f"α = {availability:g}" if "availability" in scores else None
            axes.plot(points["effect"], y, MARKERS[place % len(MARKERS)], color=shade, label=label)
        axes.set(yticks=range(len(arms)), yticklabels=arms, ylim=(len(arms) - 0.5, -0.5))
        axes.locator_params(axis="x", nbins=4)
    x = f"Log loss minus that of “{table['against'].iloc[0]}”; left of zero is better"
    alt = f"Differences in log loss from {table['against'].iloc[0]}, with intervals, a row for each alternative."
    return Plot(finish(facets.figure, x, ""), table, alt)


def reliability(bins: pd.DataFrame) -> Plot:
    """At the highest availability, with the seeds pooled."""
    bins = bins[bins["availability"] == bins["availability"].max()]
    sums = bins.assign(**{name: bins[name] * bins["reviews"] for name in ("mean_confidence", "accuracy")})
    table = sums.groupby(["stream", "availability", "arm", "bin"], sort=False)[
        ["reviews", "mean_confidence", "accuracy"]
    ].sum()
    table[["mean_confidence", "accuracy"]] /= table[["reviews"]].to_numpy()
    table = table[table["reviews"] >= FEWEST_IN_BIN].reset_index().sort_values("bin", kind="stable")
    if table.empty:
        raise CannotAnswer("There are too few reviews for a reliability diagram.")
    arms = list(bins["arm"].unique())
    facets = Facets(table, height=2.7)
    for _, rows, axes in facets:
        axes.plot([1 / 3, 1], [1 / 3, 1], color=GREY, linestyle="--", label="perfectly calibrated")
        for arm, line in rows.groupby("arm", sort=False):
            axes.plot(
                line["mean_confidence"],
                line["accuracy"],
                marker="o",
                color=CYCLE[arms.index(arm) % len(CYCLE)],
                label=arm,
            )
    alt = "Accuracy against the probability given to the predicted class, a line for each form of the learner."
    return Plot(finish(facets.figure, "Probability of the predicted class", "Share that was right", 4), table, alt)


def monitors(record: pd.DataFrame) -> Plot:
    """`record` has a row for each stream, size and monitor."""
    streams = record["stream"].unique()
    measures = {"found": "Changes found", "delay": "Delay in weeks", "false_alarms": "False alarms"}
    figure, panels = grid(len(measures), len(streams), 1.4, sharey="row")
    for stream, column in zip(streams, panels.T, strict=True):
        rows = record[record["stream"] == stream]
        sizes = sorted(rows["size"].unique())
        for axes, measure in zip(column, measures, strict=True):
            for (monitor, points), shift, shade, marker in zip(
                rows.groupby("monitor"), (-0.15, 0.15), (ORANGE, BLUE), "so", strict=False
            ):
                axes.plot(
                    points["size"].map(sizes.index) + shift,
                    points[measure],
                    marker,
                    color=shade,
                    label=monitor,
                    markersize=5,
                    clip_on=False,
                )
            axes.set(
                xticks=range(len(sizes)),
                xticklabels=[f"{size / 1000:g}" for size in sizes],
                xlim=(-0.5, len(sizes) - 0.5),
            )
        column[0].set_title(stream)
    for axes, (measure, label) in zip(panels[:, 0], measures.items(), strict=True):
        axes.set(ylabel=label, ylim=(0, 1.1 * max(1, np.nan_to_num(record[measure].max()))))
    alt = "For each stream, size and drift monitor: the changes found, the delay in finding them, and the false alarms."
    return Plot(finish(figure, "Size of the feature space, in thousands", ""), record, alt)
