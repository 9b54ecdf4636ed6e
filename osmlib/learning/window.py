"""The sliding window: which labels a model is trained on."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from osmlib.learning.past import Batch, Past, labels_of
from osmlib.settings.runs import LearnerSettings


class Window:
    """The labels that arrived in the last weeks. A class that has too few is topped up with its newest older ones."""

    def __init__(self, settings: LearnerSettings) -> None:
        self.length = np.inf if settings.window == "all" else settings.window
        self.floor = settings.class_floor

    def __call__(self, past: Past) -> list[Batch]:
        return self._answered(past) + [guess for guess in past.guesses if guess.arrived >= past.now - self.length]

    def _answered(self, past: Past) -> list[Batch]:
        older = sum(batch.arrived < past.now - self.length for batch in past.batches)
        window = past.batches[older:]
        missing = self._missing(window, past.class_counts)
        for batch in reversed(past.batches[:older]):
            if not missing.any():
                break
            top_up = _first_of_each_class(batch, np.arange(len(batch))[::-1], missing)
            window += [top_up] if len(top_up) else []
            missing -= np.bincount(top_up.labels, minlength=3)
        return window

    def _missing(self, batches: Sequence[Batch], available: NDArray | float = np.inf) -> NDArray[np.int64]:
        held = np.bincount(labels_of(batches), minlength=3)
        return np.maximum(0, np.minimum(self.floor, available) - held).astype(np.int64)


class AuthorsWindow(Window):
    """As in the 2018 authors' code: it slides only in a week with answers, and tops up at random from what it drops."""

    def __init__(self, settings: LearnerSettings) -> None:
        super().__init__(settings)
        self._rng = np.random.default_rng(settings.seed)
        self._steps: list[list[Batch]] = []
        self._seen = 0

    def _answered(self, past: Past) -> list[Batch]:
        for batch in past.batches[self._seen :]:
            if not self._steps or self._steps[-1][-1].arrived != batch.arrived:
                self._steps.append([])
            self._steps[-1].append(batch)
            if len(self._steps) > self.length:
                self._slide()
        self._seen = len(past.batches)
        return [batch for step in self._steps for batch in step]

    def _slide(self) -> None:
        for batch in reversed(self._steps.pop(0)):
            missing = self._missing([kept for step in self._steps for kept in step])
            if len(top_up := _first_of_each_class(batch, self._rng.permutation(len(batch)), missing)):
                self._steps[0].insert(0, top_up)


def _first_of_each_class(batch: Batch, order: NDArray, counts: NDArray) -> Batch:
    labels = batch.labels[order]
    return batch.only(np.concatenate([order[labels == label][:count] for label, count in enumerate(counts)]))


def make_window(settings: LearnerSettings) -> Window:
    return AuthorsWindow(settings) if settings.window_rule == "authors" else Window(settings)
