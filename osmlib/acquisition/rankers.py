"""ALF, the 2019 paper's feature rankers. Each scores the columns of a count matrix; higher is more telling."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

from osmlib.learning.selection import Scores, score_by_class
from osmlib.learning.tfidf import with_values
from osmlib.stream.weeks import Labels

Ranker = Callable[[csc_array, Labels], Scores]


def gini(counts: csc_array, labels: Labels) -> Scores:
    """The sum over the classes of P(term | class)² · P(class | term)².

    >>> gini(csc_array([[2, 1], [0, 1], [0, 1]]), np.array([0, 1, 2])).round(4).tolist()
    [1.0, 0.3333]
    """

    def formula(having: NDArray, sizes: NDArray) -> Scores:
        return np.square(_share(having, sizes) * _share(having, having.sum(axis=0))).sum(axis=0)

    return score_by_class(_presence(counts), labels, formula)


def dfs(counts: csc_array, labels: Labels) -> Scores:
    """The sum over the classes of P(class | term) / (1 + P(no term | class) + P(term | another class)).

    >>> dfs(csc_array([[2, 1], [0, 1], [0, 1]]), np.array([0, 1, 2])).tolist()
    [1.0, 0.5]
    """

    def formula(having: NDArray, sizes: NDArray) -> Scores:
        anywhere = having.sum(axis=0)
        doubt = 1 + _share(sizes - having, sizes) + _share(anywhere - having, len(labels) - sizes)
        return (_share(having, anywhere) / doubt).sum(axis=0)

    return score_by_class(_presence(counts), labels, formula)


def _presence(counts: csc_array) -> csc_array:
    """1 where a review has a term, so that sums count reviews."""
    return with_values(counts, np.ones(counts.nnz, np.int8))


def _share(part: NDArray, whole: NDArray) -> NDArray:
    """Nothing out of nothing counts as 0."""
    return part / np.maximum(whole, 1)
