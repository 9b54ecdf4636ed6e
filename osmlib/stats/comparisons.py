"""The arms of an experiment, each against the first."""

import pandas as pd

from osmlib.stats.pairing import difference
from osmlib.stats.verdicts import FAILS, HOLDS, judge

OUTCOMES = {HOLDS: "better", FAILS: "worse"}


def against_first_arm(scores: pd.DataFrame, score: str = "log_loss") -> pd.DataFrame:
    """Paired differences with 95% intervals, for each stream and availability, not corrected for their number."""
    scores = scores if "availability" in scores else scores.assign(availability=1.0)
    first, *others = scores["arm"].unique()
    rows = []
    for (stream, availability), part in scores.groupby(["stream", "availability"], sort=False):
        present = set(part["arm"])
        for arm in (arm for arm in others if {arm, first} <= present):
            estimate = difference(part, {"arm": arm}, {"arm": first}, score)
            verdict, low, high = judge("better", estimate)
            outcome = OUTCOMES.get(verdict, "undecided") if estimate.value else "identical"
            rows.append((stream, availability, arm, first, estimate.value, low, high, outcome))
    return pd.DataFrame(rows, columns=["stream", "availability", "arm", "against", "effect", "low", "high", "outcome"])
