"""The learners by name."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import is_regressor

from osmlib.learning.classifiers import class_frequencies
from osmlib.learning.frugal.learner import FrugalLearner
from osmlib.learning.logistic import PLAIN_C, TUNED_C, LogisticLearner
from osmlib.learning.past import Learner, Model, Past
from osmlib.learning.windowed import PaperLearner, TextLearner, takes_text
from osmlib.settings.parts import fresh, unfit
from osmlib.settings.runs import AvailabilitySettings


class PriorLearner:
    """The class frequencies of all labels so far, whatever the review says."""

    def fit(self, past: Past) -> Model:
        frequencies = class_frequencies(past.class_counts)
        return Model(lambda week: np.tile(frequencies, (len(week), 1)), int(past.class_counts.sum()))


LEARNERS: dict[str, Callable[[AvailabilitySettings], Learner]] = {
    "paper": PaperLearner,
    "prior": lambda settings: PriorLearner(),
    "logistic": lambda settings: LogisticLearner(settings.c or PLAIN_C),
    "logistic_tuned": lambda settings: LogisticLearner(settings.c or TUNED_C),
    "frugal": FrugalLearner,
}


def is_classifier(candidate: Any) -> bool:
    if not all(hasattr(candidate, method) for method in ("get_params", "fit", "predict")):
        return False
    return not (hasattr(candidate, "__sklearn_tags__") and is_regressor(candidate))


def make_learner(settings: AvailabilitySettings) -> Learner:
    learner = fresh("learner", settings.learner, LEARNERS, settings)
    if is_classifier(learner):
        return TextLearner(settings, learner) if takes_text(learner) else PaperLearner(settings, learner)
    if hasattr(learner, "get_params") or not hasattr(learner, "fit"):
        raise unfit("learner", learner, "fit(past), or to be a scikit-learn classifier")
    return learner
