"""The book's experiments. The notebooks show them and the recorder records them, so the two cannot drift apart."""

from osmlib.runs.experiments.beyond import BEYOND
from osmlib.runs.experiments.papers import PAPERS
from osmlib.runs.grid import distinct
from osmlib.settings.runs import RunSettings

EXPERIMENTS = PAPERS | BEYOND
RECORDED_STREAMS = tuple(dict.fromkeys(name for experiment in EXPERIMENTS.values() for name in experiment.streams))


def recorded_runs(stream: str) -> list[RunSettings]:
    experiments = [experiment for experiment in EXPERIMENTS.values() if stream in experiment.streams]
    return distinct([run for experiment in experiments for _, run in experiment.runs("recorded", {})])
