"""From a matrix of counts and its labels to probabilities: the papers' classifier, or one of scikit-learn's."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.utils import get_tags

from osmlib.learning.calibration import platt, stratified_folds
from osmlib.learning.merging import merge
from osmlib.learning.past import Probabilities
from osmlib.learning.sgd import one_against_rest
from osmlib.learning.tfidf import Sparse, TfIdf, only_columns
from osmlib.settings.runs import LearnerSettings
from osmlib.stream.counts import Cut, Rows
from osmlib.stream.weeks import Labels

Classifier = Callable[[Any], Probabilities]
FALLBACK = LogisticRegression(C=10, solver="newton-cg")


def has_too_few(labels: Labels, settings: LearnerSettings) -> bool:
    """Whether some class cannot fill the calibration folds."""
    return bool(np.bincount(labels, minlength=3).min() < settings.folds)


def class_frequencies(counts: NDArray) -> Probabilities:
    """The classes' shares. While a class is unseen each gets one more, so that no probability is zero."""
    counts = counts + (counts.min() == 0)
    return counts / counts.sum()


def fit_classifier(
    counts: Sparse, terms: Rows, labels: Labels, settings: LearnerSettings, estimator: Any = None
) -> Classifier:
    """TF-IDF of the columns `terms`, and then the estimator.

    By default that is the papers' SGD, or logistic regression where labels are too few.
    """
    if not counts.nnz or np.count_nonzero(np.bincount(labels)) < 2:
        return lambda cut: np.tile(class_frequencies(np.bincount(labels, minlength=3)), (cut.matrix.shape[0], 1))
    if estimator is None and not has_too_few(labels, settings):
        held_out = held_out_folds(labels, settings) if settings.loss == "hinge" else None
        return Sigmoids(counts, terms, labels, held_out, settings)

    counts = only_columns(counts, terms)
    tfidf = TfIdf.fit(counts)
    estimator = FALLBACK if estimator is None else estimator
    dense = not get_tags(estimator).input_tags.sparse

    def features(counts: Sparse) -> Any:
        return tfidf.transform(counts).toarray() if dense else tfidf.transform(counts)

    if has_too_few(labels, settings) and not hasattr(estimator, "predict_proba"):
        estimator = FALLBACK
    classifier = fit_estimator(estimator, features(counts), labels, settings)
    return lambda cut: classifier(features(cut.widened()))


def fit_estimator(estimator: Any, features: Any, labels: Labels, settings: LearnerSettings) -> Classifier:
    """Fit a seeded copy of a scikit-learn classifier. One without probabilities gets Platt scaling."""
    estimator = clone(estimator)
    unseeded = [
        name for name, value in estimator.get_params().items() if name.endswith("random_state") and value is None
    ]
    estimator.set_params(**dict.fromkeys(unseeded, settings.seed))
    if not hasattr(estimator, "predict_proba"):
        from sklearn.calibration import CalibratedClassifierCV

        estimator = CalibratedClassifierCV(estimator, cv=settings.folds)
    estimator.fit(features, labels)
    return lambda features: for_all_classes(estimator.predict_proba(features), estimator.classes_, len(labels))


def for_all_classes(probabilities: Probabilities, classes: NDArray, training_size: int) -> Probabilities:
    """Columns in the order negative, neutral, positive. A class that training lacked gets the share of one label."""
    unseen = 1 / (training_size + 3)
    widened = np.full((len(probabilities), 3), unseen)
    widened[:, classes] = probabilities * (1 - unseen * (3 - len(classes)))
    return widened


def held_out_folds(labels: Labels, settings: LearnerSettings) -> NDArray[np.bool_]:
    return stratified_folds(labels, settings.folds) == np.arange(settings.folds)[:, np.newaxis]


class Sigmoids:
    """Linear models on TF-IDF, three columns each. Each model's sigmoids are normalised, and the models averaged."""

    def __init__(
        self, counts: Sparse, terms: Rows, labels: Labels, held_out: NDArray[np.bool_] | None, settings: LearnerSettings
    ) -> None:
        """For each row of `held_out`, SGD on the other reviews and Platt scaling on these. With None, SGD on all."""
        merged, self._merging = merge(counts, terms)
        self._tfidf = TfIdf.of_frequency(self._merging.frequency, len(labels))
        features = self._tfidf.transform(merged)
        training = np.ones((1, len(labels)), bool) if held_out is None else ~held_out
        self._weights, self._intercepts = one_against_rest(features, labels, training, settings)
        if held_out is not None:
            scores = (features @ self._weights + self._intercepts).T.reshape(len(held_out), 3, -1)
            slopes, offsets = platt(scores, labels, held_out)
            self._weights *= slopes
            self._intercepts = self._intercepts * slopes + offsets

    def __call__(self, cut: Cut) -> Probabilities:
        tfidf = self._tfidf.only(self._merging.column.take(cut.present))
        scores = tfidf.times(cut.matrix, self._merging.weights(self._weights, cut.present))
        logits = (scores + self._intercepts).T.copy()
        sigmoids = (1 / (1 + np.exp(-logits.clip(-500, 500)))).reshape(len(logits) // 3, 3, -1)
        return (sigmoids / sigmoids.sum(axis=1, keepdims=True)).mean(axis=0).T
