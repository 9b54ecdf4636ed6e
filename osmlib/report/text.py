"""Markdown and CSV in which users' text stays text."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from osmlib.stats.intervals import Estimate


class Markdown(str):
    """Text that is Markdown already, with the `plain` wording that an exported table gets."""

    plain: str

    def __new__(cls, markdown: str, plain: str) -> "Markdown":
        text = super().__new__(cls, markdown)
        text.plain = plain
        return text

    def __getnewargs__(self) -> Any:
        return str(self), self.plain


class CannotAnswer(Exception):
    """The data cannot give this figure or finding. The message takes its place on the page."""


def escape(text: object) -> str:
    r"""Text as it was typed, whatever Markdown, HTML or mathematics it looks like.

    >>> print(escape("<b>$5*2$</b>"))
    \<b\>\$5\*2\$\<\/b\>
    """
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).split()))


def listing(items: Iterable[object]) -> str:
    """Names in running text.

    >>> listing(["a", "b", "c"]), listing([0.1])
    ('a, b and c', '0.1')
    """
    *most, last = [f"{item:g}" if isinstance(item, float) else escape(item) for item in items]
    return f"{', '.join(most)} and {last}" if most else last


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def signed(value: float) -> str:
    return f"{value:+.3f}".replace("-", "−")


def with_interval(value: float, low: float, high: float) -> str:
    return (
        f"{signed(value)} ({signed(low)} to {signed(high)})"
        if np.isfinite(high)
        else f"{signed(value)} (too few weeks for an interval)"
    )


def effect(estimate: Estimate) -> str:
    return with_interval(estimate.value, *estimate.interval())


def _cell(value: Any) -> str:
    if isinstance(value, Markdown):
        return value
    if pd.isna(value):
        return "–"
    if isinstance(value, float):
        return f"{value:.3f}".replace("-", "−")
    # An interval stays on one line.
    return f"{value:,}" if isinstance(value, int) else re.sub(r"(?<=\d) to (?=\\\+|−)", "\u00a0to\u00a0", escape(value))


def pipe_table(table: pd.DataFrame) -> str:
    rule = ["--:" if dtype.kind in "iuf" else ":--" for dtype in table.dtypes]
    rows = [map(escape, table.columns), rule, *(map(_cell, row) for row in table.itertuples(index=False))]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _inert(value: Any) -> Any:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    if not isinstance(value, str):
        return value
    text = value.plain if isinstance(value, Markdown) else value
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def write_csv(table: pd.DataFrame, path: Path) -> None:
    texts = table.select_dtypes(exclude=["number", "datetime", "bool"])
    safe = table.copy()
    safe[texts.columns] = texts.map(_inert)
    safe.rename(columns=_inert).to_csv(path, index=False, float_format="%.6g")
