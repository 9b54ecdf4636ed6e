"""The experiments that go past the papers. The first arm of each is the one that the others are compared with."""

from dataclasses import replace

from osmlib.runs.catalogue import EARLY, LATE
from osmlib.runs.experiments.experiment import Experiment
from osmlib.runs.study import ACQUISITION, AVAILABILITY, PAPER_STRATEGIES

# Learners that keep every label are costly, so they are refitted every fourth week, and compared on those weeks.
KEEP_EVERY_LABEL = ("logistic", "logistic_tuned", "frugal")
RARELY = {"refit_every": 4}
_RANDOM = {"strategy": "random"}
_FRUGAL = {"learner": "frugal", "strategy": "least_confident", **RARELY}
_LOGISTIC = {"learner": "logistic", **_RANDOM, **RARELY}
_LOW, _MIDDLE_AND_FULL = {"availabilities": (0.01, 0.1)}, {"availabilities": (0.1, 1.0)}
_DRIFTING = ("strong", "simulated-topic", "simulated-concept")

_LEARNERS = {
    f"{learner}, {strategy}": {
        "learner": learner,
        "strategy": strategy,
        **(RARELY if learner in KEEP_EVERY_LABEL else {}),
    }
    for learner in ("prior", "paper", *KEEP_EVERY_LABEL)
    for strategy in (("random",) if learner == "prior" else ("random", "least_confident"))
}
_STRATEGIES = (
    *PAPER_STRATEGIES,
    *(f"paced_{name}" for name in PAPER_STRATEGIES[1:]),
    "split",
    "probabilistic",
    "least_confident",
)
LABELLERS: dict[str, dict] = {
    "as in the paper": {},
    "away for a week at a time": {"absence": 1},
    "away for eight weeks at a time": {"absence": 8},
    "at work on weekdays": {"calendar": "WWWWW.."},
    "at work one week in three": {"calendar": "W" * 7 + "." * 14},
    "two weeks late": {"delay": 2},
    "wrong one time in ten": {"error_rate": 0.1},
    "away, weekdays, late and wrong": {"absence": 8, "calendar": "WWWWW..", "delay": 2, "error_rate": 0.1},
}
FREE_QUERIES: dict[str, dict] = {"unanswered queries are free": {"charge_unanswered": False}}
_SELF = {"self_training": 0.05}
_AFRESH: dict = {"variant": "baseline", "trigger": "weekly", "replace_share": 1.0}
_AT_CHANGES: dict = {"variant": "baseline", "trigger": "schedule"}
_NEVER: dict = {"variant": "default", "trigger": "ddm"}

_EXPERIMENTS = {
    "dissection": Experiment(
        AVAILABILITY,
        LATE,
        {"availabilities": (0.1, 0.3, 1.0)},
        {
            "the paper's learner": _RANDOM,
            "χ² inside the folds": {"selection": "fold", **_RANDOM},
            "no class weights": {"class_weight": "none", **_RANDOM},
            "window of 20 weeks": {"window": 20, **_RANDOM, **RARELY},
            "every label kept": {"window": "all", **_RANDOM, **RARELY},
            "logistic loss, no Platt": {"loss": "logistic", **_RANDOM},
        },
    ),
    "strategies": Experiment(
        AVAILABILITY,
        LATE,
        _MIDDLE_AND_FULL,
        {name: {"strategy": name} for name in _STRATEGIES}
        | {
            f"least_confident by {by}": {"strategy": "least_confident", "confidence": by}
            for by in ("margin", "max_posterior")
        },
    ),
    "updates": Experiment(
        AVAILABILITY,
        LATE,
        {"availabilities": 0.1},
        {
            name: {"strategy": "paced_variable", "updates": updates}
            for name, updates in {"once a week": 1, "7 times a week": 7, "100 times a week": 100}.items()
        },
    ),
    "labellers": Experiment(
        AVAILABILITY, LATE, {"availabilities": 0.1}, {name: _RANDOM | oracle for name, oracle in LABELLERS.items()}
    ),
    "labellers_frugal": Experiment(
        AVAILABILITY,
        LATE,
        {"availabilities": 0.1},
        {name: _FRUGAL | oracle for name, oracle in LABELLERS.items()},
        recorded_seeds=2,
    ),
    "charging": Experiment(
        AVAILABILITY,
        LATE,
        _LOW,
        {
            "every query costs": {"strategy": "variable"},
            **{name: {"strategy": "variable", **policy} for name, policy in FREE_QUERIES.items()},
        },
    ),
    "self_training": Experiment(
        AVAILABILITY, LATE, _LOW, {"oracle alone": _RANDOM, "with self-training": _RANDOM | _SELF}
    ),
    "self_training_frugal": Experiment(
        AVAILABILITY,
        LATE,
        {"availabilities": 0.01},
        {"oracle alone": _FRUGAL, "with self-training": _FRUGAL | _SELF},
        recorded_seeds=1,
    ),
    "disagreement": Experiment(
        AVAILABILITY,
        LATE,
        {"availabilities": 1.0},
        {
            name: {"error_rate": 0.1, "disagreement": rule, **_RANDOM, **_SELF}
            for name, rule in {"the oracle wins": "oracle", "both labels are dropped": "drop"}.items()
        },
    ),
    "swaps": Experiment(
        ACQUISITION,
        _DRIFTING,
        {"sizes": 1000},
        {"no swap": _NEVER}
        | {
            f"{share:.0%}, {name}": {"replace_share": share, "replace_position": position, **_AT_CHANGES}
            for position, name in {"least": "least important", "random": "at random", "most": "most important"}.items()
            for share in (0.1, 0.5, 0.9)
        }
        | {"all afresh each week": _AFRESH},
    ),
    "swaps_unreliable": Experiment(
        ACQUISITION,
        _DRIFTING,
        {"sizes": 1000, **_MIDDLE_AND_FULL},
        {
            name: {"budget": 0.1, **arm}
            for name, arm in {
                "no swap": _NEVER,
                "half, when DDM fires": {"variant": "baseline", "trigger": "ddm"},
                "half, at the changes": _AT_CHANGES,
                "all afresh each week": _AFRESH,
            }.items()
        },
    ),
    "learners_few": Experiment(AVAILABILITY, (*LATE, "strong"), _LOW, _LEARNERS),
    "learners_rest": Experiment(
        AVAILABILITY,
        (*LATE, "strong"),
        {},
        {name: {"availability": (0.0, 1.0), **arm} for name, arm in _LEARNERS.items()},
        recorded_seeds=1,
    ),
    "ceiling": Experiment(
        AVAILABILITY,
        LATE,
        {},
        {"frugal, every label": {"learner": "frugal", "budget": 1.0, "availability": 1.0, "refit_every": 8, **_RANDOM}},
        recorded_seeds=1,
    ),
    "penalty": Experiment(
        AVAILABILITY,
        ("yelp-late",),
        {},
        {f"C = {c}": {**_LOGISTIC, "c": c, "availability": 1.0, "refit_every": 8} for c in (3, 10, 30, 100)},
        recorded_seeds=1,
        is_for_any_stream=False,
    ),
    "ablation": Experiment(
        AVAILABILITY,
        LATE,
        _LOW,
        {
            "frugal": _FRUGAL,
            "without negation marks": {"without": "negation", **_FRUGAL},
            "without latent components": {"without": "latent", **_FRUGAL},
            "without lexicon sums": {"without": "lexicon", **_FRUGAL},
            "without ridge scores": {"without": "ridge", **_FRUGAL},
            "without the last three": {"without": "extras", **_FRUGAL},
            "with only 50 initial labels": {"initial_labels": 50, **_FRUGAL},
        },
        recorded_seeds=2,
    ),
    "confirmation": Experiment(
        AVAILABILITY,
        EARLY,
        {},
        {
            "logistic, random": {**_LOGISTIC, "availability": 1.0, "seed": 0},
            "logistic_tuned, random": {**_LOGISTIC, "learner": "logistic_tuned", "availability": 1.0, "seed": 0},
            "frugal, least_confident": {**_FRUGAL, "availability": (0.01, 0.1)},
        },
        is_for_any_stream=False,
    ),
}

# These are what the questions are about, so a book's parameters for the papers' grids leave them alone.
KEPT = ("learner", "strategy", "availability", "variant", "trigger")
BEYOND = {name: replace(experiment, keeps=KEPT) for name, experiment in _EXPERIMENTS.items()}
