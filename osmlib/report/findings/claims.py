"""The scorecard and the evidence behind it."""

from collections.abc import Sequence

import pandas as pd

from osmlib.report.findings.availability import combined
from osmlib.report.request import Request
from osmlib.report.text import CannotAnswer, Markdown, escape, listing, with_interval
from osmlib.stats.claims import ACQUISITION_CLAIMS, AVAILABILITY_CLAIMS, Claim
from osmlib.stats.scorecard import COLUMNS, judge_claims
from osmlib.stats.verdicts import FAILS, HOLDS, NOT_APPLICABLE, UNDECIDED

SYMBOLS = {HOLDS: "✓", FAILS: "✗", UNDECIDED: "?", NOT_APPLICABLE: "–"}
MARKS = {HOLDS: "✓ holds", FAILS: "✗ fails", UNDECIDED: "undecided", NOT_APPLICABLE: "n/a"}


def judged(request: Request, claims: Sequence[Claim], scores: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The verdict on each claim and stream, and on each contrast."""
    results = {name: judge_claims(claims, evidence) for name, evidence in request.evidence(scores).items()}
    summary, details = (
        pd.concat({name: tables[part] for name, tables in results.items()}, names=["stream"])
        .reset_index("stream")
        .reset_index(drop=True)
        if results
        else pd.DataFrame(columns=["stream", *COLUMNS])
        for part in (0, 1)
    )
    return summary, details


def of_both_papers(request: Request) -> tuple[pd.DataFrame, pd.DataFrame]:
    first = judged(request, AVAILABILITY_CLAIMS, combined(request.results("grid"), request.results("compared")))
    second = judged(request, ACQUISITION_CLAIMS, request.results("variants"))
    summary, details = (pd.concat(pair, ignore_index=True) for pair in zip(first, second, strict=True))
    return summary, details


def scorecard(verdicts: pd.DataFrame, claims: Sequence[Claim]) -> pd.DataFrame:
    """Claims by streams. Each claim links to its evidence."""
    verdicts = verdicts[verdicts["claim"].isin([claim.number for claim in claims])]
    if verdicts.empty:
        raise CannotAnswer("This study was not run on any of this book's streams.")
    words = verdicts.pivot_table("verdict", "claim", "stream", "first", sort=False)
    table = pd.DataFrame(
        [[Markdown(SYMBOLS[verdict], verdict) for verdict in row] for row in words.to_numpy()],
        words.index,
        words.columns,
        dtype=object,
    )
    texts = {claim.number: f"{claim.number}. {claim.text}" for claim in claims}
    links = [
        Markdown(f"[{escape(texts[number])}](#claim-{number.rstrip('abh')})", texts[number]) for number in table.index
    ]
    table.insert(0, "Claim", pd.Series(links, table.index, dtype=object), allow_duplicates=True)
    return table.reset_index(drop=True)


def evidence(verdicts: pd.DataFrame, *numbers: str) -> pd.DataFrame:
    """The verdicts on some claims, or on all, with the effect and its interval."""
    rows = verdicts[verdicts["claim"].isin(numbers)] if numbers else verdicts
    rows = rows[(rows["verdict"] != NOT_APPLICABLE) | (rows["note"] != "")]
    if rows.empty:
        raise CannotAnswer("This book lacks the kind of stream, or the sizes, that the claim is about.")
    table = pd.DataFrame(
        {
            "Claim": rows["claim"],
            "Stream": rows["stream"],
            "Verdict": rows["verdict"].map(MARKS),
            "Contrast": rows["contrast"],
            "Effect (interval)": [
                with_interval(*row) if pd.notna(row[0]) else None
                for row in rows[["effect", "low", "high"]].to_numpy(float)
            ],
            "Labels": rows["window_labels"].astype(float).round().astype("Int64"),
            "Note": rows["note"],
        }
    ).sort_values("Claim", key=lambda claims: claims.map(list(rows["claim"].unique()).index), kind="stable")
    return table.drop(columns=["Claim"] * (len(numbers) == 1) + ["Note"] * (not rows["note"].any()))


def in_words(verdicts: pd.DataFrame, number: str) -> str:
    """Where a claim holds, fails and stays open."""
    rows = verdicts[verdicts["claim"] == number]
    verbs = {HOLDS: "**holds**", FAILS: "**fails**", UNDECIDED: "is **undecided**"}
    if len(rows) > 2 and rows["verdict"].nunique() == 1 and (verdict := rows["verdict"].iloc[0]) in verbs:
        return f"{verbs[verdict]} on all {len(rows)} streams"
    parts = [
        f"{verb} on {listing(streams)}"
        for verdict, verb in verbs.items()
        if len(streams := rows.loc[rows["verdict"] == verdict, "stream"])
    ]
    return ", and ".join(parts) or "cannot be tested on these streams"


def tally(verdicts: pd.DataFrame) -> str:
    counts = verdicts["verdict"].value_counts()
    holds, fails, undecided = (int(counts.get(verdict, 0)) for verdict in (HOLDS, FAILS, UNDECIDED))
    return (
        f"Counting each claim once for each stream, {holds} hold ({SYMBOLS[HOLDS]}), {fails} fail ({SYMBOLS[FAILS]}) "
        f"and {undecided} are undecided ({SYMBOLS[UNDECIDED]}). A dash means that a claim does not apply."
    )
