"""Learners that train on the window: the 2018 paper's, and scikit-learn's classifiers in its place."""

from typing import Any

import numpy as np
from scipy.sparse import csc_array
from sklearn.utils import get_tags

from osmlib.learning.classifiers import Classifier, Sigmoids, fit_classifier, fit_estimator, has_too_few, held_out_folds
from osmlib.learning.past import Batch, Model, Past, PerBatch, Probabilities, labels_of
from osmlib.learning.selection import best, chi_square
from osmlib.learning.tfidf import document_frequency
from osmlib.learning.window import make_window
from osmlib.settings.runs import AvailabilitySettings
from osmlib.stream.counts import Counts, Entries, Keys, Rows
from osmlib.stream.ngrams import ngram_counts
from osmlib.stream.weeks import Labels, Week


def ngram_entries(batch: Batch) -> Entries:
    return ngram_counts(batch.week).take(batch.rows)


class PaperLearner:
    """Chi-square keeps the best n-grams of the window, and a classifier learns from their TF-IDF."""

    def __init__(self, settings: AvailabilitySettings, estimator: Any = None) -> None:
        self._settings, self._estimator = settings, estimator
        self._window = make_window(settings)
        self._entries = PerBatch(ngram_entries)

    def fit(self, past: Past) -> Model:
        settings = self._settings
        batches = self._window(past)
        window, labels = Counts.stacked(self._entries(batches)), labels_of(batches)
        counts, too_few = window.matrix, has_too_few(labels, settings)
        is_calibrated = self._estimator is None and settings.loss == "hinge" and not too_few and counts.nnz

        members: list[tuple[Keys, Classifier]] = []
        if settings.selection == "fold" and is_calibrated:
            for held_out in held_out_folds(labels, settings):
                terms = self._best(counts[~held_out], labels[~held_out])
                members.append((window.keys[terms], Sigmoids(counts, terms, labels, held_out[np.newaxis], settings)))
        else:
            terms = self._best(counts, labels)
            members.append((window.keys[terms], fit_classifier(counts, terms, labels, settings, self._estimator)))

        def predict_proba(week: Week) -> Probabilities:
            coming = ngram_counts(week)
            return np.mean([classifier(coming.columns(keys)) for keys, classifier in members], axis=0)

        return Model(predict_proba, len(labels), too_few)

    def _best(self, counts: csc_array, labels: Labels) -> Rows:
        if counts.shape[1] <= self._settings.features:
            return np.arange(counts.shape[1])
        return best(chi_square(counts, labels), document_frequency(counts), self._settings.features)


def takes_text(estimator: Any) -> bool:
    """Whether a scikit-learn pipeline holds a vectoriser, and so wants the reviews as they were written."""
    steps = [
        step for step in estimator.get_params().values() if hasattr(step, "transform") and hasattr(step, "get_params")
    ]
    return any(get_tags(step).input_tags.string and not get_tags(step).input_tags.two_d_array for step in steps)


class TextLearner:
    """A scikit-learn pipeline, trained on the texts of the window."""

    def __init__(self, settings: AvailabilitySettings, pipeline: Any) -> None:
        self._settings, self._pipeline = settings, pipeline
        self._window = make_window(settings)
        self._texts = PerBatch(lambda batch: batch.texts)
        self._fallback = PaperLearner(settings)

    def fit(self, past: Past) -> Model:
        batches = self._window(past)
        labels = labels_of(batches)
        too_few = has_too_few(labels, self._settings)
        if len(np.unique(labels)) < 2 or (too_few and not hasattr(self._pipeline, "predict_proba")):
            return self._fallback.fit(past)
        texts = [text for texts in self._texts(batches) for text in texts]
        classifier = fit_estimator(self._pipeline, texts, labels, self._settings)
        return Model(lambda week: classifier(week.texts), len(labels), too_few)
