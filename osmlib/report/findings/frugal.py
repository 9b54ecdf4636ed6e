"""Findings on the learners, and the advice that follows from them."""

import pandas as pd

from osmlib.report.request import Request
from osmlib.report.text import bullets, counted, effect, escape, listing, signed
from osmlib.runs.experiments.beyond import RARELY
from osmlib.stats.comparisons import against_first_arm
from osmlib.stats.intervals import FEWEST_WEEKS
from osmlib.stats.pairing import difference, select
from osmlib.stats.verdicts import HOLDS, judge

FRUGAL = "frugal, least_confident"
RIVALS = {"logistic, random": "plain", "logistic_tuned, random": "tuned"}
FIRST_WEEK, LAST_WEEK = 8, 100


def on_refit_weeks(scores: pd.DataFrame) -> pd.DataFrame:
    """Every fourth week from the eighth, when all learners are freshly fitted, with each run's final count of labels.

    A stream of two years is cut at its hundredth week.
    """
    if scores.empty:
        return scores
    runs = scores.groupby(["stream", "arm", "availability", "seed"])
    scores = scores.assign(labels_so_far=runs["labels_so_far"].transform("max"))
    number = scores["number"]
    return scores[
        (number % RARELY["refit_every"] == 0)
        & (number >= FIRST_WEEK)
        & ((number <= LAST_WEEK) | (runs["number"].transform("max") > LAST_WEEK + 4))
    ]


def learners(request: Request) -> pd.DataFrame:
    tables = [request.results(name) for name in ("learners_few", "learners_rest", "ceiling")]
    return on_refit_weeks(pd.concat([table for table in tables if len(table)] or tables, ignore_index=True))


def with_drift(scores: pd.DataFrame, request: Request) -> pd.DataFrame:
    return scores[scores["stream"].isin([name for name, subject in request.subjects.items() if subject.drifts])]


def without_drift(scores: pd.DataFrame, request: Request) -> pd.DataFrame:
    """The streams with no imposed drift, unless there are no others."""
    steady = scores.drop(with_drift(scores, request).index)
    return steady if len(steady) else scores


def _savings(scores: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for stream, runs in scores.groupby("stream", sort=False):
        for availability in sorted(set(runs.loc[runs["arm"] == FRUGAL, "availability"]) - {0, 1}):
            for rival, kind in RIVALS.items():
                sides = {"arm": FRUGAL, "availability": availability}, {"arm": rival, "availability": 1.0}
                ours, theirs = (select(runs, side)[["log_loss", "labels_so_far"]].mean() for side in sides)
                gap = difference(runs, *sides)
                rows.append(
                    {
                        "stream": stream,
                        "availability": availability,
                        "rival": kind,
                        "loss": ours["log_loss"],
                        "their_loss": theirs["log_loss"],
                        "saving": 1 - ours["log_loss"] / theirs["log_loss"],
                        "gap": effect(gap),
                        "is_clear": judge("better", gap)[0] == HOLDS,
                        "labels": round(ours["labels_so_far"]),
                        "their_labels": round(theirs["labels_so_far"]),
                    }
                )
    return pd.DataFrame(rows)


def headline_table(scores: pd.DataFrame) -> pd.DataFrame:
    savings = _savings(scores)
    plain, tuned = (savings[savings["rival"] == kind].reset_index(drop=True) for kind in RIVALS.values())
    return pd.DataFrame(
        {
            "Stream": plain["stream"],
            "α": plain["availability"].map("{:g}".format),
            "Labels: frugal": plain["labels"],
            "Labels: logistic": plain["their_labels"],
            "Loss: frugal": plain["loss"],
            "Loss: logistic": plain["their_loss"],
            "Loss: tuned": tuned["their_loss"],
            "frugal − logistic": plain["gap"],
            "frugal − tuned": tuned["gap"],
        }
    )


def _percent_change(savings: pd.Series) -> str:
    if savings.min() < 0 < savings.max():
        return f"from {-savings.min():.0%} higher to {savings.max():.0%} lower"
    return f"{_percent_span(savings.abs())} {'lower' if savings.max() > 0 else 'higher'}"


def _percent_span(shares: pd.Series) -> str:
    return " to ".join(dict.fromkeys(f"{share:.0%}" for share in (shares.min(), shares.max())))


def _how_clear(is_clear: pd.Series) -> str:
    if is_clear.all():
        return "a clear gain"
    return f"a clear gain on {is_clear.sum()} of {len(is_clear)} streams" if is_clear.any() else "no clear gain"


def headline(scores: pd.DataFrame) -> str:
    lines = []
    for availability, rows in _savings(scores).groupby("availability"):
        plain, tuned = (rows[rows["rival"] == kind] for kind in RIVALS.values())
        lines.append(
            f"When {availability:.0%} of its queries are answered, it has "
            f"{_percent_span(plain['labels'] / plain['their_labels'])} of the labels, "
            f"and its log loss is {_percent_change(plain['saving'])} ({_how_clear(plain['is_clear'])}). "
            f"If the rival is tuned, it is {_percent_change(tuned['saving'])}."
        )
    rival = "logistic regression whose random queries are all answered"
    return f"Here is `frugal` on {listing(scores['stream'].unique())}, against {rival}:\n\n{bullets(lines)}"


def crossed(scores: pd.DataFrame) -> pd.DataFrame:
    table = scores.pivot_table("log_loss", ["stream", "arm"], "availability", sort=False).sort_index(axis=1)
    return table.rename(columns="α = {:g}".format).rename_axis(["Stream", "Learner, strategy"]).reset_index()


def sanity(scores: pd.DataFrame) -> str:
    """Whether frugal has the two faults of the paper's learner."""
    loss = scores.pivot_table("log_loss", ["stream", "availability"], "arm")
    ours = loss[FRUGAL].dropna()
    wins = int((ours < loss["prior, random"].reindex(ours.index)).sum())
    by_stream = ours.unstack()
    steady = int((by_stream.diff(axis=1).iloc[:, 1:] <= 0).all(axis=1).sum())
    return (
        f"`frugal` with `least_confident` beats class frequencies in {wins} of {len(ours)} cases. "
        f"Its mean loss falls with every rise in availability on {steady} of {counted(len(by_stream), 'stream')}."
    )


def without_oracle(scores: pd.DataFrame) -> str:
    """How much of frugal's result is there before the first answer."""
    loss = scores[scores["arm"] == FRUGAL].pivot_table("log_loss", "stream", "availability", sort=False)
    steps = (
        f"**{escape(stream)}**: {row[0]:.3f} with no answers, and {row.iloc[1]:.3f} at α = {row.index[1]:g}."
        for stream, row in loss.sort_index(axis=1).iterrows()
    )
    return f"Its mean loss on the first week's labels alone shows how much the scarce answers add:\n\n{bullets(steps)}"


def penalties(scores: pd.DataFrame) -> str:
    loss = scores[scores["settled"]].groupby("arm", sort=False)["log_loss"].mean()
    each = "; ".join(f"{value:.3f} with {escape(arm)}" for arm, value in loss.items())
    return f"On {listing(scores['stream'].unique())} the mean log loss of logistic regression at α = 1 is {each}."


def what_to_use(scores: pd.DataFrame, request: Request) -> pd.DataFrame:
    scores = scores[~scores["arm"].str.endswith("every label")]
    drift = scores["stream"].map(lambda name: "imposed" if request.subjects[name].drifts else "none imposed")
    loss = (
        scores.assign(drift=drift)
        .pivot_table("log_loss", ["drift", "availability"], "arm")
        .sort_index(ascending=[False, True])
    )
    best = loss.idxmin(axis=1)
    # Without an oracle the strategy makes no difference.
    use = [arm if availability else arm.partition(",")[0] for (_, availability), arm in best.items()]
    columns = {
        "Use": use,
        "Its loss": loss.min(axis=1),
        "The paper's set-up": loss["paper, random"],
        "Class frequencies": loss["prior, random"],
    }
    table = pd.DataFrame(columns).rename_axis(["Drift", "Availability"]).reset_index()
    return table.assign(Availability=table["Availability"].map("{:g}".format))


def recommendation(scores: pd.DataFrame, request: Request) -> str:
    table = what_to_use(scores, request)
    wins = table.loc[table["Availability"] != "0", "Use"].value_counts()
    learner, strategy = wins.index[0].split(", ")
    weeks = int(scores.groupby("stream")["week"].nunique().max())
    doubt = f" That rests on only {counted(weeks, 'scored week')}, too few to be sure." if weeks < FEWEST_WEEKS else ""
    return (
        f"Use the learner `{learner}` with the strategy `{strategy}`. It has the lowest mean loss in {wins.iloc[0]} of "
        f"{wins.sum()} combinations of drift and availability.{doubt}"
    )


def worst_habit(scores: pd.DataFrame) -> str:
    """Which of a labeller's habits costs most, and which least."""
    table = against_first_arm(scores[scores["settled"] & ~scores["arm"].str.contains(",")])
    cost = table.groupby("arm")["effect"].mean().sort_values(ascending=False)
    lines = (f"{escape(arm)}: {signed(value)}" for arm, value in cost.items())
    lead = f"At equal mean availability, the mean change in the log loss of `{scores['learner'].iloc[0]}`"
    return f"{lead} with a labeller who is\n\n{bullets(lines)}"
