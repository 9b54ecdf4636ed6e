"""The rules that turn an interval into a verdict. An estimate is always the loss of A minus that of B."""

from collections.abc import Iterable
from typing import Literal

from osmlib.stats.intervals import Estimate

MARGIN = 0.02
STARVED_BELOW = 30  # labels in a typical window
HOLDS, FAILS, UNDECIDED, NOT_APPLICABLE = "holds", "fails", "undecided", "not applicable"
Form = Literal["better", "different", "comparable", "no worse"]


def judge(form: Form, estimate: Estimate, contrasts: int = 1) -> tuple[str, float, float]:
    """The verdict on "A is <form> than B" and the interval behind it, Bonferroni-corrected for `contrasts`."""
    low, high = estimate.interval(1 - (0.05 if form in ("better", "different") else 0.10) / contrasts)
    within = low > -MARGIN and high < MARGIN
    holds, fails = {
        "better": (high < 0, low > 0),
        "different": (high < 0 or low > 0, within),
        "comparable": (within, low > MARGIN or high < -MARGIN),
        "no worse": (high < MARGIN, low > MARGIN),
    }[form]
    return HOLDS if holds else FAILS if fails else UNDECIDED, low, high


def all_of(verdicts: Iterable[str]) -> str:
    """A claim fails with any of its contrasts, and holds only with all."""
    seen = set(verdicts)
    return FAILS if FAILS in seen else HOLDS if seen == {HOLDS} else UNDECIDED if seen else NOT_APPLICABLE
