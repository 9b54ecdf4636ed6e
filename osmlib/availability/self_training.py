"""Self-training: the model labels the reviews of which it is surest."""

import numpy as np

from osmlib.learning.classifiers import class_frequencies
from osmlib.learning.past import Batch, Past, Probabilities
from osmlib.stream.weeks import Week


def guess(week: Week, probabilities: Probabilities, past: Past, share: float) -> Batch:
    """A share of the week, divided among the classes as the oracle's labels are, so that no class takes over."""
    quotas = np.round(share * len(week) * class_frequencies(past.class_counts)).astype(int)
    predicted = probabilities.argmax(axis=1)
    surest = np.argsort(-probabilities.max(axis=1), kind="stable")
    rows = np.sort(np.concatenate([surest[predicted[surest] == label][:quota] for label, quota in enumerate(quotas)]))
    return Batch(week, rows, predicted[rows].astype(np.int8), week.index)


def settle(answers: Batch, past: Past, disagreement: str) -> Batch:
    """Withdraw the guesses for reviews that the oracle has labelled, and return those of its answers that stand."""
    for position, guesses in enumerate(past.guesses):
        if guesses.week is answers.week:
            past.guesses[position] = guesses.only(~np.isin(guesses.rows, answers.rows))
            if disagreement == "drop":
                _, answered, guessed = np.intersect1d(answers.rows, guesses.rows, return_indices=True)
                disputed = answered[answers.labels[answered] != guesses.labels[guessed]]
                answers = answers.only(np.delete(np.arange(len(answers)), disputed))
    return answers
