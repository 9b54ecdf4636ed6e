"""A seeded stream of made-up reviews whose drift is known."""

from datetime import date, timedelta
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from osmlib.settings.base import Group

FIRST_MONDAY = date(2020, 1, 6)


def _by_class(negative: str, neutral: str, positive: str) -> np.ndarray:
    return np.array([negative.split(), neutral.split(), positive.split()])


VERDICTS = _by_class(
    "bad terrible awful poor horrible useless disappointing annoying worthless dreadful pathetic lousy",
    "okay average decent fair ordinary adequate acceptable mediocre passable moderate middling tolerable",
    "good great excellent perfect wonderful amazing superb fantastic lovely brilliant delightful outstanding",
)
OTHER_VERDICTS = _by_class(
    "trash garbage rubbish dismal abysmal shoddy atrocious woeful crummy ghastly wretched miserable",
    "meh alright standard typical routine unremarkable serviceable modest usual plain sufficient normal",
    "awesome stellar terrific splendid marvellous glorious fabulous exquisite magnificent sublime flawless ace",
)
# Concept drift turns these round: praise becomes blame, and blame praise.
TWO_FACED = _by_class(
    "cheap wild heavy intense unusual wicked insane sick",
    "simple basic regular familiar common medium mild steady",
    "classic fancy serious traditional quiet soft polished rich",
)
TOPICS = {
    "cameras": (
        "camera lens battery zoom picture flash screen button strap card photo video focus sensor menu case "
        "tripod charger cable shutter viewfinder dial manual body grip mode setting image colour light",
        _by_class(
            "blurry grainy flimsy laggy noisy faulty bulky dim cracked glitchy",
            "usable workable compact plastic functional small automatic entry spare backup",
            "sharp crisp sturdy responsive vivid precise durable bright speedy accurate",
        ),
        (0.18, 0.12, 0.70),
    ),
    "restaurants": (
        "restaurant waiter table dinner pizza salad dessert wine portion kitchen lunch sauce chef bread soup "
        "coffee steak patio bill starter noodle burger cake bar breakfast plate rice fish cheese terrace",
        _by_class(
            "bland greasy soggy rude stale burnt filthy overcooked salty rancid",
            "edible casual busy crowded quick warm filling convenient nearby pricey",
            "delicious fresh tasty friendly cosy tender attentive generous crispy fragrant",
        ),
        (0.27, 0.15, 0.58),
    ),
}
FILLER = (
    "the it was and I a is this with for we my of to that time day week thing friend family use try think find "
    "buy come look make take year first second last place price home weekend month people part way end start"
)
# The share of a review's words that are general verdicts, topical verdicts, two-faced, nouns and filler.
WORD_KINDS = (0.07, 0.08, 0.05, 0.30, 0.50)
OFF_CLASS = 0.4  # how often a telling word comes from a class drawn at random


class Simulation(Group):
    """The shape of a simulated stream."""

    drift: Literal["both", "topic", "concept", "vocabulary", "none"] = "both"
    weeks: int = Field(52, ge=3, le=2000)
    reviews_per_week: int = Field(300, ge=1, le=100_000)
    seed: int = Field(0, ge=0)

    @property
    def change_weeks(self) -> tuple[int, int]:
        """The first weeks of the new topic and of the new meanings. `weeks` stands for never."""
        never, half = self.weeks, self.weeks // 2
        special = {"both": (self.weeks // 3, 2 * self.weeks // 3), "concept": (never, half), "none": (never, never)}
        return special.get(self.drift, (half, never))

    @property
    def change_points(self) -> list[date]:
        return [FIRST_MONDAY + timedelta(weeks=week) for week in self.change_weeks if week < self.weeks]


def simulate(drift: str = "both", **shape: int) -> pd.DataFrame:
    """Made-up reviews with `date`, `stars`, `text` and `category`; `shape` is weeks, reviews_per_week and seed.

    With `topic` drift, cameras give way to restaurants halfway. With `concept` drift, some words turn from praise to
    blame and back. `both` has one at a third and the other at two thirds. `vocabulary` replaces every word that
    carries sentiment halfway. The change points are in the frame's `attrs`.
    """
    simulation = Simulation.checked(drift=drift, **shape)
    reviews = pd.concat([_week(simulation, week) for week in range(simulation.weeks)], ignore_index=True)
    reviews.attrs["change_points"] = [day.isoformat() for day in simulation.change_points]
    return reviews


def _week(simulation: Simulation, week: int) -> pd.DataFrame:
    rng = np.random.default_rng([simulation.seed, week])
    count = simulation.reviews_per_week
    new_topic, new_meanings = (week >= first for first in simulation.change_weeks)
    replaced = new_topic and simulation.drift == "vocabulary"
    category = list(TOPICS)[new_topic]
    nouns, topical, class_shares = TOPICS[category]
    verdicts = OTHER_VERDICTS if replaced else VERDICTS
    two_faced = verdicts if replaced else TWO_FACED[::-1] if new_meanings else TWO_FACED

    labels = rng.choice(3, count, p=class_shares)
    lengths = rng.integers(15, 45, count)
    total = lengths.sum()
    leaning = np.where(rng.random(total) < OFF_CLASS, rng.integers(3, size=total), np.repeat(labels, lengths))
    kinds = rng.choice(len(WORD_KINDS), total, p=WORD_KINDS)
    words = np.empty(total, dtype=object)
    for kind, table in enumerate([verdicts, topical, two_faced, _by_class(*[nouns] * 3), _by_class(*[FILLER] * 3)]):
        here = kinds == kind
        zipf = 1 / np.arange(2, table.shape[1] + 2)
        words[here] = table[leaning[here], rng.choice(len(zipf), here.sum(), p=zipf / zipf.sum())]
    return pd.DataFrame(
        {
            "date": pd.Timestamp(FIRST_MONDAY) + pd.to_timedelta(7 * week + rng.integers(7, size=count), unit="D"),
            "stars": np.array([[1, 2], [3, 3], [4, 5]])[labels, rng.integers(2, size=count)],
            "text": [" ".join(review) + "." for review in np.split(words, lengths.cumsum()[:-1])],
            "category": category,
        }
    )
