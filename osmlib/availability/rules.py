"""Rules that see one confidence and make one decision."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np


class Rule(Protocol):
    def wants_label(self, confidence: float) -> bool: ...


@dataclass
class FixedThreshold:
    threshold: float

    def wants_label(self, confidence: float) -> bool:
        return confidence < self.threshold


@dataclass
class VariableThreshold:
    """Algorithm 2 of the 2018 paper: each query lowers the threshold, and each pass raises it.

    >>> rule = VariableThreshold(step=0.5)
    >>> [rule.wants_label(0.6) for _ in range(3)], rule.threshold
    ([True, False, True], 0.375)
    """

    step: float
    threshold: float = 1.0

    def wants_label(self, confidence: float) -> bool:
        wanted = confidence < self._bar()
        self.threshold *= 1 - self.step if wanted else 1 + self.step
        return wanted

    def _bar(self) -> float:
        return self.threshold


@dataclass(kw_only=True)
class RandomisedThreshold(VariableThreshold):
    """Algorithm 3: the threshold is multiplied by a normal draw with mean 1, so confident reviews get a chance."""

    variance: float
    rng: np.random.Generator

    def _bar(self) -> float:
        return self.threshold * self.rng.normal(1, self.variance**0.5)


@dataclass
class Split:
    """Žliobaitė's Split: now and then a review is left to chance, and otherwise to a variable threshold."""

    variable: VariableThreshold
    budget: float
    rng: np.random.Generator
    random_share: float = 0.1

    def wants_label(self, confidence: float) -> bool:
        if self.rng.random() < self.random_share:
            return self.rng.random() < self.budget
        return self.variable.wants_label(confidence)
