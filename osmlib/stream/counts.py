"""How often each n-gram occurs in each review. An n-gram is known by a 64-bit key, so no vocabulary is kept."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from osmlib.stream.searching import key_finder, run_finder, sorted_with_order

Keys = NDArray[np.uint64]
Rows = NDArray[np.intp]

# Once glibc has freed a block this large it reuses smaller ones, so each week's arrays need no fresh pages.
np.empty(30 * 2**20, np.uint8)


@dataclass(frozen=True)
class Counts:
    """A reviews × n-grams matrix. Its columns are the n-grams that occur, in the order of their keys."""

    keys: Keys
    matrix: csc_array

    @classmethod
    def of_occurrences(cls, keys: Keys, rows: NDArray[np.integer], reviews: int) -> Self:
        keys, order = sorted_with_order(keys)
        counts = cls._of_sorted(
            keys, rows.astype(np.int32, copy=False).take(order), np.ones(len(keys), np.int32), reviews
        )
        counts.matrix.sum_duplicates()
        counts.matrix.data = np.minimum(counts.matrix.data, np.iinfo(np.uint16).max).astype(np.uint16)
        return counts

    @classmethod
    def _of_sorted(cls, keys: Keys, rows: NDArray[np.int32], counts: NDArray, reviews: int) -> Self:
        starts = np.flatnonzero(np.concatenate([keys[:1] == keys[:1], keys[1:] != keys[:-1], [True]]))
        matrix = csc_array((counts, rows, starts.astype(np.int32)), shape=(reviews, len(starts) - 1))
        return cls(keys.take(starts[:-1]), matrix)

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

    def columns(self, keys: Keys) -> "Cut":
        """The counts of the given sorted keys."""
        places, found = locate(keys, self.keys, self._place_of)
        present = np.flatnonzero(found)
        return Cut(present, self.matrix[:, places.take(present)], len(keys))

    def take(self, rows: Rows) -> "Entries":
        """The given distinct reviews, in the given order."""
        matrix = self.matrix
        new_row = np.full(matrix.shape[0], -1, np.int32)
        new_row[rows] = np.arange(len(rows))
        if len(rows) == len(new_row):
            keys = self.keys.repeat(np.diff(matrix.indptr))
            return Entries(keys, new_row.take(matrix.indices), matrix.data, len(rows))
        kept = np.flatnonzero((new_row >= 0).take(matrix.indices))
        keys, new_rows = self.keys.take(self._column_of(kept)), new_row.take(matrix.indices.take(kept))
        return Entries(keys, new_rows, matrix.data.take(kept), len(rows))

    @cached_property
    def _column_of(self) -> Callable[[Rows], NDArray]:
        return run_finder(self.matrix.indptr)

    @cached_property
    def _place_of(self) -> Callable[[Keys], Rows]:
        return key_finder(self.keys)

    @classmethod
    def stacked(cls, parts: Sequence["Entries"]) -> Self:
        """The reviews of all parts, one below the other, on the union of their n-grams."""
        parts = parts or [Entries(np.empty(0, np.uint64), np.empty(0, np.int32), np.empty(0, np.uint16), 0)]
        offsets = np.cumsum([0, *(part.reviews for part in parts)], dtype=np.int32)
        keys, order = sorted_with_order(np.concatenate([part.keys for part in parts]))
        rows = np.concatenate([part.rows + offset for part, offset in zip(parts, offsets, strict=False)]).take(order)
        counts = np.concatenate([part.counts for part in parts]).take(order)
        return cls._of_sorted(keys, rows, counts, int(offsets[-1]))


@dataclass(frozen=True)
class Cut:
    """A week's counts of `width` n-grams. Most do not occur in it, so `matrix` has columns only for those `present`."""

    present: Rows
    matrix: csc_array
    width: int

    def widened(self) -> csr_array:
        """The matrix with a column for each n-gram."""
        narrow = self.matrix.tocsr()
        columns = self.present.astype(np.int32).take(narrow.indices)
        return csr_array((narrow.data, columns, narrow.indptr), shape=(narrow.shape[0], self.width))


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


def locate(keys: Keys, among: Keys, search: Callable[[Keys], Rows] | None = None) -> tuple[Rows, NDArray[np.bool_]]:
    """Where each key stands among the sorted `among`, and whether it is there. `search` is a faster way to look."""
    places = (search or among.searchsorted)(keys)
    return places, among.take(places, mode="clip") == keys if len(among) else np.zeros(len(keys), bool)
