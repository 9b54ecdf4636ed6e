"""Platt scaling and its folds, with the results of scikit-learn's `CalibratedClassifierCV`."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from osmlib.stream.weeks import Labels

MOST_STEPS = 100
PRECISION = 1e-10  # of the loss that a further step would gain


def stratified_folds(labels: Labels, folds: int) -> NDArray[np.intp]:
    """Each review's fold, as an unshuffled `StratifiedKFold` gives it. Every class must be present."""
    fold_of = np.empty(len(labels), np.intp)
    dealt = 0
    # Classes are dealt to the folds like cards, in their order of appearance.
    for members in sorted((np.flatnonzero(labels == label) for label in range(3)), key=lambda rows: rows[0]):
        fold_of[members] = np.sort(np.arange(dealt, dealt + len(members)) % folds)
        dealt += len(members)
    return fold_of


def platt(scores: NDArray[np.float64], labels: Labels, held_out: NDArray[np.bool_]) -> tuple[NDArray, NDArray]:
    """Slopes and offsets that turn scores into probabilities, one pair for each fold and class.

    `scores[f, c, i]` is the score of review i for class c by the model of fold f, and `held_out[f, i]` says whether
    that model has not seen the review. Newton's method solves all the two-parameter problems at once.
    """
    # Each fold's held-out reviews go first, and the rest pad the folds to one length with no weight.
    rows = np.argsort(~held_out, axis=1, kind="stable")[:, np.newaxis, : held_out.sum(axis=1).max()]
    weight = np.take_along_axis(held_out[:, np.newaxis], rows, axis=2).astype(np.float64)
    scores = np.take_along_axis(scores, rows, axis=2)
    in_class = labels[rows] == np.arange(3)[:, np.newaxis]
    inside = (in_class * weight).sum(axis=2, keepdims=True)
    outside = weight.sum(axis=2, keepdims=True) - inside
    targets = np.where(in_class, (inside + 1) / (inside + 2), 1 / (outside + 2))

    design = np.stack([scores, np.ones_like(scores)], axis=2)
    weighted = design * weight[:, :, np.newaxis]
    line = np.stack([np.zeros_like(inside), np.log((inside + 1) / (outside + 1))], axis=3)
    ridge = 1e-12 * np.eye(2)  # for scores that are all the same

    def logits_and_loss(line: NDArray) -> tuple[NDArray, NDArray]:
        logits = (line @ design)[:, :, 0]
        softplus = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits)))
        return logits, np.vecdot(softplus - targets * logits, weight)

    logits, loss = logits_and_loss(line)
    for _ in range(MOST_STEPS):
        p = expit(logits)
        gradient = weighted @ (p - targets)[..., np.newaxis]
        step = np.linalg.solve((weighted * (p * (1 - p))[:, :, np.newaxis]) @ design.mT + ridge, gradient).mT
        if (step @ gradient).max() < PRECISION:
            line = line - step
            break
        while True:
            logits, new_loss = logits_and_loss(line - step)
            overshot = new_loss > loss + PRECISION
            if not overshot.any():
                break
            step[overshot] /= 2
        line, loss = line - step, new_loss
    return line[:, :, 0, 0], line[:, :, 0, 1]
