"""What the grid runner needs to know of each study."""

from collections.abc import Mapping, MutableMapping
from dataclasses import dataclass
from typing import Any

from osmlib.settings.parts import fresh
from osmlib.settings.runs import AcquisitionSettings, AvailabilitySettings, RunSettings
from osmlib.stream.outline import Outline
from osmlib.stream.weeks import Stream

PAPER_STRATEGIES = ("random", "fixed", "variable", "variable_random")
PAPER_AVAILABILITIES = (*(n / 100 for n in range(1, 10)), *(n / 10 for n in range(1, 11)))
PAPER_VARIANTS = ("default", "baseline", "oracle_random", "oracle_gini", "oracle_dfs")
PAPER_SIZES = (500, 1000, 5000, 10_000, 15_000)


@dataclass(frozen=True)
class Study:
    """`columns` are the settings that every table names, and `grid` holds the values that the paper crosses."""

    name: str
    settings: type[RunSettings]
    columns: tuple[str, ...]
    grid: Mapping[str, tuple]
    tables: tuple[str, ...]


AVAILABILITY = Study(
    "availability",
    AvailabilitySettings,
    ("learner", "strategy", "availability", "seed"),
    {"strategy": PAPER_STRATEGIES, "availability": PAPER_AVAILABILITIES},
    ("weeks", "calibration"),
)
ACQUISITION = Study(
    "acquisition",
    AcquisitionSettings,
    ("variant", "size", "trigger", "seed"),
    {"variant": PAPER_VARIANTS, "size": PAPER_SIZES},
    ("weeks", "calibration", "terms"),
)


def study_of(settings: RunSettings) -> Study:
    return AVAILABILITY if isinstance(settings, AvailabilitySettings) else ACQUISITION


def unscored_weeks(outline: Outline, settings: RunSettings) -> int:
    return outline.labelled_weeks if isinstance(settings, AvailabilitySettings) else settings.first_weeks


def check_parts(settings: RunSettings) -> None:
    """Refuse a part that does not exist, where there is no stream yet to set a run up on."""
    from osmlib.acquisition.recommenders import make_variant
    from osmlib.acquisition.triggers import TRIGGERS
    from osmlib.availability.labelling import Labeller
    from osmlib.learning.learners import make_learner

    Labeller(settings)
    if isinstance(settings, AvailabilitySettings):
        make_learner(settings)
    else:
        make_variant(settings)
        fresh("trigger", settings.trigger, dict.fromkeys(TRIGGERS, object))


def set_up(stream: Stream, settings: RunSettings, shared: MutableMapping | None = None) -> Any:
    """A run with fresh parts, ready to start."""
    # The loops bring in scikit-learn and river, which a grid that is already finished does not need.
    if isinstance(settings, AvailabilitySettings):
        from osmlib.availability.loop import AvailabilityRun

        return AvailabilityRun(stream, settings)
    from osmlib.acquisition.loop import AcquisitionRun
    from osmlib.availability.labelling import Labeller

    return AcquisitionRun(stream, settings, Labeller(settings), {} if shared is None else shared)
