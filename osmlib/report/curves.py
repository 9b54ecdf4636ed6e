"""The page on which a reader chooses among the results, with no server."""

import json

import pandas as pd

from osmlib.report.figures.losses import by_block
from osmlib.report.request import Request
from osmlib.report.style import CYCLE

CHOICES = ["learner", "strategy", "availability"]


def curves(request: Request) -> pd.DataFrame:
    """Two-month means of every run that differs from the paper's only in learner, strategy and availability."""
    tables = [
        request.results(name) for name in ("grid", "compared", "prior", "strategies", "learners_few", "learners_rest")
    ]
    scores = pd.concat([table for table in tables if len(table)], ignore_index=True)
    scores = scores[~scores["arm"].str.contains(" by ")].drop_duplicates(["stream", *CHOICES, "seed", "week"])
    return by_block(scores, CHOICES)


def chooser(table: pd.DataFrame) -> str:
    """The curves as data inside the page. `curves.js` draws them."""
    streams = [
        {
            "name": stream,
            "weeks": rows["week"].drop_duplicates().dt.strftime("%F").tolist(),
            "curves": [
                {
                    **dict(zip(CHOICES, (learner, strategy, f"{availability:g}"), strict=True)),
                    "loss": curve["log_loss"].round(3).tolist(),
                }
                for (learner, strategy, availability), curve in rows.groupby(CHOICES, sort=False)
            ],
        }
        for stream, rows in table.groupby("stream", sort=False)
    ]
    data = json.dumps({"streams": streams, "colours": CYCLE}, separators=(",", ":")).replace("<", r"\u003c")
    return f'<script type="application/json" id="curves-data">{data}</script>\n\n<div id="curves"></div>'
