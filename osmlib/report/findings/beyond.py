"""Findings of the experiments past the papers."""

import pandas as pd

from osmlib.report.text import CannotAnswer, bullets, escape, signed
from osmlib.stats.comparisons import against_first_arm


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
        return f"On average nothing beats “{escape(first)}”, at {loss[first]:.3f}."
    return (
        f"On average “{escape(best)}” does best, at {loss[best]:.3f} against {loss[first]:.3f} for “{escape(first)}”."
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


def more_labels(scores: pd.DataFrame) -> str:
    """For which forms of the learner the highest availability is worse than a lower one."""
    loss = (
        scores[scores["settled"]]
        .pivot_table("log_loss", ["arm", "stream"], "availability", sort=False)
        .sort_index(axis=1)
    )
    if loss.shape[1] < 2:
        raise CannotAnswer("Whether more labels hurt can be seen only with two availabilities or more.")
    hurts = (loss.iloc[:, -1] > loss.iloc[:, :-1].min(axis=1)).groupby("arm", sort=False).agg(["sum", "size"])
    lines = (f"**{escape(arm)}**: on {hurt} of {streams}" for arm, (hurt, streams) in hurts.iterrows())
    question = f"On how many streams is the mean loss at α = {loss.columns[-1]:g} higher than at some lower α?"
    return f"{question}\n\n{bullets(lines)}"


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
