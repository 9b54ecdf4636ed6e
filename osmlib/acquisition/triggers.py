"""Triggers: after which weeks features are swapped."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import date
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from river.drift import ADWIN
from river.drift.binary import DDM

from osmlib.errors import InputError
from osmlib.settings.parts import fresh, unfit
from osmlib.settings.runs import AcquisitionSettings
from osmlib.stream.outline import Outline
from osmlib.stream.weeks import Week


class Trigger(Protocol):
    def fires(self, week: Week, errors: NDArray[np.bool_]) -> bool:
        """Whether to swap after this week. `errors` says, for each label that came in, whether the model was wrong."""


@dataclass
class Monitor:
    """Feeds each error, in order, to a drift detector of river's kind, which resets itself after an alarm."""

    detector: Any

    def fires(self, week: Week, errors: NDArray[np.bool_]) -> bool:
        detector, alarm = self.detector, False
        for error in errors.astype(int).tolist():
            detector.update(error)
            alarm |= detector.drift_detected
        return alarm


@dataclass
class AfterWeeks:
    weeks: Collection[int]

    def fires(self, week: Week, errors: NDArray[np.bool_]) -> bool:
        return week.index in self.weeks


def _at_change_points(outline: Outline) -> Trigger:
    if not outline.change_points:
        raise InputError(f"The trigger 'schedule' needs a schedule or change_points, and {outline.name} has neither.")
    return AfterWeeks(outline.change_weeks)


TRIGGERS: dict[str, Callable[[Outline], Any]] = {
    "ddm": lambda outline: DDM(),
    "adwin": lambda outline: ADWIN(),
    "schedule": _at_change_points,
    "weekly": lambda outline: AfterWeeks(range(len(outline.class_counts))),
}


def make_trigger(settings: AcquisitionSettings, outline: Outline) -> Trigger:
    if isinstance(settings.trigger, tuple):
        weeks = {outline.week_of(day) if isinstance(day, date) else day: day for day in settings.trigger}
        for week, given in weeks.items():
            if not settings.first_weeks <= week < len(outline.class_counts):
                scored = f"{outline.mondays[settings.first_weeks]} to {outline.mondays[-1]}"
                raise InputError(f"The trigger week {given} is not among the scored weeks, {scored}.")
        return AfterWeeks(set(weeks))
    trigger = fresh("trigger", settings.trigger, TRIGGERS, outline)
    if hasattr(trigger, "drift_detected"):
        return Monitor(trigger)
    if not hasattr(trigger, "fires"):
        raise unfit("trigger", trigger, "fires(week, errors), or to be one of river's drift detectors")
    return trigger
