"""Frugal's view of a week: 1–2-grams with stop words kept and negation marked, and sums over VADER's lexicon."""

from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from osmlib.stream.cache import Code
from osmlib.stream.counts import Counts, Keys, locate
from osmlib.stream.encoding import Encoder, count_ngrams, token_keys
from osmlib.stream.normalising import NEGATIONS, PAUSE, words
from osmlib.stream.weeks import Week

CODE = Code("stream/*.py", "learning/frugal/text.py", libraries=("vaderSentiment", "lemminflect"))
NEGATION_REACH = 3
NEGATED = np.uint64(0x5BD1E9955BD1E995)  # flips a token's key
NEGATED_VALENCE = -0.74  # VADER's own factor
EDGE_WORDS = 20
LUKEWARM = "ok okay average decent mediocre alright meh fine adequate but however though although otherwise overall"

_encode = Encoder(words)


@dataclass(frozen=True)
class Text:
    counts: Counts
    sums: NDArray[np.float32]

    @classmethod
    def from_arrays(cls, sums: NDArray, **counts: NDArray) -> "Text":
        return cls(Counts.from_arrays(**counts), sums.reshape(-1, len(SUMS)))


SUMS = ("balance", "positive", "negative", "opening", "closing", "negations", "lukewarm", "length")


def text_of(week: Week, mark_negation: bool) -> Text:
    name = f"frugal-{'marked' if mark_negation else 'plain'}-{CODE.as_loaded}"
    return week.view(name, lambda: _build(week.text_array(), mark_negation), Text.from_arrays)


def _build(texts: pa.Array, mark_negation: bool) -> dict[str, Any]:
    tokens, rows = _encode(texts)
    negates = np.isin(tokens, token_keys(sorted(NEGATIONS)))
    negated = _after(negates, tokens != token_keys([PAUSE]), rows) if mark_negation else np.zeros(len(tokens), bool)
    counts = count_ngrams(np.where(negated, tokens ^ NEGATED, tokens), rows, len(texts), longest=2)

    keys, valences = _lexicon()
    places, known = locate(tokens, keys)
    valence = valences.take(places, mode="clip") * known * np.where(negated, NEGATED_VALENCE, 1)
    total = partial(np.bincount, rows, minlength=len(texts))
    lengths = total()
    position = np.arange(len(rows)) - (lengths.cumsum() - lengths)[rows]
    positive, negative, scale = total(np.maximum(valence, 0)), total(np.maximum(-valence, 0)), np.sqrt(lengths + 10)
    sums = {
        "balance": (positive - negative) / (positive + negative + 4),
        "positive": positive / scale,
        "negative": negative / scale,
        "opening": np.tanh(total(valence * (position < EDGE_WORDS)) / 4),
        "closing": np.tanh(total(valence * (position >= lengths[rows] - EDGE_WORDS)) / 4),
        "negations": total(negates) / scale,
        "lukewarm": total(np.isin(tokens, token_keys(LUKEWARM.split()))) / scale,
        "length": np.log1p(lengths),
    }
    return counts.to_arrays() | {"sums": np.column_stack([sums[name] for name in SUMS]).astype(np.float32).ravel()}


def _after(negates: NDArray[np.bool_], is_word: NDArray[np.bool_], rows: NDArray) -> NDArray[np.bool_]:
    """The words that closely follow a negation, within its clause and its review."""
    carries_on = is_word[1:] & (rows[1:] == rows[:-1])
    reached = np.zeros(len(rows), bool)
    for _ in range(NEGATION_REACH):
        reached[1:] = (negates | reached)[:-1] & carries_on
    return reached


@cache
def _lexicon() -> tuple[Keys, NDArray[np.float64]]:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    # A negation acts through the words after it, and an emoticon through its stand-in.
    lexicon = {
        word: value
        for word, value in SentimentIntensityAnalyzer().lexicon.items()
        if word.isalpha() and word not in NEGATIONS
    }
    lexicon |= {"SMILE": 2.0, "LAUGH": 2.0, "HEART": 2.0, "SAD": -2.0}
    keys = token_keys(list(lexicon))
    order = keys.argsort()
    return keys[order], np.array(list(lexicon.values()))[order]
