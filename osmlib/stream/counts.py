"""How often each n-gram occurs in each review. An n-gram is known by a 64-bit key, so no vocabulary is kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

Keys = NDArray[np.uint64]
Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Counts:
    """A reviews × n-grams matrix. Its columns are the n-grams that occur, in the order of their keys."""

    keys: Keys
    matrix: csc_array

    @classmethod
    def of_occurrences(cls, keys: Keys, rows: NDArray[np.integer], reviews: int) -> Self:
        order = keys.argsort()
        counts = cls._of_sorted(
            keys[order], rows.astype(np.int32, copy=False)[order], np.ones(len(keys), np.int32), reviews
        )
        counts.matrix.sum_duplicates()
        counts.matrix.data = np.minimum(counts.matrix.data, np.iinfo(np.uint16).max).astype(np.uint16)
        return counts

    @classmethod
    def _of_sorted(cls, keys: Keys, rows: NDArray[np.int32], counts: NDArray, reviews: int) -> Self:
        starts = np.flatnonzero(np.concatenate([keys[:1] == keys[:1], keys[1:] != keys[:-1], [True]])).astype(np.int32)
        return cls(keys[starts[:-1]], csc_array((counts, rows, starts), shape=(reviews, len(starts) - 1)))

    @classmethod
    def from_arrays(cls, keys: Keys, starts: NDArray, rows: NDArray, counts: NDArray, reviews: NDArray) -> Self:
        return cls(keys, csc_array((counts, rows, starts), shape=(int(reviews[0]), len(keys))))

    def to_arrays(self) -> dict[str, NDArray]:
        matrix = self.matrix
        shape = np.array(matrix.shape[:1])
        return {
            "keys": self.keys,
            "starts": matrix.indptr,
            "rows": matrix.indices,
            "counts": matrix.data,
            "reviews": shape,
        }

    def columns(self, keys: Keys) -> csc_array:
        """The matrix for the given sorted keys; an n-gram that does not occur here gets an empty column."""
        shape = (self.matrix.shape[0], len(keys))
        places, found = locate(keys, self.keys)
        cut = self.matrix[:, places[found]]
        starts = cut.indptr[np.concatenate([[0], found.cumsum()])]
        return csc_array((cut.data, cut.indices, starts), shape=shape)

    def take(self, rows: Rows) -> "Entries":
        """The given distinct reviews, in the given order."""
        matrix = self.matrix
        new_row = np.full(matrix.shape[0], -1, np.int32)
        new_row[rows] = np.arange(len(rows))
        kept = np.flatnonzero((new_row >= 0).take(matrix.indices))
        columns = matrix.indptr.searchsorted(kept.astype(matrix.indptr.dtype), side="right") - 1
        return Entries(self.keys[columns], new_row[matrix.indices[kept]], matrix.data[kept], len(rows))

    @classmethod
    def stacked(cls, parts: Sequence["Entries"]) -> Self:
        """The reviews of all parts, one below the other, on the union of their n-grams."""
        parts = parts or [Entries(np.empty(0, np.uint64), np.empty(0, np.int32), np.empty(0, np.uint16), 0)]
        offsets = np.cumsum([0, *(part.reviews for part in parts)], dtype=np.int32)
        keys = np.concatenate([part.keys for part in parts])
        order = keys.argsort(kind="stable")  # merges the parts, which are sorted already
        rows = np.concatenate([part.rows + offset for part, offset in zip(parts, offsets, strict=False)])[order]
        counts = np.concatenate([part.counts for part in parts])[order]
        return cls._of_sorted(keys[order], rows, counts, int(offsets[-1]))


@dataclass(frozen=True)
class Entries:
    """The non-zero counts of some reviews, sorted by key: the form in which weeks are cheap to merge."""

    keys: Keys
    rows: NDArray[np.int32]
    counts: NDArray[np.uint16]
    reviews: int

    def columns(self, keys: Keys) -> csr_array:
        """The matrix for the given sorted keys."""
        places, found = locate(self.keys, keys)
        cells = (self.rows[found], places[found].astype(np.int32))
        return csr_array((self.counts[found], cells), shape=(self.reviews, len(keys)))


def locate(keys: Keys, among: Keys) -> tuple[Rows, NDArray[np.bool_]]:
    """Where each key stands among the sorted `among`, and whether it is there."""
    places = among.searchsorted(keys)
    return places, among.take(places, mode="clip") == keys if len(among) else np.zeros(len(keys), bool)
