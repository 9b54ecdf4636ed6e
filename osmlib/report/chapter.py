"""A notebook's handle on its results and its page."""

import io
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd
from IPython.display import Image, Markdown, display

from osmlib.report.parameters import given_in
from osmlib.report.request import Request
from osmlib.report.style import STYLE, Plot
from osmlib.report.text import CannotAnswer, listing, pipe_table, write_csv

STAGE_VARIABLE = "OSMLIB_STAGE"
EXHIBITS = "exhibits"


class Chapter(Request):
    """Made from a notebook's `globals()`. With `beyond`, the notebook is about the chapters past the papers.

    `say`, `table` and `figure` each take a function and its arguments. Where the data cannot give the result, the
    page says why in its place; `if_empty` is what it says when the first argument is an empty table.
    """

    def __init__(self, namespace: Mapping[str, Any], beyond: bool = False) -> None:
        parameters = given_in(namespace)
        if beyond and ("data" in parameters or "streams" in parameters):
            parameters.setdefault("beyond", True)
        super().__init__(parameters)
        # In a book, exhibits are files that Sphinx numbers. Elsewhere they are shown in place.
        self._stage = Path(os.environ[STAGE_VARIABLE]) if STAGE_VARIABLE in os.environ else None
        self._said_left_out = 0

    def say(self, finding: Callable[..., str], *arguments: Any, **options: Any) -> None:
        if text := self._attempt(finding, arguments, options):
            display(Markdown(text))

    def table(
        self,
        name: str,
        make: Callable[..., pd.DataFrame],
        *arguments: Any,
        caption: str,
        folded: bool = False,
        **options: Any,
    ) -> None:
        if (table := self._attempt(make, arguments, options)) is None:
            return
        if not self._stage:
            display(Markdown(f"{caption}\n\n{pipe_table(table)}"))
            return
        text = f"~~~{{table}} {caption} {self._download(name, table)}\n:name: {name}\n\n{pipe_table(table)}\n~~~"
        display(Markdown(f"~~~~{{dropdown}} Show the table\n{text}\n~~~~" if folded else text))

    def figure(self, name: str, draw: Callable[..., Plot], *arguments: Any, caption: str, **options: Any) -> None:
        with mpl.rc_context(STYLE):  # type: ignore[arg-type]
            if (plot := self._attempt(draw, arguments, options)) is None:
                return
            picture = io.BytesIO()
            plot.figure.savefig(picture, format="png", metadata={"Software": None})
        if not self._stage:
            display(Image(picture.getvalue(), width=900, alt=plot.alt), Markdown(caption))
            return
        link = self._download(name, plot.table)
        (self._stage / EXHIBITS / f"{name}.png").write_bytes(picture.getvalue())
        options_text = f":name: {name}\n:alt: {plot.alt}\n:width: 100%"
        display(Markdown(f"```{{figure}} /{EXHIBITS}/{name}.png\n{options_text}\n\n{caption} {link}\n```"))

    def _download(self, name: str, table: pd.DataFrame) -> str:
        assert self._stage
        (self._stage / EXHIBITS).mkdir(exist_ok=True)
        write_csv(table, self._stage / EXHIBITS / f"{name}.csv")
        return f"{{download}}`CSV </{EXHIBITS}/{name}.csv>`"

    def _attempt(self, compute: Callable[..., Any], arguments: tuple, options: dict[str, Any]) -> Any:
        if_empty = options.pop("if_empty", "None of this book's streams has the runs that this would show.")
        if unsaid := self.left_out[self._said_left_out :]:
            self._said_left_out = len(self.left_out)
            reason = "these runs were not recorded, and the reviews are not at hand"
            display(Markdown(f"> {listing(unsaid)} had to be left out: {reason}."))
        try:
            if arguments and isinstance(arguments[0], pd.DataFrame) and arguments[0].empty:
                raise CannotAnswer(if_empty)
            return compute(*arguments, **options)
        except CannotAnswer as reason:
            display(Markdown(f"> {reason}"))
            return None
