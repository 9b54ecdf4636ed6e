"""A smaller matrix on which SGD takes the same steps.

In a small window most n-grams occur in one review only. SGD adds multiples of whole reviews to its weights, so the
weights of one review's own n-grams stay in proportion, and a single column can stand for them all.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from osmlib.learning.tfidf import Sparse

WORTHWHILE_SHARE = 0.2  # of the matrix's entries


@dataclass(frozen=True)
class Merged:
    """N-gram t gets `share[t]` of the weight of column `column[t]`. Rows keep their lengths and dot products.

    >>> merged = Merged.of(csc_array([[3, 4, 1], [0, 0, 2]]), np.array([1, 1, 2]))
    >>> merged.counts.toarray().tolist(), merged.column.tolist(), merged.share.tolist()
    ([[1.0, 5.0, 0.0], [2.0, 0.0, 0.0]], [1, 1, 0], [0.6, 0.8, 1.0])
    """

    counts: csr_array
    frequency: NDArray
    column: NDArray[np.intp]
    share: NDArray[np.float64]

    @classmethod
    def of(cls, counts: Sparse, frequency: NDArray) -> Self:
        """`frequency` is the number of reviews in which each n-gram occurs."""
        reviews, width = counts.shape
        own, column, share = np.flatnonzero(frequency == 1), np.arange(width), np.ones(width)
        if len(own) < WORTHWHILE_SHARE * counts.nnz:
            return cls(counts.tocsr(), frequency, column, share)

        counts, others = counts.tocsc(), np.flatnonzero(frequency != 1)
        entries = counts.indptr.take(own).astype(np.intp)
        rows, values = counts.indices.take(entries).astype(np.intp), counts.data.take(entries).astype(np.float64)
        lengths = np.sqrt(np.bincount(rows, values * values, reviews))
        column[others], column[own] = np.arange(len(others)), rows + len(others)
        share[own] = values / lengths.take(rows)

        kept, diagonal = counts[:, others], np.arange(reviews, dtype=np.int32)
        parts = (kept.data, lengths), (kept.indices, diagonal), (kept.indptr, diagonal + (kept.nnz + 1))
        merged = csc_array(tuple(map(np.concatenate, parts)), shape=(reviews, len(others) + reviews))
        return cls(merged.tocsr(), np.diff(merged.indptr), column, share)

    def weights(self, of_columns: NDArray[np.float64], terms: NDArray[np.intp]) -> NDArray[np.float64]:
        """The weights of some n-grams, from those of the columns."""
        return of_columns.take(self.column.take(terms), axis=0) * self.share.take(terms)[:, np.newaxis]
