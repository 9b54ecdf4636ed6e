"""The papers' twelve claims, each as fixed contrasts between runs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations, pairwise

import pandas as pd

from osmlib.runs.study import PAPER_STRATEGIES, PAPER_VARIANTS
from osmlib.stats.intervals import Estimate
from osmlib.stats.pairing import Selection, difference, mean_of, select, weeks_between
from osmlib.stats.verdicts import Form

ALL_STRATEGIES = {"strategy": PAPER_STRATEGIES}
PLOTTED = (0.1, 0.4, 0.7, 1.0)


@dataclass(frozen=True)
class Evidence:
    """One stream's scores, whether drift is imposed on it, and the scores of its steady control if it has one."""

    scores: pd.DataFrame
    drifts: bool
    control: pd.DataFrame | None = None


@dataclass(frozen=True)
class Contrast:
    """`runs` are those of the runs involved that have the fewest labels."""

    name: str
    form: Form
    measure: Callable[[], Estimate]
    runs: Selection


@dataclass(frozen=True)
class Claim:
    """A claim that gives no contrast for a stream does not apply to it."""

    number: str
    text: str
    contrasts: Callable[[Evidence], Iterator[Contrast]]


def _pair(
    scores: pd.DataFrame, form: Form, column: str, a: object, b: object, where: Selection, score: str = "log_loss"
) -> Contrast:
    first, second = {**where, column: a}, {**where, column: b}
    fixed = [f"{name} {value}" for name, value in where.items() if not isinstance(value, tuple)]
    name = ", ".join([f"{a} − {b}" if isinstance(a, str) else f"{column} {a} − {b}", *fixed])
    return Contrast(name, form, partial(difference, scores, first, second, score), {**where, column: (a, b)})


def _random_is_competitive(evidence: Evidence) -> Iterator[Contrast]:
    for availability in (0.1, 0.3, 0.7):
        for rival in PAPER_STRATEGIES[1:]:
            yield _pair(evidence.scores, "no worse", "strategy", "random", rival, {"availability": availability})


def _strategies_alike(evidence: Evidence, availabilities: tuple[float, ...]) -> Iterator[Contrast]:
    for a, b in combinations(PAPER_STRATEGIES, 2):
        yield _pair(evidence.scores, "comparable", "strategy", a, b, {"availability": availabilities})


def _alike_under_drift(evidence: Evidence) -> Iterator[Contrast]:
    if evidence.control is not None:
        yield from _strategies_alike(evidence, (0.7, 1.0))


def _availability_matters(evidence: Evidence) -> Iterator[Contrast]:
    yield _pair(evidence.scores, "different", "availability", 1.0, 0.01, ALL_STRATEGIES)


def _less_is_better_early(evidence: Evidence) -> Iterator[Contrast]:
    early = weeks_between(evidence.scores, 0, 1 / 5)
    for lower, higher in pairwise(PLOTTED):
        yield _pair(early, "better", "availability", lower, higher, ALL_STRATEGIES)


def _late_minus_early(scores: pd.DataFrame, measure: Callable[[pd.DataFrame], Estimate]) -> Estimate:
    return measure(weeks_between(scores, 2 / 3, 1)) - measure(weeks_between(scores, 0, 1 / 3))


def _loss_falls(evidence: Evidence) -> Iterator[Contrast]:
    runs = {**ALL_STRATEGIES, "availability": PLOTTED}
    if not evidence.drifts:
        change = partial(_late_minus_early, evidence.scores, lambda part: mean_of(select(part, runs)))
        yield Contrast("last third − first third", "better", change, runs)


def _gap_shrinks_only_without_drift(evidence: Evidence) -> Iterator[Contrast]:
    low, full = ({**ALL_STRATEGIES, "availability": availability} for availability in (0.1, 1.0))
    change = partial(_late_minus_early, measure=lambda part: abs(difference(part, low, full)))
    if evidence.control is not None:
        yield Contrast("change of the gap in the control", "better", partial(change, evidence.control), low)
        yield Contrast("change of the gap under drift", "comparable", partial(change, evidence.scores), low)


AVAILABILITY_CLAIMS = (
    Claim("1", "Random querying is competitive when the oracle is irregular", _random_is_competitive),
    Claim(
        "2", "At very low availability no strategy is better", partial(_strategies_alike, availabilities=(0.01, 0.05))
    ),
    Claim("3", "Under drift the strategies do not differ, even at high availability", _alike_under_drift),
    Claim("4", "Availability makes a difference", _availability_matters),
    Claim("5", "Early in a stream, lower availability does better", _less_is_better_early),
    Claim("6a", "Without drift the loss falls over time", _loss_falls),
    Claim(
        "6b",
        "The gap between availabilities shrinks without drift, and stays under it",
        _gap_shrinks_only_without_drift,
    ),
)


def _sizes(scores: pd.DataFrame) -> tuple[int, ...]:
    return tuple(sorted(scores["size"].unique().tolist()))


def _swapping_sizes(scores: pd.DataFrame) -> tuple[int, ...]:
    """Sizes at which nothing was ever swapped would only dilute a pooled contrast with zeros."""
    return _sizes(scores[scores["replaced"] > 0]) or _sizes(scores)


def _beat_default(evidence: Evidence, variants: tuple[str, ...], above: int = 0) -> Iterator[Contrast]:
    for size in _sizes(evidence.scores):
        for variant in variants if size > above else ():
            yield _pair(evidence.scores, "better", "variant", variant, "default", {"size": size})


def _against(
    evidence: Evidence, form: Form, variant: str, rivals: tuple[str, ...], held_out: bool
) -> Iterator[Contrast]:
    def named(name: str) -> str:
        return f"{name}_half" if held_out and name.startswith("oracle") else name

    pooled, score = {"size": _swapping_sizes(evidence.scores)}, "held_out_log_loss" if held_out else "log_loss"
    for rival in rivals:
        yield _pair(evidence.scores, form, "variant", named(variant), named(rival), pooled, score)


def _in_both_forms(number: str, text: str, form: Form, variant: str, rivals: tuple[str, ...]) -> tuple[Claim, Claim]:
    contrasts = partial(_against, form=form, variant=variant, rivals=rivals)
    return (
        Claim(number, text, partial(contrasts, held_out=False)),
        Claim(f"{number}h", f"{text}, on held-out reviews", partial(contrasts, held_out=True)),
    )


def _random_gains_from_size(evidence: Evidence) -> Iterator[Contrast]:
    if len(sizes := _sizes(evidence.scores)) > 1:
        yield _pair(evidence.scores, "better", "size", sizes[-1], sizes[0], {"variant": "oracle_random"})


ACQUISITION_CLAIMS = (
    Claim("7", "The default is always worst", partial(_beat_default, variants=PAPER_VARIANTS[1:])),
    *_in_both_forms("8", "Oracle-DFS is best", "better", "oracle_dfs", PAPER_VARIANTS[:-1]),
    *_in_both_forms("9", "Oracle-Gini is close to Oracle-DFS", "comparable", "oracle_gini", ("oracle_dfs",)),
    Claim("10", "Oracle-Random improves as the space grows", _random_gains_from_size),
    *_in_both_forms(
        "11",
        "The baseline is comparable to Oracle-Gini and Oracle-Random",
        "comparable",
        "baseline",
        ("oracle_gini", "oracle_random"),
    ),
    Claim(
        "12",
        "The baseline beats the default at sizes above 500",
        partial(_beat_default, variants=("baseline",), above=500),
    ),
)
