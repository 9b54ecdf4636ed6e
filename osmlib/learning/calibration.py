"""Platt scaling and its folds, with the results of scikit-learn's `CalibratedClassifierCV`."""

import numpy as np
from numpy.typing import NDArray

from osmlib.stream.weeks import Labels

MOST_STEPS = 100
PRECISION = 1e-10  # of the loss that a further step would gain
_SYMMETRIC = np.array([[0, 1], [1, 2]])
_RIDGE = 1e-12 * np.eye(2)  # for scores that are all the same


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
    # A row for each problem. Its held-out reviews go first, and the rest pad the rows to one length with no weight.
    sizes = held_out.sum(axis=1, keepdims=True).repeat(3, axis=0)
    rows = np.argsort(~held_out, axis=1, kind="stable")[:, : sizes.max()]
    weight = (np.arange(rows.shape[1]) < sizes).astype(np.float64)
    scores = np.concatenate([of_fold.take(its_rows, axis=1) for of_fold, its_rows in zip(scores, rows, strict=True)])
    in_class = (labels[rows][:, np.newaxis] == np.arange(3)[:, np.newaxis]).reshape(scores.shape)
    inside = (in_class * weight).sum(axis=1, keepdims=True)
    outside = sizes - inside
    targets = np.where(in_class, (inside + 1) / (inside + 2), 1 / (outside + 2))
    powers = np.array([weight * scores**2, weight * scores, weight])
    target_sums = np.vecdot(powers[1:], targets).T

    def probabilities_and_loss(lines: NDArray) -> tuple[NDArray, NDArray]:
        logits = lines[:, :1] * scores + lines[:, 1:]
        softplus = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits)))
        return np.exp(logits - softplus), np.vecdot(softplus, weight) - np.vecdot(lines, target_sums)

    lines = np.log((inside + 1) / (outside + 1)) * [0, 1]
    p, loss = probabilities_and_loss(lines)
    for _ in range(MOST_STEPS):
        gradient = np.vecdot(powers[1:], p).T - target_sums
        hessian = np.vecdot(powers, p - p * p).T.take(_SYMMETRIC, axis=1) + _RIDGE
        step = np.linalg.solve(hessian, gradient[..., np.newaxis])[..., 0]
        if np.vecdot(step, gradient).max() < PRECISION:
            lines = lines - step
            break
        while True:
            p, new_loss = probabilities_and_loss(lines - step)
            overshot = new_loss > loss + PRECISION * len(labels)  # the loss's rounding grows with its terms
            if not overshot.any():
                break
            step[overshot] /= 2
        lines, loss = lines - step, new_loss
    return lines[:, 0], lines[:, 1]
