"""TF-IDF as scikit-learn defines it: smoothed IDF, then rows of unit length."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

Sparse = csr_array | csc_array


@dataclass(frozen=True)
class TfIdf:
    idf: NDArray[np.float64]

    @classmethod
    def of_frequency(cls, document_frequency: NDArray, reviews: int) -> Self:
        return cls(np.log((1 + reviews) / (1 + document_frequency)) + 1)

    @classmethod
    def fit(cls, counts: csr_array) -> Self:
        return cls.of_frequency(np.bincount(counts.indices, minlength=counts.shape[1]), counts.shape[0])

    def transform(self, counts: Sparse) -> csr_array:
        counts = counts.tocsr()
        values = self.idf.take(counts.indices)
        values *= counts.data
        values /= np.repeat(self._lengths(counts), np.diff(counts.indptr))
        return csr_array((values, counts.indices, counts.indptr), shape=counts.shape)

    def times(self, counts: Sparse, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        """`transform(counts) @ weights`, without building the transformed matrix."""
        return counts @ (weights * self.idf[:, np.newaxis]) / self._lengths(counts)[:, np.newaxis]

    def _lengths(self, counts: Sparse) -> NDArray[np.float64]:
        squares = with_values(counts, np.square(counts.data, dtype=np.float64)) @ np.square(self.idf)
        return np.sqrt(np.where(squares > 0, squares, 1))


def with_values(matrix: Sparse, values: NDArray) -> Sparse:
    """A matrix with other values in the same places."""
    return type(matrix)((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def sublinear(counts: Sparse) -> Sparse:
    return with_values(counts, 1 + np.log(counts.data, dtype=np.float64))
