"""TF-IDF as scikit-learn defines it: smoothed IDF, then rows of unit length."""

from copy import copy
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

Sparse: TypeAlias = csr_array | csc_array


@dataclass(frozen=True)
class TfIdf:
    idf: NDArray[np.float64]

    @classmethod
    def of_frequency(cls, frequency: NDArray, reviews: int) -> Self:
        return cls(np.log((1 + reviews) / (1 + frequency)) + 1)

    @classmethod
    def fit(cls, counts: Sparse) -> Self:
        return cls.of_frequency(document_frequency(counts), counts.shape[0])

    def transform(self, counts: Sparse) -> csr_array:
        counts = counts.tocsr()
        weighted = self._weighted(counts)
        weighted.data /= np.repeat(_lengths(weighted), np.diff(counts.indptr))
        return weighted

    def times(self, counts: Sparse, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        """`transform(counts) @ weights`, without turning a column-major week into rows."""
        weighted = self._weighted(counts)
        return weighted @ weights / _lengths(weighted)[:, np.newaxis]

    def _weighted(self, counts: Sparse) -> Sparse:
        values = (
            self.idf.take(counts.indices) if counts.format == "csr" else np.repeat(self.idf, np.diff(counts.indptr))
        )
        values *= counts.data
        return with_values(counts, values)


def document_frequency(counts: Sparse) -> NDArray[np.integer]:
    return np.diff(counts.indptr) if counts.format == "csc" else np.bincount(counts.indices, minlength=counts.shape[1])


def _lengths(matrix: Sparse) -> NDArray[np.float64]:
    """The length of each row, with 1 for an empty one."""
    squares = with_values(matrix, np.square(matrix.data)) @ np.ones(matrix.shape[1])
    return np.sqrt(np.where(squares > 0, squares, 1))


def with_values(matrix: Sparse, values: NDArray) -> Sparse:
    """A matrix with other values in the same places."""
    twin = copy(matrix)  # shallow, and without the constructor's checks
    twin.data = values
    return twin


def sublinear(counts: Sparse) -> Sparse:
    return with_values(counts, 1 + np.log(counts.data, dtype=np.float64))
