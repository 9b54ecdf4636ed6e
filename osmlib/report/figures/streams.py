"""What the streams look like."""

from collections.abc import Mapping
from datetime import timedelta

import pandas as pd

from osmlib.report.request import Subject
from osmlib.report.style import BLACK, GREY, Facets, Plot, colour, date_axis, finish, grid, short
from osmlib.report.text import CannotAnswer
from osmlib.stream.outline import CLASSES


def _weekly_counts(subjects: Mapping[str, Subject]) -> pd.DataFrame:
    counts = {name: subject.outline.weekly_counts() for name, subject in subjects.items()}
    return pd.concat(counts, names=["stream"]).reset_index()


def class_counts(subjects: Mapping[str, Subject]) -> Plot:
    table = _weekly_counts(subjects)
    facets = Facets(table)
    for name, weeks, axes in facets:
        axes.stackplot(
            weeks["week"], weeks[list(CLASSES)].T, labels=CLASSES, colors=[*map(colour, CLASSES)], linewidth=0
        )
        date_axis(axes, subjects[name].outline.change_points)
    alt = "Stacked areas of negative, neutral and positive reviews a week, one panel for each stream."
    return Plot(finish(facets.figure, "Week", "Reviews a week"), table, alt)


def schedules(subjects: Mapping[str, Subject]) -> Plot:
    scheduled = {name: subject for name, subject in subjects.items() if subject.outline.schedule}
    if not scheduled:
        raise CannotAnswer("No stream here has a schedule, so the study runs on the reviews as they are.")
    table = _weekly_counts(scheduled)
    figure, panels = grid(3, len(scheduled), 1.4, sharex="col")
    for (name, weeks), (present, volume, shares) in zip(table.groupby("stream", sort=False), panels.T, strict=True):
        outline = scheduled[name].outline
        categories = list(dict.fromkeys(category for part in outline.schedule for category in part.categories))
        first, last = outline.first_monday, outline.mondays[-1] + timedelta(days=6)
        for part in outline.schedule:
            rows = [categories.index(category) for category in part.categories]
            if part.start <= last and part.end >= first:
                present.hlines(rows, max(part.start, first), min(part.end, last), color=GREY, linewidth=7)
        present.set_yticks(range(len(categories)), [short(category, 24) for category in categories])
        present.set(title=short(name), ylim=(len(categories) - 0.4, -0.6))
        totals = weeks[list(CLASSES)].sum(axis=1)
        volume.plot(weeks["week"], totals, color=BLACK)
        volume.set_ylim(0, 1.15 * totals.max())
        for label in CLASSES:
            shares.plot(weeks["week"], weeks[label] / totals.where(totals > 0), color=colour(label), label=label)
        shares.set_ylim(0, 1)
        for axes in (volume, shares):
            date_axis(axes, outline.change_points)
    for axes, label in zip(panels[:, 0], ("Present", "Reviews a week", "Class share"), strict=True):
        axes.set_ylabel(label)
    alt = "For each scheduled stream: bars for the categories present, the weekly volume, and the class shares."
    return Plot(finish(figure, "Week", ""), table, alt)
