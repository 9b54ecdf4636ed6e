"""A smaller matrix on which SGD takes the same steps.

In a small window most n-grams occur in one review only. SGD adds multiples of whole reviews to its weights, so the
weights of one review's own n-grams stay in proportion, and a single column can stand for them all.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from osmlib.learning.tfidf import Sparse, document_frequency, only_columns
from osmlib.stream.counts import Rows

WORTHWHILE_SHARE = 0.2  # of the matrix's entries


@dataclass(frozen=True)
class Merging:
    """N-gram t gets `share[t]` of the weight of column `column[t]`. `frequency` counts the reviews of each column."""

    frequency: NDArray
    column: Rows
    share: NDArray[np.float64]

    def weights(self, of_columns: NDArray[np.float64], terms: Rows) -> NDArray[np.float64]:
        """The weights of some n-grams, from those of the columns."""
        return of_columns.take(self.column.take(terms), axis=0) * self.share.take(terms)[:, np.newaxis]


def merge(counts: Sparse, terms: Rows) -> tuple[csr_array, Merging]:
    """The columns `terms`, merged. Rows keep their lengths and dot products.

    >>> merged, merging = merge(csc_array([[3, 4, 1, 7], [0, 0, 2, 0]]), np.array([0, 1, 2]))
    >>> merged.toarray().tolist(), merging.column.tolist(), merging.share.tolist()
    ([[1.0, 5.0, 0.0], [2.0, 0.0, 0.0]], [1, 1, 0], [0.6, 0.8, 1.0])
    """
    reviews, frequency = counts.shape[0], document_frequency(counts).take(terms)
    own, column, share = np.flatnonzero(frequency == 1), np.arange(len(terms)), np.ones(len(terms))
    if len(own) < WORTHWHILE_SHARE * frequency.sum():
        return only_columns(counts, terms).tocsr(), Merging(frequency, column, share)

    counts, others = counts.tocsc(), np.flatnonzero(frequency != 1)
    entries = counts.indptr.take(terms.take(own))
    rows, values = counts.indices.take(entries).astype(np.intp), counts.data.take(entries).astype(np.float64)
    lengths = np.sqrt(np.bincount(rows, values * values, reviews))
    column[others], column[own] = np.arange(len(others)), rows + len(others)
    share[own] = values / lengths.take(rows)

    kept, diagonal = counts[:, terms.take(others)], np.arange(reviews, dtype=np.int32)
    parts = (kept.data, lengths), (kept.indices, diagonal), (kept.indptr, diagonal + (kept.nnz + 1))
    merged = csc_array(tuple(map(np.concatenate, parts)), shape=(reviews, len(others) + reviews))
    return merged.tocsr(), Merging(document_frequency(merged), column, share)
