"""Logistic regression on every label so far, which starts each fit from the last one's weights."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from osmlib.learning.classifiers import class_frequencies, for_all_classes
from osmlib.learning.past import Batch, Model, Past, PerBatch, Probabilities, labels_of
from osmlib.learning.tfidf import TfIdf, sublinear
from osmlib.stream.counts import Counts, Entries, Keys, locate
from osmlib.stream.ngrams import ngram_counts
from osmlib.stream.weeks import Labels, Week

PLAIN_C = 100.0
TUNED_C = 30.0  # the best at availability 1 in the book's sweep on yelp-late


@dataclass(frozen=True)
class Softmax:
    """A fitted multinomial model. `weights` has a row for each feature and a column for each of `classes`."""

    weights: NDArray[np.float64]
    intercepts: NDArray[np.float64]
    classes: NDArray
    training_size: int

    def probabilities(self, scores: NDArray[np.float64]) -> Probabilities:
        """From the features times the weights."""
        return for_all_classes(softmax(scores + self.intercepts, axis=1), self.classes, self.training_size)


class WarmLogistic:
    """Features are known by sorted keys, so that weights carry over while the vocabulary grows."""

    def __init__(self, c: float) -> None:
        self._c = c
        self._last: tuple[Keys, Softmax] | None = None

    def fit(self, features: csr_array, keys: Keys, labels: Labels) -> Softmax:
        classes = np.unique(labels)
        if len(classes) < 2 or not len(keys):
            shares = class_frequencies(np.bincount(labels, minlength=3))
            return Softmax(np.zeros((len(keys), 3)), np.log(shares), np.arange(3), len(labels))
        # The solver's tolerance is on the mean gradient, which shrinks as labels are added.
        regression = LogisticRegression(C=self._c, solver="newton-cg", tol=0.1 / len(labels), warm_start=True)
        if self._last and len(self._last[1].classes) == 3:
            last_keys, last = self._last
            places, found = locate(keys, last_keys)
            regression.coef_, regression.intercept_ = np.zeros((3, len(keys)), np.float32), last.intercepts
            regression.coef_[:, found] = last.weights[places[found]].T
        regression.fit(features.astype(np.float32, copy=False), labels)
        weights, intercepts = regression.coef_.T, regression.intercept_
        if len(classes) == 2:
            weights, intercepts = weights * [0, 1], intercepts * [0, 1]
        self._last = keys, Softmax(weights, intercepts, classes, len(labels))
        return self._last[1]


class LogisticLearner:
    """The plain rival: sublinear TF-IDF of the 1–2-grams of the paper's tokens."""

    def __init__(self, c: float) -> None:
        self._regression = WarmLogistic(c)
        self._entries = PerBatch(self._bigram_entries)

    @staticmethod
    def _bigram_entries(batch: Batch) -> Entries:
        return ngram_counts(batch.week, longest=2).take(batch.rows)

    def fit(self, past: Past) -> Model:
        batches = past.batches + past.guesses
        labelled, labels = Counts.stacked(self._entries(batches)), labels_of(batches)
        keys, counts = labelled.keys, sublinear(labelled.matrix.tocsr())
        tfidf = TfIdf.fit(counts)
        fitted = self._regression.fit(tfidf.transform(counts), keys, labels)

        def predict_proba(week: Week) -> Probabilities:
            counts = ngram_counts(week, longest=2)
            places, known = locate(counts.keys, keys)
            places = places[known]
            return fitted.probabilities(
                tfidf.only(places).times(sublinear(counts.matrix[:, known]), fitted.weights[places])
            )

        return Model(predict_proba, len(labels), not past.class_counts.all())
