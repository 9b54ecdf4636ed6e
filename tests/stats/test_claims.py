from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from osmlib.runs.experiments.papers import HALF_VARIANTS
from osmlib.runs.study import PAPER_STRATEGIES, PAPER_VARIANTS
from osmlib.stats.claims import ACQUISITION_CLAIMS, AVAILABILITY_CLAIMS, Evidence
from osmlib.stats.intervals import Estimate, estimate
from osmlib.stats.scorecard import judge_claims
from osmlib.stats.verdicts import judge


@pytest.mark.parametrize(("weeks", "seeds", "seed_spread"), [(100, 1, 0), (50, 3, 0), (100, 3, 0.5), (24, 3, 0)])
def test_intervals_cover_the_truth_on_autocorrelated_weeks(weeks, seeds, seed_spread):
    rng, covered = np.random.default_rng(0), []
    for _ in range(400):
        shared, *own = lfilter([1], [1, -0.5], rng.normal(size=(seeds + 1, weeks + 20)))[:, 20:]
        low, high = estimate(shared + np.array(own) + rng.normal(0, seed_spread, (seeds, 1))).interval()
        covered.append(low < 0 < high)
    assert 0.91 < np.mean(covered) < 0.99


def test_too_few_weeks_give_no_interval():
    assert estimate(np.arange(5.0)[np.newaxis]).interval() == (-np.inf, np.inf)


@pytest.mark.parametrize(
    ("form", "value", "error", "contrasts", "verdict"),
    [
        ("better", -0.021, 0.01, 1, "holds"),
        ("better", -0.021, 0.01, 3, "undecided"),
        ("better", -0.019, 0.01, 1, "undecided"),
        ("better", 0.021, 0.01, 1, "fails"),
        ("comparable", 0.003, 0.01, 1, "holds"),
        ("comparable", 0.004, 0.01, 1, "undecided"),
        ("comparable", -0.037, 0.01, 1, "fails"),
        ("no worse", -0.037, 0.01, 1, "holds"),
        ("no worse", 0.037, 0.01, 1, "fails"),
        ("different", 0.021, 0.01, 1, "holds"),
        ("different", 0, 0.01, 1, "fails"),
    ],
)
def test_verdict_rules(form, value, error, contrasts, verdict):
    assert judge(form, Estimate(value, ((error**2, 1e9),)), contrasts)[0] == verdict


def table(loss, **factors):
    """Sixty weeks of made-up scores with a little noise."""
    factors |= {"seed": range(3), "week": range(60)}
    scores = pd.DataFrame(product(*factors.values()), columns=list(factors))
    losses = loss(scores) + np.random.default_rng(0).normal(0, 0.003, len(scores))
    return scores.assign(log_loss=losses, held_out_log_loss=losses, window_labels=100)


def of_2018(loss):
    return table(loss, strategy=PAPER_STRATEGIES, availability=(0.01, 0.05, 0.1, 0.3, 0.4, 0.7, 1.0))


def verdicts(claims, *evidence):
    return judge_claims(claims, Evidence(*evidence))[0].set_index("claim")["verdict"].to_dict()


def test_a_world_that_is_as_the_2018_paper_says():
    steady, drifting = (
        of_2018(lambda s: 1 - s.week / 200 + s.availability * (1 - s.week / 60) / 5),
        of_2018(lambda s: 1 + s.availability / 5),
    )
    holding = dict.fromkeys(["1", "2", "3", "4", "5", "6a", "6b"], "holds")
    assert verdicts(AVAILABILITY_CLAIMS, steady, False) == holding | dict.fromkeys(["3", "6b"], "not applicable")
    assert verdicts(AVAILABILITY_CLAIMS, drifting, True, steady) == holding | {"6a": "not applicable"}


def test_a_world_that_is_not():
    scores = of_2018(
        lambda s: 1 + s.week / 200 - s.availability * (s.week + 10) / 100 - (s.strategy == "fixed") / 10 + s.week / 100
    )
    judged = verdicts(AVAILABILITY_CLAIMS, scores, False, scores)
    assert judged == dict.fromkeys(judged, "fails") | {"4": "holds"}


def test_a_partial_grid_cannot_make_a_claim_hold_and_few_labels_are_flagged():
    scores = of_2018(lambda s: 1 + s.availability).query("strategy != 'fixed'").assign(window_labels=12)
    summary = judge_claims(AVAILABILITY_CLAIMS, Evidence(scores, False))
    assert summary[0].set_index("claim").loc["1", ["verdict", "note"]].tolist() == [
        "undecided",
        "needs runs or weeks that these results lack; starved of labels",
    ]
    assert set(summary[1]["note"]) == {"starved of labels"}


def test_the_2019_claims_in_both_forms_and_without_alarms():
    offsets = {"default": 0.1, "oracle_dfs": -0.01, "oracle_dfs_half": 0.05}
    scores = table(
        lambda s: 1 - s["size"] / 1e5 + s.variant.map(offsets).fillna(0),
        variant=PAPER_VARIANTS + HALF_VARIANTS,
        size=(500, 5000),
    )
    judged = verdicts(ACQUISITION_CLAIMS, scores.assign(replaced=9), True)
    assert judged == dict.fromkeys(judged, "holds") | {"8h": "fails", "9h": "fails"}
    identical = scores.assign(replaced=0, log_loss=1.0, held_out_log_loss=1.0)
    assert set(verdicts(ACQUISITION_CLAIMS, identical, True).values()) == {"undecided"}
