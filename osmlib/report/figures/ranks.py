"""Critical-distance diagrams."""

from collections.abc import Callable, Mapping

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from osmlib.report.style import BLACK, GREY, Plot, colour, grid, short
from osmlib.report.text import CannotAnswer
from osmlib.stats.ranks import Ranking

BAR_SPACING = 0.45  # in rows of labels


def draw_diagram(axes: Axes, ranking: Ranking, colour_of: Callable[[str], str] = lambda model: BLACK) -> None:
    """Models hang from a line of mean ranks, best on the right as in the papers. A bar joins those that do not differ.

    If the Friedman test finds no difference at all, a single bar joins every model.
    """
    ranks, count = ranking.mean_ranks.sort_values(kind="stable"), len(ranking.mean_ranks)
    groups = ranking.groups if ranking.p_value < ranking.alpha else [ranks.index.tolist()]
    for level, group in enumerate(groups, 1):
        axes.plot(
            ranks[[group[0], group[-1]]],
            [level * BAR_SPACING] * 2,
            color=BLACK,
            linewidth=2.2,
            zorder=3,
            gid="group",
            solid_capstyle="round",
        )
    top, half = len(groups) * BAR_SPACING + 0.8, -(-count // 2)
    for position, (model, rank) in enumerate(ranks.items()):
        is_better = position < half
        depth, edge = top + (position if is_better else count - 1 - position), 1 if is_better else count
        axes.plot([rank, rank, edge], [0, depth, depth], color=colour_of(model), linewidth=0.9, clip_on=False)
        side: dict = {"xytext": (3 if is_better else -3, 0), "ha": "left" if is_better else "right"}
        axes.annotate(model, (edge, depth), textcoords="offset points", va="center", fontsize=7, **side)
    axes.plot(
        [count, max(1, count - ranking.critical_difference)], [top + half] * 2, color=GREY, marker="|", clip_on=False
    )
    note = f"CD {ranking.critical_difference:.2f}, {ranking.blocks} blocks, " + (
        "p < 0.001" if ranking.p_value < 0.001 else f"p = {ranking.p_value:.3f}"
    )
    axes.annotate(note, (count, top + half), (0, -11), textcoords="offset points", fontsize=7, color=GREY)
    axes.set(xlim=(count, 1), ylim=(top + half + 0.3, 0), yticks=[])
    axes.xaxis.set(ticks_position="top", major_locator=MaxNLocator(6, integer=True))
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    axes.grid(False)


def diagrams(rankings: Mapping[str, Ranking]) -> Plot:
    if not rankings:
        raise CannotAnswer("There is no diagram to draw: a rank test needs two blocks, and two models that differ.")
    models, columns = max(len(ranking.mean_ranks) for ranking in rankings.values()), min(2, len(rankings))
    figure, panels = grid(-(-len(rankings) // columns), columns, 1.05 + 0.1 * models)
    for axes in panels.ravel()[len(rankings) :]:
        axes.remove()
    for (title, ranking), axes in zip(rankings.items(), panels.ravel(), strict=False):
        draw_diagram(axes, ranking, lambda model: colour(model.split()[0]))
        axes.set_title(short(title, 50))
    figure.supxlabel("Mean rank; further right is better")
    ranks = {title: ranking.mean_ranks for title, ranking in rankings.items()}
    table = pd.concat(ranks, names=["panel", "model"]).rename("mean_rank").reset_index()
    return Plot(
        figure, table, "Models ordered by mean rank, with bars joining those whose ranks do not differ significantly."
    )
