"""Findings of the experiments past the papers."""

import pandas as pd

from osmlib.report.text import CannotAnswer, bullets, effect, escape, listing, signed
from osmlib.stats.comparisons import OUTCOMES, against_first_arm
from osmlib.stats.pairing import difference
from osmlib.stats.verdicts import FAILS, judge


def outcomes(scores: pd.DataFrame) -> str:
    """For each arm, how often it is clearly better and clearly worse than the first."""
    table = against_first_arm(scores[scores["settled"]])
    if table.empty:
        raise CannotAnswer("These streams have no two arms to compare.")
    lines = []
    for arm, rows in table.groupby("arm", sort=False):
        counts = rows["outcome"].value_counts()
        told = ", ".join(
            f"{outcome} in {counts[outcome]}"
            for outcome in ("better", "worse", "undecided", "identical")
            if outcome in counts
        )
        span = " to ".join(dict.fromkeys(signed(value) for value in (rows["effect"].min(), rows["effect"].max())))
        lines.append(f"**{escape(arm)}**: {told} of {len(rows)}; the log loss changes by {span}.")
    return f"Against “{escape(table['against'].iloc[0])}”, case by case:\n\n{bullets(lines)}"


def leader(scores: pd.DataFrame) -> str:
    """The arm with the lowest mean loss, over all streams and availabilities."""
    loss = scores[scores["settled"]].groupby("arm", sort=False)["log_loss"].mean()
    best, first = loss.idxmin(), loss.index[0]
    if best == first:
        return f"On average nothing beats “{escape(first)}”, with a log loss of {loss[first]:.3f}."
    return (
        f"On average “{escape(best)}” does best, with a log loss of {loss[best]:.3f} "
        f"against {loss[first]:.3f} for “{escape(first)}”."
    )


def leaders(scores: pd.DataFrame) -> str:
    return bullets(f"**{escape(stream)}**: {leader(rows)}" for stream, rows in scores.groupby("stream", sort=False))


def _by_availability(scores: pd.DataFrame, score: str) -> pd.DataFrame:
    table = scores.pivot_table(score, "arm", "availability", sort=False).sort_index(axis=1)
    return table.rename(columns="α = {:g}".format).rename_axis("")


def three_scores(scores: pd.DataFrame) -> pd.DataFrame:
    """Log loss at each availability, with the Brier score and macro-F1 at the highest."""
    settled = scores[scores["settled"]]
    highest = settled[settled["availability"] == settled["availability"].max()]
    others = highest.groupby("arm", sort=False)[["brier", "macro_f1"]].mean().set_axis(["Brier", "Macro-F1"], axis=1)
    return _by_availability(settled, "log_loss").join(others).rename_axis("Learner").reset_index()


def _harm(scores: pd.DataFrame) -> pd.Series:
    """For each arm and stream, what the step to the highest availability from the one below does to the loss."""
    settled = scores[scores["settled"]]
    if len(present := sorted(settled["availability"].unique())) < 2:
        raise CannotAnswer("Whether more labels hurt can be seen only with two availabilities or more.")
    below, highest = ({"availability": availability} for availability in present[-2:])
    harm = {key: difference(runs, highest, below) for key, runs in settled.groupby(["arm", "stream"], sort=False)}
    return pd.Series(harm, name="from {:g} to {:g}".format(*present[-2:]))


def harm_table(scores: pd.DataFrame) -> pd.DataFrame:
    return _harm(scores).map(effect).unstack(sort=False).rename_axis("Learner").reset_index()


def more_labels(scores: pd.DataFrame) -> str:
    """Whether more labels hurt the first arm, and how much of that the second takes away."""
    harm = _harm(scores)
    paper, inside = (harm[arm] for arm in scores["arm"].unique()[:2])
    hurt = [stream for stream, change in paper.items() if judge("better", change)[0] == FAILS]
    if not hurt:
        return f"Raising α {harm.name} does not clearly hurt the paper's learner here, so there is nothing to explain."
    before, after = (sum(changes[stream].value for stream in hurt) / len(hurt) for changes in (paper, inside))
    cured = (
        f"{1 - after / before:.0%} of the harm" if 0 < after < before else "all of it" if after <= 0 else "none of it"
    )
    return (
        f"Raising α {harm.name} clearly hurts the paper's learner on {listing(hurt)}: the loss changes by "
        f"{signed(before)} on average. With χ² inside the folds it changes by {signed(after)}, which removes {cured}."
    )


def by_position(scores: pd.DataFrame) -> str:
    """Dropping the most important features against dropping the least important, over all shares."""
    lines = []
    for stream, runs in scores[scores["settled"]].groupby("stream", sort=False):
        most, least = (tuple(arm for arm in runs["arm"].unique() if word in arm) for word in ("most", "least"))
        if most:
            change = difference(runs, {"arm": most}, {"arm": least})
            outcome = OUTCOMES.get(judge("better", change)[0], "undecided")
            lines.append(f"**{escape(stream)}**: {outcome}; the log loss changes by {effect(change)}.")
    if not lines:
        raise CannotAnswer("Comparing the positions needs a stream with known change points.")
    return f"Dropping the most important features in place of the least, over all shares:\n\n{bullets(lines)}"


def spending(scores: pd.DataFrame) -> pd.DataFrame:
    sums = scores.groupby("arm", sort=False)[["reviews", "asked", "answered"]].sum()
    shares = {
        "Reviews asked about": sums["asked"] / sums["reviews"],
        "Queries answered": sums["answered"] / sums["asked"],
    }
    return pd.DataFrame(shares).map("{:.1%}".format).rename_axis("Labeller").reset_index()


def guesses(scores: pd.DataFrame) -> str:
    sums = scores.groupby("learner", sort=False)[["guessed", "guessed_right"]].sum().query("guessed > 0")
    lines = (
        f"Of the labels that **{escape(learner)}** gives itself, {right / guessed:.0%} are right."
        for learner, (guessed, right) in sums.iterrows()
    )
    return " ".join(lines) or "The weeks are too small for the model to label any review itself."
