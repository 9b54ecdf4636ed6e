"""A quick look at a file of reviews, before any study."""

from typing import Any

from osmlib.settings.runs import AvailabilitySettings
from osmlib.stats.verdicts import STARVED_BELOW
from osmlib.stream.preparing import survey

QUICK_ROWS = 250_000


def check_reviews(source: Any, whole: bool, options: dict[str, Any]) -> str:
    outline = survey(source, None if whole else QUICK_ROWS, **options)
    counts, paper = outline.weekly_counts(), AvailabilitySettings()
    weekly = counts.sum(axis=1)
    shares = ", ".join(f"{count / outline.reviews:.0%} {label}" for label, count in counts.sum().items())
    labels = weekly.median() * paper.budget * float(paper.window)
    if len(weekly) <= 3:
        verdict = "Too short to study: a book needs at least four weeks."
    elif labels < STARVED_BELOW:
        verdict = f"Too thin for a budget of {paper.budget}: under {STARVED_BELOW} labels starve the paper's learner."
    else:
        verdict = f"Dense enough for a budget of {paper.budget}, down to availability {STARVED_BELOW / labels:.2g}."
    lines = [
        outline.account.summary(),
        f"Period: the weeks of {outline.first_monday} to {outline.mondays[-1]}.",
        f"Weeks: {len(weekly)}, of which {(weekly == 0).sum()} are empty.",
        f"Reviews a week: median {weekly.median():,.0f}, from {weekly.min():,} to {weekly.max():,}.",
        f"Classes: {shares}.",
        f"Labels in a typical window, if every query is answered: {labels:,.0f}.",
        verdict,
    ]
    if not whole and outline.account.read >= QUICK_ROWS:
        lines.insert(0, f"These figures are for the first {outline.account.read:,} rows only. --all reads every row.")
    return "\n".join(lines)
