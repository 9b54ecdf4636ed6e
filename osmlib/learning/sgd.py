"""scikit-learn's SGD, called below `SGDClassifier`, whose checks take longer than the fit on a small window.

The routine is private, so scikit-learn's version is bounded and a test compares the result with `SGDClassifier`.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn._loss._loss import CyHalfBinomialLoss
from sklearn.linear_model import SGDClassifier
from sklearn.linear_model._base import SPARSE_INTERCEPT_DECAY
from sklearn.linear_model._sgd_fast import Hinge, _plain_sgd64
from sklearn.linear_model._stochastic_gradient import LEARNING_RATE_TYPES, MAX_INT, PENALTY_TYPES
from sklearn.utils._seq_dataset import CSRDataset64

from osmlib.settings.runs import LearnerSettings
from osmlib.stream.weeks import Labels

_DEFAULTS = SGDClassifier()


def one_against_rest(
    features: csr_array, labels: Labels, training: NDArray[np.bool_], settings: LearnerSettings
) -> tuple[NDArray, NDArray]:
    """`SGDClassifier`'s weights and intercepts, on the reviews that each row of `training` marks.

    Each fit must meet every class, and fills three columns of the weights.
    """
    lengths, indices = np.diff(features.indptr), features.indices.astype(np.int32, copy=False)
    weights, intercepts = np.zeros((len(training), 3, features.shape[1])), np.zeros((len(training), 3))
    for fit, rows in enumerate(training):
        entries = rows.repeat(lengths)
        indptr = np.concatenate([[0], lengths[rows].cumsum()], dtype=np.int32)
        _fit(features.data[entries], indptr, indices[entries], labels[rows], settings, weights[fit], intercepts[fit])
    return weights.reshape(intercepts.size, -1).T.copy(), intercepts.ravel()


def _fit(
    values: NDArray,
    indptr: NDArray[np.int32],
    indices: NDArray[np.int32],
    labels: Labels,
    settings: LearnerSettings,
    weights: NDArray,
    intercepts: NDArray,
) -> None:
    reviews = len(labels)
    loss, other = (Hinge(1.0), -1.0) if settings.loss == "hinge" else (CyHalfBinomialLoss(), 0.0)
    class_weights = reviews / (3 * np.bincount(labels)) if settings.class_weight == "balanced" else np.ones(3)
    equal_weights, no_validation = np.ones(reviews), np.zeros(reviews, np.uint8)
    for label, (data_seed, shuffle_seed) in enumerate(_seeds(settings.seed)):
        targets = np.where(labels == label, 1.0, other)
        weights[label], intercepts[label], *_ = _plain_sgd64(
            weights=weights[label],
            intercept=0.0,
            average_weights=None,
            average_intercept=0.0,
            loss=loss,
            penalty_type=PENALTY_TYPES["l2"],
            alpha=settings.sgd_alpha,
            l1_ratio=_DEFAULTS.l1_ratio,
            dataset=CSRDataset64(values, indptr, indices, targets, equal_weights, seed=data_seed),
            validation_mask=no_validation,
            early_stopping=False,
            validation_score_cb=None,
            n_iter_no_change=_DEFAULTS.n_iter_no_change,
            max_iter=_DEFAULTS.max_iter,
            tol=_DEFAULTS.tol,
            fit_intercept=1,
            verbose=0,
            shuffle=1,
            seed=shuffle_seed,
            weight_pos=class_weights[label],
            weight_neg=1.0,
            learning_rate=LEARNING_RATE_TYPES["optimal"],
            eta0=_DEFAULTS.eta0,
            power_t=_DEFAULTS.power_t,
            one_class=0,
            t=1.0,
            intercept_decay=SPARSE_INTERCEPT_DECAY,
            average=0,
        )


@cache
def _seeds(seed: int) -> list[tuple[int, int]]:
    """The two seeds of each class, drawn as `SGDClassifier(random_state=seed)` draws them."""
    generators = map(np.random.RandomState, np.random.RandomState(seed).randint(MAX_INT, size=3))
    return [(rng.randint(1, MAX_INT), rng.randint(MAX_INT)) for rng in generators]
