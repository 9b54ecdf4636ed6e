"""The 2019 paper's loop: refit on the current features, score the week, and swap features after an alarm."""

from collections.abc import Callable, Iterable, MutableMapping
from functools import lru_cache
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack
from xxhash import xxh3_128_digest

from osmlib.acquisition.recommenders import Ranking, make_variant, swap
from osmlib.acquisition.triggers import make_trigger
from osmlib.learning.classifiers import fit_classifier, has_too_few
from osmlib.learning.learners import is_classifier
from osmlib.learning.past import Batch, Past, PerBatch, Probabilities, labels_of
from osmlib.learning.scoring import Scorebook, Table, Tables, log_losses
from osmlib.learning.window import make_window
from osmlib.learning.windowed import ngram_entries, takes_text
from osmlib.settings.parts import fresh, unfit
from osmlib.settings.runs import AcquisitionSettings, LearnerSettings
from osmlib.stream.cache import digest
from osmlib.stream.counts import Counts, Keys, locate
from osmlib.stream.ngrams import ngram_counts, spell
from osmlib.stream.weeks import Labels, Stream, Week

SWAP_DRAWS = 4
TERMS_SHOWN = 8
# The half of a week that the `_half` variants read, and the half on which `held_out_log_loss` is taken.
PREVIEWED, HELD_OUT = slice(1, None, 2), slice(0, None, 2)


class LabelSource(Protocol):
    """Where labels come from once a week has been scored. The 2018 study's labeller is one."""

    flags: Table

    def ask(self, week: Week, part: slice, probabilities: Probabilities, truth: Labels, past: Past) -> None: ...

    def arrivals(self, week: Week) -> list[Batch]: ...


class AcquisitionRun:
    """One pass over a stream. Making it checks the settings' parts; `run` does the work, once.

    Variants agree until they first swap, so the runs of one grid on one stream pool their predictions in `shared`.
    """

    def __init__(
        self,
        stream: Stream,
        settings: AcquisitionSettings,
        labels: LabelSource,
        shared: MutableMapping[str, Probabilities],
    ) -> None:
        self._shared = shared
        self._stream, self._settings, self._labels = stream, settings, labels
        self._variant, self._trigger = make_variant(settings), make_trigger(settings, stream.outline)
        self._estimator = fresh("learner", settings.learner, {"paper": lambda: None})
        if self._estimator is not None and (not is_classifier(self._estimator) or takes_text(self._estimator)):
            raise unfit(
                "learner of this study", self._estimator, "to be a scikit-learn classifier without a vectoriser"
            )
        self._rng = np.random.default_rng([settings.seed, SWAP_DRAWS])
        self._past, self._window = Past(), make_window(settings)
        self._predicted: dict[int, NDArray[np.int8]] = {}
        self._terms: list[tuple] = []

    def run(self, per_review: bool = False, watch: Callable[[list[Week]], Iterable[Week]] = iter) -> Tables:
        stream, past, first_weeks = self._stream, self._past, self._settings.first_weeks
        for week in stream.weeks[:first_weeks]:
            past.receive(Batch(week, np.arange(len(week)), stream.labels(week), week.index))
            past.weeks.append(week)
        self._use(Ranking.of(*_stacked(past.batches), self._variant.start).best(self._settings.size))

        scorebook = Scorebook(per_review)
        for week in watch(stream.weeks[first_weeks:]):
            if len(week):
                self._test_then_learn(week, scorebook)
            else:
                self._learn(week)
        weeks, moves, terms = zip(*self._terms, strict=True) if self._terms else ((), (), ())
        swapped = {"week": np.array(weeks, "datetime64[s]"), "move": np.array(moves, str), "term": np.array(terms, str)}
        return scorebook.tables() | {"terms": swapped}

    @property
    def space(self) -> Keys:
        return self._space

    def _use(self, space: Keys) -> None:
        self._space = space
        # The week just scored is the next to be learned from.
        self._in_space = in_space = lru_cache(1)(lambda week: ngram_counts(week).columns(space))
        self._cuts = PerBatch(lambda batch: in_space(batch.week).widened()[batch.rows])

    def _test_then_learn(self, week: Week, scorebook: Scorebook) -> None:
        settings, truth, features = self._settings, self._stream.labels(week), len(self._space)
        batches = self._window(self._past)
        labels = labels_of(batches)
        probabilities = self._predict(week, batches, labels)
        self._predicted[week.index] = probabilities.argmax(axis=1).astype(np.int8)
        self._labels.ask(week, slice(0, len(week)), probabilities, truth, self._past)
        scorebook.add(
            week,
            probabilities,
            truth,
            self._labels.flags,
            **self._learn(week),
            held_out_log_loss=log_losses(probabilities[HELD_OUT], truth[HELD_OUT]).mean(),
            space_size=features,
            window_labels=len(labels),
            fallback=has_too_few(labels, settings),
        )

    def _predict(self, week: Week, batches: list[Batch], labels: Labels) -> Probabilities:
        settings, space = self._settings, self._space
        training = [(batch.week.index, xxh3_128_digest(batch.rows.tobytes())) for batch in batches]
        learner = [getattr(settings, name) for name in LearnerSettings.model_fields]
        key = digest(week.index, training, xxh3_128_digest(labels.tobytes() + space.tobytes()), learner)
        if (probabilities := self._shared.get(key)) is None:
            counts = vstack(self._cuts(batches) or [csr_array((0, len(space)))], format="csr")
            classifier = fit_classifier(counts, np.arange(len(space)), labels, settings, self._estimator)
            probabilities = classifier(self._in_space(week))
            if self._estimator is None:
                self._shared[key] = probabilities
        return probabilities

    def _learn(self, week: Week) -> dict[str, int]:
        """Take in the labels that have come, and swap features if the trigger says so."""
        errors = [np.empty(0, bool)]
        for batch in self._labels.arrivals(week):
            self._past.receive(batch)
            errors.append(self._predicted[batch.week.index][batch.rows] != batch.labels)
        self._past.weeks.append(week)
        alarm = bool(self._trigger.fires(week, np.concatenate(errors)))
        replaced, unseen = self._swap(week) if alarm else (0, 0)
        return {"alarm": alarm, "replaced": replaced, "unseen": unseen}

    def _swap(self, week: Week) -> tuple[int, int]:
        """Renew the space. Returns how many features came in, and how many of those the window has never seen."""
        variant, coming = self._variant, self._stream.weeks[week.index + 1 : week.index + 2]
        if variant.source is None or (variant.source != "window" and not coming):
            return 0, 0
        candidates = in_window = Ranking.of(*_stacked(self._window(self._past)), variant.ranker)
        if variant.source == "window":
            coming = []
        else:
            preview = Batch(coming[0], np.arange(len(coming[0])), self._stream.labels(coming[0]), week.index)
            preview = preview.only(preview.rows[PREVIEWED]) if variant.source == "half_of_next_week" else preview
            candidates = Ranking.of(*_stacked([preview]), variant.ranker)
        if variant.at_random:
            candidates = candidates.shuffled(self._rng)

        current = in_window.on(self._space)
        space = swap(current, candidates, self._settings, self._rng)
        came, went = candidates.on(space).without(self._space), current.without(space)
        for move, moved in {"in": came, "out": went.reversed()}.items():
            shown = moved.on(moved.best(TERMS_SHOWN))
            keys = shown.keys[np.lexsort((-shown.frequency, -shown.scores))]
            self._terms += [(week.monday, move, term) for term in spell(keys, coming + self._past.weeks[::-1])]
        self._use(space)
        return len(came.keys), int(np.count_nonzero(~locate(came.keys, in_window.keys)[1]))


def _stacked(batches: list[Batch]) -> tuple[Counts, Labels]:
    return Counts.stacked([ngram_entries(batch) for batch in batches]), labels_of(batches)
