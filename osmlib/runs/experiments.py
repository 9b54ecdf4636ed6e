"""The book's experiments. The notebooks show them and the recorder records them, so the two cannot drift apart."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from osmlib.runs.catalogue import REAL, SPLICED
from osmlib.runs.grid import PLURALS, distinct, expand
from osmlib.runs.study import ACQUISITION, AVAILABILITY, PAPER_VARIANTS, Study
from osmlib.settings.runs import RunSettings

# The recorded streams get the whole grid, the simulator a smaller one, and a user's own reviews one seed.
Scale = Literal["recorded", "simulated", "own"]
Parameters = Mapping[str, Any]


@dataclass(frozen=True)
class Experiment:
    """Named arms, each crossed with `axes`. A user's parameters take the place of the axes, but not of the arms."""

    study: Study
    streams: tuple[str, ...]
    axes: Parameters
    arms: Mapping[str, Parameters] = field(default_factory=lambda: {"": {}})
    recorded_seeds: int = 3
    simulated: Parameters = field(default_factory=dict)

    def runs(self, scale: Scale, parameters: Parameters) -> list[tuple[str, RunSettings]]:
        seeds = {"recorded": self.recorded_seeds, "simulated": 2, "own": 1}[scale]
        axes = [{"seeds": seeds}, self.axes, self.simulated if scale == "simulated" else {}]
        own = {
            name: value
            for name, value in parameters.items()
            if PLURALS.get(name, name) in self.study.settings.model_fields
        }
        return [
            (arm, run) for arm, pinned in self.arms.items() for run in expand(self.study, _merged(*axes, own, pinned))
        ]


def _merged(*layers: Parameters) -> dict[str, Any]:
    """Later layers win, whether they name a setting in the singular or the plural."""
    return dict({PLURALS.get(name, name): (name, value) for layer in layers for name, value in layer.items()}.values())


COMPARED_AVAILABILITIES = (0.01, 0.05, 0.1, 0.3, 0.7, 1.0)
_FEWER = {"availabilities": (*COMPARED_AVAILABILITIES, 0.4)}
_STREAMS_2018 = (*REAL, *SPLICED)
_EVERY_LABEL = {"strategy": "random", "budget": 1.0, "availability": 1.0}
HALF_VARIANTS = ("oracle_random_half", "oracle_gini_half", "oracle_dfs_half")
_ONE_SIZE = {"sizes": 1000}

PAPERS = {
    "grid": Experiment(AVAILABILITY, _STREAMS_2018, {}, simulated=_FEWER),
    "compared": Experiment(AVAILABILITY, _STREAMS_2018, {"availabilities": COMPARED_AVAILABILITIES}, recorded_seeds=10),
    "prior": Experiment(
        AVAILABILITY, _STREAMS_2018, {}, {"": {"learner": "prior", "strategy": "random"}}, simulated=_FEWER
    ),
    "window_rule": Experiment(
        AVAILABILITY,
        _STREAMS_2018,
        {},
        {
            rule: {"window_rule": rule, "strategy": "random", "availability": (0.01, 0.03, 0.05)}
            for rule in ("newest", "authors")
        },
    ),
    "variants": Experiment(
        ACQUISITION,
        SPLICED,
        {"variants": (*PAPER_VARIANTS, *HALF_VARIANTS)},
        simulated={"sizes": (500, 1000), "seeds": 1},
    ),
    "at_changes": Experiment(
        ACQUISITION,
        SPLICED,
        {"variants": (*PAPER_VARIANTS, *HALF_VARIANTS, "default_gini")},
        {"": {"trigger": "schedule"}},
        simulated={"sizes": (500, 1000), "seeds": 1},
    ),
    "triggers": Experiment(
        ACQUISITION,
        SPLICED,
        _ONE_SIZE,
        {trigger: {"variant": "baseline", "trigger": trigger} for trigger in ("ddm", "adwin", "schedule", "weekly")}
        | {"never": {"variant": "default", "trigger": "ddm"}},
        simulated={"seeds": 1},
    ),
    "monitors": Experiment(
        ACQUISITION,
        SPLICED,
        {},
        {trigger: {"variant": "baseline", "trigger": trigger} for trigger in ("ddm", "adwin")},
        simulated={"sizes": (500, 1000), "seeds": 1},
    ),
    "prior_all_labels": Experiment(AVAILABILITY, SPLICED, {}, {"": {"learner": "prior", "seed": 0, **_EVERY_LABEL}}),
}

EXPERIMENTS = PAPERS
RECORDED_STREAMS = tuple(dict.fromkeys(name for experiment in EXPERIMENTS.values() for name in experiment.streams))


def recorded_runs(stream: str) -> list[RunSettings]:
    experiments = [experiment for experiment in EXPERIMENTS.values() if stream in experiment.streams]
    return distinct([run for experiment in experiments for _, run in experiment.runs("recorded", {})])
