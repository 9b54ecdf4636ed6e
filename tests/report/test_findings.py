import numpy as np
import pandas as pd
import pytest

from osmlib.report.findings import beyond, claims
from osmlib.report.request import Request
from osmlib.stats.claims import ACQUISITION_CLAIMS


def test_a_swap_during_the_warm_up_counts_as_a_swap():
    request = Request({"streams": "strong"})
    scores = request.results("variants")
    only_early = scores.assign(replaced=(scores["number"] == 3) * 100)
    for runs, are_identical in [(only_early, False), (scores.assign(replaced=0), True)]:
        _, contrasts = claims.judged(request, ACQUISITION_CLAIMS, runs)
        assert set(contrasts["note"].str.startswith("nothing was swapped")) == {are_identical}


@pytest.mark.parametrize(
    ("paper", "inside", "finding"),
    [
        (0.2, 0.05, "removes 75% of the harm"),
        (0.2, -0.05, "removes all of it"),
        (0.2, 0.3, "removes none of it"),
        (-0.2, 0.3, "nothing to explain"),
    ],
)
def test_the_harm_of_more_labels_is_told_as_it_is(paper, inside, finding):
    scores = pd.DataFrame(
        {"arm": arm, "availability": availability, "week": week, "log_loss": 1 + (availability == 1) * harm}
        for arm, harm in {"paper": paper, "inside": inside}.items()
        for availability in (0.3, 1)
        for week in np.arange(30)
    )
    assert finding in beyond.more_labels(scores.assign(stream="some", seed=0, settled=True))


@pytest.mark.parametrize(
    ("verdicts", "words"),
    [
        (["holds"] * 3, "**holds** on all 3 streams"),
        (["holds", "fails", "holds"], "**holds** on a and c, and **fails** on b"),
        (["not applicable"] * 3, "cannot be tested on these streams"),
    ],
)
def test_verdicts_in_words(verdicts, words):
    assert claims.in_words(pd.DataFrame({"claim": "1", "stream": list("abc"), "verdict": verdicts}), "1") == words
