"""RALF, the 2019 paper's recommender: which features leave the space, and which come in."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from osmlib.acquisition.rankers import Ranker, dfs, gini
from osmlib.learning.selection import Scores, best, chi_square
from osmlib.learning.tfidf import document_frequency
from osmlib.settings.parts import fresh, unfit
from osmlib.settings.runs import AcquisitionSettings
from osmlib.stream.counts import Counts, Keys, locate
from osmlib.stream.weeks import Labels


@dataclass(frozen=True)
class Variant:
    """A way to keep a feature space.

    `source` is where new features come from: the window, the next week, the half of the next week that
    `held_out_log_loss` leaves out, or nowhere. `start` chooses the first space, and `ranker` all later ones.
    """

    source: Literal["window", "next_week", "half_of_next_week"] | None
    ranker: Ranker = gini
    at_random: bool = False
    start: Ranker = chi_square


_ORACLES = {
    "oracle_random": Variant("next_week", at_random=True),
    "oracle_gini": Variant("next_week"),
    "oracle_dfs": Variant("next_week", dfs),
}
VARIANTS = {
    "default": Variant(None),
    "baseline": Variant("window"),
    **_ORACLES,
    "default_gini": Variant(None, start=gini),
    **{f"{name}_half": replace(variant, source="half_of_next_week") for name, variant in _ORACLES.items()},
}


def make_variant(settings: AcquisitionSettings) -> Variant:
    variant = fresh("variant", settings.variant, {name: partial(replace, each) for name, each in VARIANTS.items()})
    if not isinstance(variant, Variant):
        raise unfit("variant", variant, "to be an osmlib.acquisition.recommenders.Variant")
    return variant


@dataclass(frozen=True)
class Ranking:
    """N-grams in the order of their keys, with their scores and the document frequencies that break ties."""

    keys: Keys
    scores: Scores
    frequency: NDArray

    @classmethod
    def of(cls, counts: Counts, labels: Labels, ranker: Ranker) -> "Ranking":
        return cls(counts.keys, ranker(counts.matrix, labels), document_frequency(counts.matrix))

    def best(self, count: int) -> Keys:
        return self.keys[best(self.scores, self.frequency, count)]

    def shuffled(self, rng: np.random.Generator) -> "Ranking":
        return replace(self, scores=rng.random(len(self.keys)))

    def reversed(self) -> "Ranking":
        return replace(self, scores=-self.scores, frequency=-self.frequency)

    def on(self, keys: Keys) -> "Ranking":
        """The ranking of the given sorted keys. One that it does not know scores 0."""
        places, found = locate(keys, self.keys)
        scores, frequency = np.zeros(len(keys)), np.zeros(len(keys), self.frequency.dtype)
        scores[found], frequency[found] = self.scores[places[found]], self.frequency[places[found]]
        return Ranking(keys, scores, frequency)

    def without(self, keys: Keys) -> "Ranking":
        places, found = locate(keys, self.keys)
        kept = np.ones(len(self.keys), bool)
        kept[places[found]] = False
        return Ranking(self.keys[kept], self.scores[kept], self.frequency[kept])


def swap(current: Ranking, candidates: Ranking, settings: AcquisitionSettings, rng: np.random.Generator) -> Keys:
    """The new space. Where candidates are too few, dropped features make up the number, so it never shrinks."""
    position = settings.replace_position
    keeping = {"least": current, "most": current.reversed()}.get(position) or current.shuffled(rng)
    kept = keeping.best(settings.size - int(settings.size * settings.replace_share + 1e-9))
    # A feature dropped as unimportant may earn its place back. Any other would at once, and nothing would change.
    barred, wanted = kept if position == "least" else current.keys, settings.size - len(kept)
    # Cutting to the best first spares copying a window's whole vocabulary.
    added = candidates.on(candidates.best(wanted + len(barred))).without(barred).best(wanted)
    space = np.concatenate([kept, added])
    return np.sort(np.concatenate([space, keeping.without(space).best(settings.size - len(space))]))
