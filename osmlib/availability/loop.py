"""Algorithm 1 of the 2018 paper: fit, score the whole week, then ask for labels."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Any

import numpy as np

from osmlib.availability.labelling import Labeller
from osmlib.availability.self_training import guess, settle
from osmlib.learning.learners import make_learner
from osmlib.learning.past import Batch, Past
from osmlib.learning.scoring import Scorebook, Tables, predict
from osmlib.settings.runs import AvailabilitySettings
from osmlib.stream.weeks import Stream, Week


class AvailabilityRun:
    """One pass over a stream. Making it checks the settings' parts; `run` does the work, once."""

    def __init__(self, stream: Stream, settings: AvailabilitySettings) -> None:
        self._stream, self._settings = stream, settings
        self._learner, self._labeller = make_learner(settings), Labeller(settings)
        self._past = Past()
        self._model: Any = None
        self._fitted_in = 0

    def run(self, per_review: bool = False, watch: Callable[[list[Week]], Iterable[Week]] = iter) -> Tables:
        scorebook = Scorebook(per_review)
        for week in watch(self._stream.weeks):
            if week.index < self._stream.outline.labelled_weeks:
                self._past.receive(self._initial_labels(week))
            elif len(week):
                self._test_then_ask(week, scorebook)
            self._receive(week)
            self._past.weeks.append(week)
        return scorebook.tables()

    def _initial_labels(self, week: Week) -> Batch:
        everything = Batch(week, np.arange(len(week)), self._stream.labels(week), week.index)
        if self._settings.initial_labels is None:
            return everything
        left = self._settings.initial_labels - self._past.class_counts.sum()
        return everything.only(np.sort(np.random.default_rng(self._settings.seed).permutation(len(week))[:left]))

    def _test_then_ask(self, week: Week, scorebook: Scorebook) -> None:
        settings, past, truth = self._settings, self._past, self._stream.labels(week)
        every = settings.refit_every
        if self._model is None or week.index // every > self._fitted_in // every:
            self._model, self._fitted_in = self._learner.fit(past), week.index
        known = int(past.class_counts.sum())
        training = {
            "labels_so_far": known,
            "window_labels": getattr(self._model, "training_size", known),
            "fallback": getattr(self._model, "fallback", False),
            "guessed": 0,
            "guessed_right": 0,
        }

        probabilities = predict(self._model, week).copy()
        borders = sorted({len(week) * part // settings.updates for part in range(settings.updates + 1)})
        for start, stop in pairwise(borders):
            if start and self._receive(week):
                self._model = self._learner.fit(past)
                probabilities[start:] = predict(self._model, week)[start:]
            self._labeller.ask(week, slice(start, stop), probabilities[start:stop], truth, past)

        if settings.self_training:
            guesses = guess(week, probabilities, past, settings.self_training)
            past.guesses.append(guesses)
            training |= {"guessed": len(guesses), "guessed_right": int((guesses.labels == truth[guesses.rows]).sum())}
            # Answers that came during the week have their say too.
            for answers in past.batches[::-1]:
                if answers.arrived < week.index:
                    break
                settle(answers, past, "oracle")
        scorebook.add(week, probabilities, truth, self._labeller.flags, **training)

    def _receive(self, week: Week) -> bool:
        arrivals = self._labeller.arrivals(week)
        for answers in arrivals:
            self._past.receive(settle(answers, self._past, self._settings.disagreement))
        return bool(arrivals)
