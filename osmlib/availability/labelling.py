"""Spends each week's budget: the strategy proposes, the oracle answers, and late answers wait."""

from collections import defaultdict
from itertools import islice

import numpy as np

from osmlib.availability.confidence import MEASURES
from osmlib.availability.offer import Offer
from osmlib.availability.oracles import STRATEGY_DRAWS, Query, make_oracle
from osmlib.availability.strategies import make_strategy
from osmlib.errors import InputError
from osmlib.learning.past import Batch, Past, Probabilities
from osmlib.learning.scoring import Table
from osmlib.settings.parts import fresh, unfit
from osmlib.settings.runs import RunSettings
from osmlib.stream.weeks import Labels, Week


def query_limit(budget: float, reviews: int) -> int:
    """How many queries are made while `asked / reviews < budget`.

    >>> query_limit(0.07, 100), query_limit(0.1, 101)
    (7, 11)
    """
    return int(np.count_nonzero(np.arange(reviews) / reviews < budget))


class Labeller:
    """`flags` marks the reviews of the current week that were `asked` about and `answered`."""

    def __init__(self, settings: RunSettings) -> None:
        self._settings = settings
        self._rng = np.random.default_rng([settings.seed, STRATEGY_DRAWS])
        self._strategy, self._oracle = make_strategy(settings, self._rng), make_oracle(settings)
        self._measure = fresh("confidence", settings.confidence, MEASURES)
        if not callable(self._measure):
            raise unfit("confidence", self._measure, "to be a function of the probabilities")
        self._on_the_way: dict[int, list[Batch]] = defaultdict(list)
        self.flags: Table = {}

    def ask(self, week: Week, part: slice, probabilities: Probabilities, truth: Labels, past: Past) -> None:
        """Offer a part of the week to the strategy, and put its choice to the oracle while the budget lasts."""
        settings = self._settings
        if part.start == 0:
            self.flags = {"asked": np.zeros(len(week), bool), "answered": np.zeros(len(week), bool)}
        asked = self.flags["asked"]
        charged = asked if settings.charge_unanswered else self.flags["answered"]
        offer = Offer(week, part, probabilities.copy(), settings.budget, self._rng, past, self._measure)
        wanted = iter(self._strategy.choose(offer))
        limit = query_limit(settings.budget, part.stop)
        while len(rows := np.array(list(islice(wanted, limit - int(np.count_nonzero(charged)))))):
            if rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= len(offer):
                raise InputError(
                    f"The strategy must choose positions from 0 to {len(offer) - 1} (week of {week.monday})."
                )
            rows = rows.astype(np.intp) + part.start
            expected = np.count_nonzero(asked) + len(rows)
            asked[rows] = True
            if np.count_nonzero(asked) < expected:
                raise InputError(f"The strategy chose a review twice (week of {week.monday}).")
            self._put(Query(week, rows, truth[rows], settings.availability, settings.seed))

    def _put(self, query: Query) -> None:
        rows, labels, delays = np.broadcast_arrays(*(np.asarray(v, np.intp) for v in self._oracle.answer(query)))
        if not len(rows):
            return
        if not (
            set(rows.tolist()) <= set(query.rows.tolist())
            and 0 <= labels.min() <= labels.max() <= 2
            and delays.min() >= 0
        ):
            raise InputError("The oracle must answer rows that were asked, with labels 0, 1 or 2, and not early.")
        self.flags["answered"][rows] = True
        for delay in sorted(set(delays.tolist())):
            arrival, due = query.week.index + delay, delays == delay
            self._on_the_way[arrival].append(Batch(query.week, rows[due], labels[due].astype(np.int8), arrival))

    def arrivals(self, week: Week) -> list[Batch]:
        """The answers that have come in by now, and were not handed over before."""
        return self._on_the_way.pop(week.index, [])
