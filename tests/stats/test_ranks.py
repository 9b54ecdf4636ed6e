import numpy as np
import pandas as pd
import pytest
import scikit_posthocs
from matplotlib.figure import Figure
from scipy import stats

import osmlib
from osmlib.report.figures.ranks import draw_diagram
from osmlib.stats.ranks import Ranking


def bars(ranking):
    axes = Figure().subplots()
    draw_diagram(axes, ranking)
    return [(line.get_xdata().tolist(), line.get_ydata()[0]) for line in axes.lines if line.get_gid() == "group"]


@pytest.mark.parametrize("seed", range(3))
def test_without_ties_it_agrees_with_scipy_and_scikit_posthocs(seed):
    losses = np.random.default_rng(seed).random((12, 5)) + np.arange(5) / 10
    ranking = osmlib.compare(losses)
    friedman = stats.friedmanchisquare(*losses.T).statistic
    assert ranking.friedman == pytest.approx(friedman)
    assert ranking.p_value == pytest.approx(stats.f.sf(11 * friedman / (48 - friedman), 4, 44))
    np.testing.assert_allclose(ranking.nemenyi(), scikit_posthocs.posthoc_nemenyi_friedman(losses), atol=1e-3)


def test_the_two_extremes():
    assert osmlib.compare(np.ones((5, 3))).p_value == 1
    assert osmlib.compare([[1, 2, 3]] * 5).p_value == 0


def test_ties_share_their_rank_without_a_correction():
    ranking = osmlib.compare([[1, 1, 2], [1, 2, 3]])
    assert ranking.mean_ranks.tolist() == [1.25, 1.75, 3] and ranking.friedman == pytest.approx(3.25)


def test_exactly_one_bar_joins_the_two_that_do_not_differ():
    ranking = osmlib.compare(pd.DataFrame([[0.1, 0.2, 0.3, 0.4], [0.1, 0.3, 0.2, 0.4]] * 10, columns=list("ABCD")))
    assert ranking.mean_ranks.tolist() == [1, 2.5, 2.5, 4] and round(ranking.critical_difference, 4) == 1.0488
    assert ranking.groups == [["B", "C"]] and [span for span, _ in bars(ranking)] == [[2.5, 2.5]]


def test_overlapping_groups_get_bars_at_different_heights():
    (first, height), (second, other_height) = bars(
        Ranking(pd.Series({"A": 1.2, "B": 2.0, "C": 2.8}), 0, 0, 0, 1.0, 0.05, 9)
    )
    assert (first, second) == ([1.2, 2.0], [2.0, 2.8]) and height != other_height


@pytest.mark.parametrize(
    ("losses", "message"),
    [([[1, 2]], "two blocks"), ([[1, np.nan], [1, 2]], "lacks a loss"), ([["a", "b"]] * 2, "numbers")],
)
def test_bad_tables_are_named(losses, message):
    with pytest.raises(ValueError, match=message):
        osmlib.compare(losses)


def test_blocks_are_two_calendar_months_and_average_the_seeds():
    weeks = pd.to_datetime(["2020-01-06", "2020-02-24", "2020-03-02"] * 2)
    scores = pd.DataFrame({"model": "a", "seed": [0, 0, 0, 1, 1, 1], "week": weeks, "log_loss": [1, 2, 5, 3, 4, 7]})
    assert osmlib.two_month_blocks(scores, "model")["a"].to_dict() == {
        pd.Timestamp("2020-01-01"): 2.5,
        pd.Timestamp("2020-03-01"): 6,
    }
