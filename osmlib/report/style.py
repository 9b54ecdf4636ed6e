"""One look for all figures. Okabe and Ito's colours, and viridis for availability, suit colour-blind readers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from textwrap import shorten
from typing import Any, Literal
from zlib import crc32

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

BLUE, ORANGE, GREEN, PINK, RED, SKY, GREY, BLACK = [
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#D55E00",
    "#56B4E9",
    "#777777",
    "#222222",
]
COLOURS = {
    **{"negative": RED, "neutral": ORANGE, "positive": BLUE},
    **{"random": BLUE, "fixed": ORANGE, "variable": GREEN, "variable_random": PINK, "least_confident": RED},
    **{"split": SKY, "probabilistic": BLACK},
    **{"default": BLACK, "baseline": BLUE, "oracle_random": ORANGE, "oracle_gini": GREEN, "oracle_dfs": PINK},
    **{"prior": GREY, "paper": BLACK, "logistic": SKY, "logistic_tuned": GREEN, "frugal": RED},
}
CYCLE = (BLACK, BLUE, ORANGE, GREEN, PINK, RED, SKY)
PRIOR: dict[str, Any] = {"color": GREY, "linestyle": "--", "label": "prior (class frequencies)"}
WIDTH = 8.4
STYLE = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e8e8e8",
    "lines.linewidth": 1.3,
    "lines.markersize": 3.5,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "legend.frameon": False,
    "figure.constrained_layout.h_pad": 0.07,
    "figure.constrained_layout.w_pad": 0.06,
    "figure.labelsize": 9.5,
    "savefig.dpi": 150,
    "text.parse_math": False,  # a $ in a category or a file's name is a $
}


@dataclass(frozen=True)
class Plot:
    """A figure, the table that it draws, and a description for readers who cannot see it."""

    figure: Figure
    table: pd.DataFrame
    alt: str


def colour(name: str) -> str:
    """A control or a paced strategy has the colour of what it derives from."""
    return COLOURS.get(name.removeprefix("paced_").removesuffix("_half"), CYCLE[crc32(name.encode()) % len(CYCLE)])


def line_style(name: str) -> dict[str, Any]:
    derived = name.startswith("paced_") or name.endswith("_half")
    return {"color": colour(name), "linestyle": ":" if derived else "-", "label": name}


def availability_colour(availability: float) -> Any:
    return mpl.colormaps["viridis_r"](
        np.interp(availability, [0, 0.01, 0.1, 0.4, 0.7, 1], [0.1, 0.16, 0.36, 0.58, 0.78, 1])
    )


def grid(rows: int, columns: int, height: float, **options: Any) -> tuple[Figure, Any]:
    figure = Figure((WIDTH, rows * height + 0.7), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


class Facets:
    """A panel for each value of a column. Iterating gives the value, its rows and its axes."""

    def __init__(
        self, table: pd.DataFrame, by: str = "stream", columns: int = 3, height: float = 2.1, **options: Any
    ) -> None:
        self._groups = list(table.groupby(by, sort=False))
        columns = 2 if len(self._groups) == 4 and columns == 3 else min(columns, len(self._groups))
        rows = -(-len(self._groups) // columns)
        self.figure, axes = grid(rows, columns, max(height, 3.0) if len(self._groups) == 1 else height, **options)
        self.axes = axes.ravel()[: len(self._groups)]
        for unused in axes.ravel()[len(self._groups) :]:
            unused.remove()

    def __iter__(self) -> Iterator[tuple[Any, pd.DataFrame, Axes]]:
        for (name, rows), axes in zip(self._groups, self.axes, strict=True):
            axes.set_title(short(name))
            yield name, rows, axes


def short(name: object, width: int = 40) -> str:
    return shorten(str(name), width, placeholder="…") if " " in str(name) else str(name)[:width]


def finish(figure: Figure, x: str, y: str, legend_columns: int = 5) -> Figure:
    """Label the axes once for all panels, and put one legend above them."""
    entries = {
        label: handle for axes in figure.axes for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if entries:
        figure.legend(entries.values(), entries, loc="outside upper center", ncols=min(len(entries), legend_columns))
    figure.supxlabel(x)
    figure.supylabel(y)
    return figure


def date_axis(axes: Axes, changes: Iterable[date] = ()) -> None:
    locator = AutoDateLocator(minticks=2, maxticks=5)
    formats = ["%Y", "%b\n%Y", "%d %b", "%H:%M", "%H:%M", "%S"]
    axes.xaxis.set(
        major_locator=locator, major_formatter=ConciseDateFormatter(locator, None, formats, formats, show_offset=False)
    )
    for change in changes:
        axes.axvline(change, color=BLACK, linewidth=0.9, linestyle=":", label="change point")  # type: ignore[arg-type]


def log_axis(axes: Axes, which: Literal["x", "y"] = "x") -> None:
    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis
    low, high = axis.get_view_interval()
    steps = (1,) if high > 50 * low else (1, 2, 5) if high > 8 * low else (1, 1.5, 2, 3, 4, 5, 7)
    axis.set(
        major_locator=LogLocator(subs=steps),
        major_formatter=FuncFormatter(lambda value, _: f"{value:,g}"),
        minor_formatter=NullFormatter(),
    )


def band(axes: Axes, x: Any, middle: Any, low: Any, high: Any, **style: Any) -> None:
    """A line with a shaded band. A line of very few points gets markers, or a single point would not show."""
    axes.plot(x, middle, marker="o" if len(middle) < 4 else "", **style)
    axes.fill_between(x, low, high, color=style["color"], alpha=0.16, linewidth=0)
