"""Scoring n-grams by chi-square, and choosing the best by any score."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

from osmlib.stream.counts import Rows
from osmlib.stream.weeks import Labels

Scores = NDArray[np.float64]
BLOCK = 2**14  # columns whose arithmetic fits in the processor's cache


def score_by_class(counts: csc_array, labels: Labels, formula: Callable[[NDArray, NDArray], Scores]) -> Scores:
    """Each column's `formula(sums, sizes)`, where `sums[c, t]` adds up column t over the `sizes[c, 0]` of class c."""
    # Each entry moves to the row of its class, and SciPy adds up those that meet there.
    by_class = counts.data.astype(np.int32), labels.astype(np.int32).take(counts.indices), counts.indptr
    sums, scores = csc_array(by_class, shape=(3, counts.shape[1])).toarray(), np.empty(counts.shape[1])
    sizes = np.bincount(labels, minlength=3)[:, np.newaxis]
    for start in range(0, len(scores), BLOCK):
        block = slice(start, start + BLOCK)
        scores[block] = formula(sums[:, block].astype(np.float64, order="C"), sizes)
    return scores


def chi_square(counts: csc_array, labels: Labels) -> Scores:
    """Chi-square on term counts, as in scikit-learn, with 0 where that is undefined.

    >>> chi_square(csc_array([[3, 0], [0, 0], [0, 0]]), np.array([0, 1, 2])).tolist()
    [6.0, 0.0]
    """

    def formula(observed: NDArray, sizes: NDArray) -> Scores:
        # Σ (o − e)² / e with e = share × total, rearranged to spare passes. An empty class has o = 0 and adds nothing.
        totals, inverse_shares = observed.sum(axis=0), len(labels) / np.maximum(sizes, 1)
        return (observed * observed * inverse_shares).sum(axis=0) / np.maximum(totals, 1) - totals

    return score_by_class(counts, labels, formula)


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
