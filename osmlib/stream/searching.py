"""Faster forms of NumPy's `argsort` and `searchsorted`, with the same results. Runs spend much of their time here."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray


def sorted_with_order(keys: NDArray[np.uint64]) -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
    """The keys in order, and their stable argsort.

    NumPy sorts values much faster than it finds their order, so each key's lowest bits make way for its position.

    >>> [each.tolist() for each in sorted_with_order(np.array([9, 2, 9, 1], np.uint64))]
    [[1, 2, 9, 9], [3, 1, 0, 2]]
    """
    low_bits = np.uint64(2 ** len(keys).bit_length() - 1)
    packed = keys & ~low_bits
    packed |= np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    packed &= low_bits
    order = packed.view(np.int64)
    keys = keys.take(order)
    if (keys[1:] < keys[:-1]).any():  # some differ in those bits alone
        mended = keys.argsort(kind="stable")
        return keys.take(mended), order.take(mended)
    return keys, order


def key_finder(among: NDArray[np.uint64]) -> Callable[[NDArray[np.uint64]], NDArray[np.intp]]:
    """`among.searchsorted`. Keys are hashes, so their top bits say to within a few places where they stand."""
    if len(among) < 1024:
        return among.searchsorted
    bits = len(among).bit_length() - 2
    sizes = np.bincount((among >> (64 - bits)).view(np.int64), minlength=2**bits)
    firsts = (sizes.cumsum() - sizes).astype(np.int32)

    def find(keys: NDArray[np.uint64]) -> NDArray[np.intp]:
        places = firsts.take((keys >> (64 - bits)).view(np.int64)).astype(np.intp)
        for step in (4, 2, 1):
            places += (among[step - 1 :].take(places, mode="clip") < keys) * step
        further = np.flatnonzero(among.take(places, mode="clip") < keys)
        places[further] = among.searchsorted(keys[further])
        return places

    return find


def run_finder(starts: NDArray) -> Callable[[NDArray[np.intp]], NDArray]:
    """`starts.searchsorted(positions, "right") - 1` for rising `starts`, by counting bits: one marks each start."""
    is_start = np.zeros(starts[-1] + 1, bool)
    is_start[starts] = True
    marks = np.packbits(is_start, bitorder="little")
    through = np.bitwise_count(marks).cumsum(dtype=np.int32) - 1

    def find(positions: NDArray[np.intp]) -> NDArray:
        byte = positions >> 3
        return through.take(byte) - np.bitwise_count(marks.take(byte) >> 1 >> (positions & 7))

    return find
