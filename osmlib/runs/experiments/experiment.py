"""An experiment: a set of runs that a chapter shows."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from osmlib.runs.grid import PLURALS, expand
from osmlib.runs.study import ACQUISITION, Study
from osmlib.settings.runs import LabelSettings, RunSettings

# The recorded streams get the whole grid, the simulator a smaller one, and a user's own reviews one seed.
Scale = Literal["recorded", "simulated", "own"]
Parameters = Mapping[str, Any]


@dataclass(frozen=True)
class Experiment:
    """Named arms, each crossed with `axes`. A user's parameters take the place of the axes, but not of the arms.

    `simulated` has the smaller axes for the simulator, and `keeps` names the settings that a user's do not change.
    """

    study: Study
    streams: tuple[str, ...]
    axes: Parameters
    arms: Mapping[str, Parameters] = field(default_factory=lambda: {"": {}})
    recorded_seeds: int = 3
    simulated: Parameters = field(default_factory=dict)
    is_for_any_stream: bool = True
    keeps: tuple[str, ...] = ()

    def runs(self, scale: Scale, parameters: Parameters) -> list[tuple[str, RunSettings]]:
        seeds = {"recorded": self.recorded_seeds, "simulated": 3, "own": 1}[scale]
        axes = [{"seeds": seeds}, self.axes, self.simulated if scale == "simulated" else {}]
        own = {name: value for name, value in parameters.items() if self._takes(PLURALS.get(name, name))}
        return [
            (arm, run) for arm, pinned in self.arms.items() for run in expand(self.study, _merged(*axes, own, pinned))
        ]

    def needs_changes(self, arm: str) -> bool:
        """Whether an arm can run only on a stream with known change points."""
        return self.arms[arm].get("trigger") == "schedule"

    def _takes(self, name: str) -> bool:
        """The 2019 study keeps its own learner and its labels, whatever a book sets for the 2018 study."""
        is_for_2018 = name == "learner" or name in LabelSettings.model_fields
        is_known = name in self.study.settings.model_fields and name not in self.keeps
        return is_known and not (self.study is ACQUISITION and is_for_2018)


def _merged(*layers: Parameters) -> dict[str, Any]:
    """Later layers win, whether they name a setting in the singular or the plural."""
    return dict({PLURALS.get(name, name): (name, value) for layer in layers for name, value in layer.items()}.values())
