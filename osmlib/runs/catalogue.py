"""The book's streams by name, and how each is made."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

from osmlib.reviews.derived import Stretch, spliced
from osmlib.reviews.simulator import simulate
from osmlib.stream.preparing import prepare
from osmlib.stream.weeks import Stream


@dataclass(frozen=True)
class Recipe:
    """A stream comes from one real `source`, from `stretches` of several, or from the simulator with some `drift`."""

    about: str
    source: str | None = None
    stretches: tuple[Stretch, ...] = ()
    drift: str | None = None
    options: dict[str, Any] = field(default_factory=dict)

    def is_at_hand(self, folder: Path | None) -> bool:
        sources = [self.source] if self.source else [stretch.source for stretch in self.stretches]
        return all(folder and (folder / f"{source}.parquet").is_file() for source in sources)

    def make(self, name: str, folder: Path | None, **options: Any) -> Stream:
        options = self.options | options
        if self.drift:
            return prepare(simulate(self.drift), name=name, **options)
        assert folder, "real streams need their folder"
        if self.source:
            return prepare(folder / f"{self.source}.parquet", name=name, **options)
        reviews, schedule = spliced(folder, self.stretches)
        return prepare(reviews, name=name, **{"schedule": schedule} | options)


# Each source, what it holds, and the first day of its last two years, on which the further questions are studied.
_SOURCES = {
    "amazon": ("Amazon electronics reviews", date(2012, 6, 4)),
    "yelp": ("Yelp restaurant reviews", date(2014, 11, 3)),
    "tripadvisor": ("TripAdvisor hotel reviews", date(2007, 1, 1)),
}
REAL = tuple(_SOURCES)
LATE = tuple(f"{name}-late" for name in REAL)
EARLY = tuple(f"{name}-early" for name in REAL)
SPLICED = ("mild", "strong", "steady")
SIMULATED = ("simulated", "simulated-steady")
# Each drifting stream that has a control: the same volume and calendar, and no change.
CONTROLS = {"strong": "steady", "simulated": "simulated-steady"}

RECIPES = {
    **{name: Recipe(about, name) for name, (about, _) in _SOURCES.items()},
    **{
        f"{name}-late": Recipe(f"{about}, the last two years", name, options={"start": first})
        for name, (about, first) in _SOURCES.items()
    },
    **{
        f"{name}-early": Recipe(f"{about}, before the last two years", name, options={"end": first - date.resolution})
        for name, (about, first) in _SOURCES.items()
    },
    "mild": Recipe(
        "Amazon cameras, then phones, then tablets",
        stretches=(
            Stretch("amazon", date(2013, 1, 7), 24, "cameras"),
            Stretch("amazon", date(2013, 6, 24), 24, "mobilephone"),
            Stretch("amazon", date(2013, 12, 9), 25, "tablets"),
        ),
        options={"weekly_cap": 250},
    ),
    "strong": Recipe(
        "Amazon, then Yelp, then TripAdvisor",
        stretches=(
            Stretch("amazon", date(2013, 1, 7), 26),
            Stretch("yelp", date(2015, 9, 7), 26),
            Stretch("tripadvisor", date(2008, 1, 7), 26),
        ),
        options={"weekly_cap": 850},
    ),
    "steady": Recipe(
        "Yelp throughout: the control for strong",
        stretches=(Stretch("yelp", date(2015, 5, 4), 78),),
        options={"weekly_cap": 850, "change_points": [date(2015, 11, 2), date(2016, 5, 2)]},
    ),
    "simulated": Recipe("Simulated: a new topic, later new meanings", drift="both"),
    "simulated-steady": Recipe(
        "Simulated: no drift, the control for simulated",
        drift="none",
        options={"change_points": [date(2020, 5, 4), date(2020, 8, 31)]},
    ),
    "simulated-topic": Recipe("Simulated: a new topic halfway", drift="topic"),
    "simulated-concept": Recipe("Simulated: words change their meaning halfway", drift="concept"),
}
