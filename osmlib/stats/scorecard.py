"""Judges claims on a stream's scores."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from osmlib.stats.claims import Claim, Contrast, Evidence
from osmlib.stats.pairing import NotInGrid, select
from osmlib.stats.verdicts import FAILS, HOLDS, MARGIN, NOT_APPLICABLE, STARVED_BELOW, UNDECIDED, all_of, judge

COLUMNS = ["claim", "text", "verdict", "contrast", "form", "effect", "low", "high", "window_labels", "note"]


def judge_claims(claims: Sequence[Claim], evidence: Evidence) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each claim, showing the contrast that comes off worst, and a row for each contrast."""
    summaries, details = [], []
    for claim in claims:
        contrasts, rows = list(claim.contrasts(evidence)), []
        for contrast in contrasts:
            with suppress(NotInGrid):
                rows.append({"claim": claim.number, "text": claim.text} | _judged(contrast, len(contrasts), evidence))
        summary = {"claim": claim.number, "text": claim.text, "verdict": NOT_APPLICABLE, "note": ""}
        if rows:
            summary = max(rows, key=_trouble) | {"verdict": all_of(row["verdict"] for row in rows)}
        if len(rows) < len(contrasts):
            verdict = UNDECIDED if summary["verdict"] == HOLDS else summary["verdict"]
            notes = filter(None, ["needs runs or weeks that these results lack", summary["note"]])
            summary |= {"verdict": verdict, "note": "; ".join(notes)}
        summaries.append(summary)
        details += rows
    return pd.DataFrame(summaries, columns=COLUMNS), pd.DataFrame(details, columns=COLUMNS)


def _judged(contrast: Contrast, among: int, evidence: Evidence) -> dict:
    estimate, runs = contrast.measure(), select(evidence.scores, contrast.runs)
    verdict, low, high = judge(contrast.form, estimate, among)
    labels = (
        runs.groupby("availability")["window_labels"].median().min()
        if "availability" in runs
        else runs["window_labels"].median()
    )
    note = ""
    if "replaced" in runs and not runs["replaced"].any():
        verdict, note = UNDECIDED, "nothing was swapped"
    elif np.isinf(high):
        note = "too few weeks for an interval"
    elif labels < STARVED_BELOW:
        note = "starved of labels"
    measured = {"effect": estimate.value, "low": low, "high": high, "window_labels": labels, "note": note}
    return {"verdict": verdict, "contrast": contrast.name, "form": contrast.form} | measured


def _trouble(row: dict) -> tuple[int, float]:
    """Orders contrasts by verdict, then by how far the interval reaches into what the claim rules out."""
    reach = {"better": row["high"], "no worse": row["high"] - MARGIN}.get(row["form"], max(row["high"], -row["low"]))
    return {HOLDS: 0, UNDECIDED: 1, FAILS: 2}[row["verdict"]], reach
