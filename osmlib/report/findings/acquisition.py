"""Findings of the 2019 study."""

from collections.abc import Mapping
from contextlib import suppress

import pandas as pd

from osmlib.report.request import Subject
from osmlib.report.text import CannotAnswer, bullets, effect, escape, listing
from osmlib.runs.catalogue import CONTROLS
from osmlib.stats.blocks import two_month_blocks
from osmlib.stats.intervals import Estimate
from osmlib.stats.monitors import detections
from osmlib.stats.pairing import NotInGrid, difference
from osmlib.stats.ranks import Ranking, compare
from osmlib.stats.verdicts import FAILS, HOLDS, judge

LEVEL = 0.01
DEFAULTS = {"default": "Against the default", "default_gini": "Against a default that starts from Gini"}


def published_variants(scores: pd.DataFrame) -> pd.DataFrame:
    """The runs without the controls."""
    return scores[~scores["variant"].astype(str).str.endswith(("_half", "default_gini"))]


def alarms(scores: pd.DataFrame) -> str:
    lines = []
    for stream, runs in published_variants(scores).groupby("stream", sort=False):
        counts = runs.groupby(["size", "variant", "seed"])["alarm"].sum()
        by_size = counts.groupby("size").max()
        if not by_size.any():
            line = "there was no alarm at all. No feature was swapped, and all variants are identical."
        else:
            spread = f"{counts.min()} to {counts.max()}" if counts.min() < counts.max() else counts.max()
            line = f"the number of alarms in a run is {spread}."
            if silent := by_size.index[by_size == 0].tolist():
                line += f" At size {listing(silent)} there was none, so the variants are identical there."
        lines.append(f"**{escape(stream)}**: {line}")
    return bullets(lines)


def mean_losses(scores: pd.DataFrame) -> pd.DataFrame:
    runs = published_variants(scores[scores["settled"]])
    table = runs.pivot_table("log_loss", ["stream", "size"], "variant", sort=False)
    return table.rename_axis(["Stream", "Size"]).reset_index()


def rankings(scores: pd.DataFrame) -> dict[str, Ranking]:
    """The rank test of each stream and size at which the variants differ."""
    ranked = {}
    for (stream, size), runs in published_variants(scores).groupby(["stream", "size"], sort=False):
        losses = two_month_blocks(runs, "variant")
        if min(losses.shape) > 1 and runs["replaced"].any():
            ranked[f"{stream}, size {size:,}"] = compare(losses, LEVEL)
    return ranked


def monitor_record(scores: pd.DataFrame, subjects: Mapping[str, Subject]) -> pd.DataFrame:
    """Each monitor's mean record on the streams that have change points. In a control, every alarm is false."""
    rows = []
    for (stream, monitor, size, _), run in scores.groupby(["stream", "arm", "size", "seed"], sort=False):
        changes = subjects[stream].outline.change_weeks if subjects[stream].drifts else []
        if subjects[stream].outline.change_points:
            rows.append(
                {"stream": stream, "monitor": monitor, "size": size}
                | detections(run.loc[run["alarm"], "number"].tolist(), changes)
            )
    return (
        pd.DataFrame(rows).groupby(["stream", "monitor", "size"], sort=False).mean().reset_index()
        if rows
        else pd.DataFrame()
    )


def monitor_summary(record: pd.DataFrame) -> str:
    lines = []
    for monitor, rows in record.groupby("monitor", sort=False):
        line = f"**{monitor}** raises {rows['false_alarms'].mean():.1f} false alarms a run on average"
        if changes := rows["changes"].sum():
            line += f", and finds {rows['found'].sum() / changes:.0%} of the changes"
        if found := rows["found"].sum():
            line += f", after {(rows['delay'] * rows['found']).sum() / found:.1f} weeks"
        lines.append(f"{line}.")
    return bullets(lines)


def swapped_words(terms: pd.DataFrame) -> pd.DataFrame:
    """At one size and seed, the first few swaps of the two variants that rank differently."""
    size = min(terms["size"].unique(), key=lambda size: abs(size - 1000))
    shown = terms[(terms["size"] == size) & (terms["seed"] == terms["seed"].iloc[0])]
    if (usual := shown["variant"].isin(["baseline", "oracle_dfs"])).any():
        shown = shown[usual]
    shown = shown[shown.groupby(["stream", "variant"])["week"].rank(method="dense") <= 4]
    words = shown.groupby(["stream", "variant", "week", "move"], sort=False)["term"].agg(" · ".join).unstack(sort=False)
    table = words.reindex(columns=["in", "out"]).reset_index().assign(week=lambda rows: rows["week"].dt.strftime("%F"))
    return table.set_axis(["Stream", "Variant", "After the week of", "Came in", "Went out"], axis=1)


def foresight(scores: pd.DataFrame) -> pd.DataFrame:
    """Each Oracle against the baseline, when it has seen the scored reviews and when it has not."""
    rows = []
    for stream, runs in scores[scores["settled"]].groupby("stream", sort=False):
        swaps = scores[scores["stream"] == stream].groupby("variant")[["unseen", "replaced"]].sum()
        for variant in ("oracle_random", "oracle_gini", "oracle_dfs"):
            with suppress(NotInGrid):
                seen = difference(runs, {"variant": variant}, {"variant": "baseline"})
                held_out = difference(
                    runs, {"variant": f"{variant}_half"}, {"variant": "baseline"}, "held_out_log_loss"
                )
                if replaced := swaps.loc[variant, "replaced"]:
                    rows.append(
                        (
                            stream,
                            variant,
                            effect(seen),
                            effect(held_out),
                            f"{swaps.loc[variant, 'unseen'] / replaced:.0%}",
                        )
                    )
    if not rows:
        raise CannotAnswer(
            "No Oracle variant swapped a feature, or its control was not run, so there is nothing to compare."
        )
    return pd.DataFrame(rows, columns=["Stream", "Variant", "As published", "Held out", "Unseen in the window"])


def _gains(scores: pd.DataFrame, default: str) -> dict[str, Estimate]:
    gains = {}
    for stream, runs in scores[scores["settled"]].groupby("stream", sort=False):
        with suppress(NotInGrid):
            gains[stream] = difference(runs, {"variant": "baseline"}, {"variant": default})
    return gains


def gains(scores: pd.DataFrame) -> pd.DataFrame:
    columns = {}
    for default, title in DEFAULTS.items():
        gain = _gains(scores, default)
        net = {
            f"{name} − {CONTROLS[name]}": gain[name] - gain[CONTROLS[name]]
            for name in gain
            if CONTROLS.get(name) in gain
        }
        columns[title] = {name: effect(estimate) for name, estimate in (gain | net).items()}
    if (table := pd.DataFrame(columns)).empty:
        raise CannotAnswer("This needs the variants baseline and default.")
    return table.rename_axis("Stream").reset_index()


def benefit_under_drift(scores: pd.DataFrame) -> str:
    """The gain on a drifting stream beyond that on its control, against each of the two defaults."""
    lines = []
    for default, title in DEFAULTS.items():
        gain = _gains(scores, default)
        for name in (name for name in gain if CONTROLS.get(name) in gain):
            net = gain[name] - gain[CONTROLS[name]]
            meaning = {HOLDS: "swapping helps more under drift", FAILS: "swapping helps less under drift"}
            told = meaning.get(judge("better", net)[0], "no benefit can be put down to drift")
            lines.append(f"{title}, on **{name}**: {told}. Beyond its control, the loss changes by {effect(net)}.")
    if not lines:
        raise CannotAnswer("Without a steady control, the benefit of swapping cannot be put down to drift.")
    return bullets(lines)


def caveat(scores: pd.DataFrame) -> str:
    """Where swapping beats the paper's default, but not a default that merely starts from a better ranking."""
    gains = [_gains(scores, default) for default in DEFAULTS]
    helps, still_helps = ({name for name in gain if judge("better", gain[name])[0] == HOLDS} for gain in gains)
    if not (explained := [name for name in gains[1] if name in helps - still_helps - set(CONTROLS.values())]):
        return ""
    return (
        f"One caution: on {listing(explained)}, swapping has no clear gain over a model that never swaps, "
        "but picks its first words with Gini in place of χ²."
    )
