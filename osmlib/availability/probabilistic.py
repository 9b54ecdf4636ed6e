"""Probabilistic active learning on a stream, after Kottke, Krempl and Spiliopoulou (2015)."""

from bisect import bisect_left, insort
from collections import deque
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from osmlib.availability.offer import Offer
from osmlib.learning.past import PerBatch
from osmlib.learning.tfidf import TfIdf
from osmlib.learning.window import Window
from osmlib.learning.windowed import ngram_entries
from osmlib.stream.counts import Counts
from osmlib.stream.ngrams import ngram_counts


def expected_gain(label_counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """How much one more label is expected to raise the accuracy near each review, under a flat prior.

    `label_counts[i, c]` is the weight of the labels of class c near review i.

    >>> expected_gain(np.array([[0.0, 0, 0], [0, 0, 5]])).round(4).tolist()
    [0.1667, 0.0]
    """
    counts = label_counts + 1
    total = counts.sum(axis=1)
    # A label gains only if it puts another class ahead of the leading one.
    *others, lead = np.sort(counts, axis=1).T
    return sum(other * np.maximum(other + 1 - lead, 0) for other in others) / (total * (total + 1))


class BalancedQuantileFilter:
    """Asks for the most useful share of recent reviews, with a lower bar while it has asked too little."""

    def __init__(self, budget: float, length: int = 100, tolerance: int = 50) -> None:
        self._budget, self._length, self._tolerance = budget, length, tolerance
        self._recent: deque[float] = deque()
        self._ordered: list[float] = []
        self._seen = self._asked = 0

    def wants_label(self, usefulness: float) -> bool:
        ordered = self._ordered
        self._recent.append(usefulness)
        insort(ordered, usefulness)
        if len(ordered) > self._length:
            del ordered[bisect_left(ordered, self._recent.popleft())]
        below, between = divmod((1 - self._budget) * (len(ordered) - 1), 1)
        low, high = ordered[int(below)], ordered[min(int(below) + 1, len(ordered) - 1)]
        self._seen += 1
        in_hand = self._budget * self._seen - self._asked
        wanted = usefulness >= low + between * (high - low) - (ordered[-1] - ordered[0]) * in_hand / self._tolerance
        self._asked += wanted
        return wanted


class Probabilistic:
    """The labels near a review are the model's probabilities times its summed cosine similarity to the window."""

    def __init__(self, budget: float, window: Window) -> None:
        self._filter = BalancedQuantileFilter(budget)
        self._window = window
        self._entries = PerBatch(ngram_entries)

    def choose(self, offer: Offer) -> Iterator[int]:
        labelled = Counts.stacked(self._entries(self._window(offer.past)))
        counts = labelled.matrix.tocsr()
        tfidf = TfIdf.fit(counts)
        centre = tfidf.transform(counts).sum(axis=0)[:, np.newaxis]
        cut = ngram_counts(offer.week).columns(labelled.keys)
        nearby = tfidf.only(cut.present).times(cut.matrix, centre[cut.present])[offer.part]
        gains = expected_gain(offer.probabilities * nearby).tolist()
        return (row for row, gain in enumerate(gains) if self._filter.wants_label(gain))
