"""Scoring n-grams by chi-square, and choosing the best by any score."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

from osmlib.stream.counts import Rows
from osmlib.stream.weeks import Labels

Scores = NDArray[np.float64]


def class_sums(counts: csc_array, labels: Labels) -> NDArray[np.float64]:
    """Entry `[c, t]` is the sum of column t over the reviews of class c."""
    # Each entry moves to the row of its class, and SciPy adds up those that meet there.
    by_class = counts.data.astype(np.int32), labels.astype(np.int32).take(counts.indices), counts.indptr
    return csc_array(by_class, shape=(3, counts.shape[1])).toarray().astype(np.float64, order="C")


def chi_square(counts: csc_array, labels: Labels) -> Scores:
    """Chi-square on term counts, as in scikit-learn, with 0 where that is undefined.

    >>> chi_square(csc_array([[3, 0], [0, 0], [0, 0]]), np.array([0, 1, 2])).tolist()
    [6.0, 0.0]
    """
    observed = class_sums(counts, labels)
    totals = observed.sum(axis=0)
    # Σ (o − e)² / e with e = share × total, rearranged to spare passes. An empty class has o = 0 and adds nothing.
    inverse_shares = len(labels) / np.maximum(np.bincount(labels, minlength=3), 1)
    observed *= observed
    observed *= inverse_shares[:, np.newaxis]
    scores = observed.sum(axis=0)
    scores /= np.maximum(totals, 1)
    scores -= totals
    return scores


def best(scores: Scores, frequency: NDArray, count: int) -> Rows:
    """The positions of the `count` highest scores, ascending. Ties go to the more frequent, then to the earlier.

    >>> best(np.array([1.0, 5.0, 1.0, 1.0]), np.array([1, 1, 2, 1]), 3).tolist()
    [0, 1, 2]
    """
    if not 0 < count < len(scores):
        return np.arange(min(max(count, 0), len(scores)))
    lowest = np.sort(scores)[-count]  # with this many ties, faster than a partition
    chosen = scores > lowest
    tied = np.flatnonzero(scores == lowest)
    chosen[tied[np.argsort(-frequency[tied], kind="stable")[: count - np.count_nonzero(chosen)]]] = True
    return np.flatnonzero(chosen)
