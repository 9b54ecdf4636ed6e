"""Scores a run's probabilities, and keeps its tables."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from osmlib.errors import InputError
from osmlib.learning.past import Probabilities
from osmlib.stream.outline import CLASSES
from osmlib.stream.weeks import Labels, Week

Table = dict[str, NDArray]
Tables = dict[str, Table]
BINS = 10
SMALLEST_PROBABILITY = np.finfo(np.float64).eps


def predict(model: Any, week: Week) -> Probabilities:
    """A model's probabilities for a week, checked. Columns that have names are put in class order."""
    predicted = model.predict_proba(week)
    if isinstance(predicted, pd.DataFrame) and set(predicted.columns) == set(CLASSES):
        predicted = predicted[list(CLASSES)]
    probabilities = np.asarray(predicted, np.float64)
    valid = probabilities.shape == (len(week), 3) and probabilities.min() >= 0
    if not (valid and np.abs(probabilities @ np.ones(3) - 1).max() < 1e-4):
        raise InputError(
            f"The learner must give each review three probabilities that sum to 1 (week of {week.monday})."
        )
    return probabilities


def log_losses(probabilities: Probabilities, labels: Labels) -> NDArray[np.float64]:
    """Each review's log loss, in natural logarithms.

    >>> float(log_losses(np.array([[0.1, 0.1, 0.8], [0.25, 0.25, 0.5]]), np.array([2, 2])).mean().round(4))
    0.4581
    """
    return -np.log(np.maximum(probabilities[np.arange(len(labels)), labels], SMALLEST_PROBABILITY))


def macro_f1(predicted: NDArray[np.integer], labels: Labels) -> float:
    """The mean F1 of the classes that occur or are predicted."""
    confusion = np.bincount(3 * predicted + labels, minlength=9).reshape(3, 3)
    mentions = confusion.sum(axis=0) + confusion.sum(axis=1)
    return float(np.mean(2 * confusion.diagonal()[mentions > 0] / mentions[mentions > 0]))


class Scorebook:
    """Collects the tables `weeks` and `calibration`, and on request `reviews`, which grows with the stream."""

    def __init__(self, per_review: bool) -> None:
        self._weeks: dict[str, list] = defaultdict(list)
        self._reviews: dict[str, list] | None = defaultdict(list) if per_review else None
        self._bins = np.zeros((3, BINS))

    def add(self, week: Week, probabilities: Probabilities, labels: Labels, flags: Table, **columns: Any) -> None:
        """Score a week. `flags` mark reviews, and are counted for the week; `columns` go into its row as they are."""
        losses, predicted = log_losses(probabilities, labels), probabilities.argmax(axis=1)
        everyone, monday = np.arange(len(week)), np.datetime64(week.monday, "s")
        row = {
            "week": monday,
            "reviews": len(week),
            **{name: np.count_nonzero(marked) for name, marked in flags.items()},
            "log_loss": losses.mean(),
            "macro_f1": macro_f1(predicted, labels),
            "brier": (np.square(probabilities).sum() - 2 * probabilities[everyone, labels].sum()) / len(week) + 1,
            **columns,
        }
        for name, value in row.items():
            self._weeks[name].append(value)

        confidence = probabilities[everyone, predicted]
        bins = np.minimum((confidence * BINS).astype(np.intp), BINS - 1)
        self._bins += [np.bincount(bins, weights, BINS) for weights in (None, confidence, predicted == labels)]
        if self._reviews is not None:
            by_class = dict(zip(CLASSES, probabilities.T, strict=True))
            for name, values in {
                "week": np.full(len(week), monday),
                "row": everyone,
                "label": labels,
                **by_class,
                **flags,
            }.items():
                self._reviews[name].append(values)

    def tables(self) -> Tables:
        filled = np.flatnonzero(self._bins[0])
        reviews, confidence, right = self._bins[:, filled]
        tables = {
            "weeks": {name: np.array(values) for name, values in self._weeks.items()},
            "calibration": {
                "bin": filled,
                "reviews": reviews.astype(np.int64),
                "mean_confidence": confidence / reviews,
                "accuracy": right / reviews,
            },
        }
        if self._reviews is not None:
            tables["reviews"] = {name: np.concatenate(values) for name, values in self._reviews.items()}
        return tables
