"""The experiments that replicate the two papers."""

from osmlib.runs.catalogue import REAL, SPLICED
from osmlib.runs.experiments.experiment import Experiment
from osmlib.runs.study import ACQUISITION, AVAILABILITY, PAPER_VARIANTS
from osmlib.settings.runs import LabelSettings

COMPARED_AVAILABILITIES = (0.01, 0.05, 0.1, 0.3, 0.7, 1.0)
_FEWER = {"availabilities": (*COMPARED_AVAILABILITIES, 0.4)}
_STREAMS_2018 = (*REAL, *SPLICED)
_EVERY_LABEL = dict(LabelSettings(budget=1.0))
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
        {"availabilities": (0.01, 0.03, 0.05)},
        {rule: {"window_rule": rule, "strategy": "random"} for rule in ("newest", "authors")},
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
        {"never": {"variant": "default", "trigger": "ddm"}}
        | {trigger: {"variant": "baseline", "trigger": trigger} for trigger in ("ddm", "adwin", "schedule", "weekly")},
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
