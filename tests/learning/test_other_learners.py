from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from making import fully_labelled, key_of, ngrams_of, small_stream, stream_of
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression, Ridge, SGDClassifier
from sklearn.metrics import brier_score_loss, f1_score, log_loss
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler
from sklearn.svm import LinearSVC

import osmlib
from osmlib.learning.frugal import text as frugal_text
from osmlib.learning.frugal.learner import C, FrugalLearner
from osmlib.learning.learners import LEARNERS, make_learner
from osmlib.learning.past import Batch
from osmlib.settings.runs import AvailabilitySettings

CLASSES = ["negative", "neutral", "positive"]


def test_scores_are_scikit_learns():
    options = {"strategy": "random", "availability": 1}
    weeks = osmlib.availability_study(small_stream(), **options).set_index("week")
    for week, reviews in osmlib.availability_study(small_stream(), table="reviews", **options).groupby("week"):
        labels, probabilities = reviews["label"], reviews[CLASSES].to_numpy()
        expected = [
            log_loss(labels, probabilities),
            f1_score(labels, probabilities.argmax(axis=1), average="macro"),
            brier_score_loss(labels, probabilities),
        ]
        assert weeks.loc[week, ["log_loss", "macro_f1", "brier"]].tolist() == pytest.approx(expected)
    bins = osmlib.availability_study(small_stream(), table="calibration", **options)
    assert bins["reviews"].sum() == weeks["reviews"].sum()
    assert bins["mean_confidence"].between(bins["bin"] / 10, (bins["bin"] + 1) / 10).all()


def constant(probabilities):
    return type("Constant", (), {"fit": lambda self, past: self, "predict_proba": lambda self, week: probabilities})


def test_named_probabilities_are_put_in_class_order():
    stream, named = (
        stream_of([("a", 0)], [("b", 2)]),
        pd.DataFrame({"positive": [0.7], "neutral": 0.2, "negative": 0.1}),
    )
    assert osmlib.availability_study(stream, "random", 1, learner=constant(named))["log_loss"].round(4).tolist() == [
        0.3567
    ]
    with pytest.raises(ValueError, match="sum to 1"):
        osmlib.availability_study(stream, "random", 1, learner=constant([[1, 1, np.nan]]))


def test_prior_is_the_class_frequencies_of_all_labels_so_far():
    stream = stream_of([("a", 0), ("b", 1), ("c", 2), ("d", 2)], [("e", 2)], [("f", 2)])
    scores = osmlib.availability_study(stream, "random", 1, budget=1, window=1, learner="prior")
    assert scores["log_loss"].tolist() == pytest.approx([-np.log(2 / 4), -np.log(3 / 5)])


@pytest.mark.parametrize(
    "learner",
    [
        MultinomialNB(alpha=0.01),
        GaussianNB(),
        LinearSVC(),
        RandomForestClassifier(5),
        make_pipeline(MaxAbsScaler(), LogisticRegression()),
        make_pipeline(CountVectorizer(), MultinomialNB()),
        make_pipeline(HashingVectorizer(n_features=2**10), SGDClassifier()),
        "sklearn.linear_model:RidgeClassifier",
    ],
)
def test_any_scikit_learn_classifier_learns_and_is_seeded(learner):
    stream = stream_of(*[[("awful thing", 0), ("okay thing", 1), ("superb thing", 2)] * 6] * 3)
    first, again = (osmlib.availability_study(stream, "random", 1, learner=learner) for _ in range(2))
    assert (first["macro_f1"] == 1).all() and first.equals(again)


@pytest.mark.parametrize("learner", [*LEARNERS, LinearSVC(), make_pipeline(CountVectorizer(), LinearSVC())])
def test_every_learner_copes_with_missing_classes_and_empty_weeks(learner):
    good, bad = ("superb thing", 2), ("awful thing", 0)
    stream = stream_of([("the", 2)], [good, good], [], [good, bad] * 4, [good, bad], [good, bad, ("okay", 1)], [good])
    scores = osmlib.availability_study(stream, "random", 1, budget=1, learner=learner)
    assert len(scores) == 5 and scores["log_loss"].between(0, 3).all()


def test_logistic_is_plain_scikit_learns_also_after_warm_starts():
    def bigrams(texts):
        return [Counter({term: n for term, n in ngrams_of(text).items() if term.count(" ") < 2}) for text in texts]

    stream, learner = small_stream(), make_learner(AvailabilitySettings(learner="logistic", c=10))
    model = [learner.fit(past := fully_labelled(stream, weeks)) for weeks in (1, 2, 3)][-1]
    plain = make_pipeline(
        DictVectorizer(), TfidfTransformer(sublinear_tf=True), LogisticRegression(C=10, tol=1e-8, max_iter=999)
    )
    expected = plain.fit(bigrams(past.texts), past.labels).predict_proba(bigrams(stream.weeks[3].texts))
    np.testing.assert_allclose(model.predict_proba(stream.weeks[3]), expected, atol=0.02)


def test_frugals_folded_weights_are_a_plain_regression_on_its_features():
    stream, learner = small_stream(), FrugalLearner(AvailabilitySettings())
    past, week = fully_labelled(stream, 3), stream.weeks[3]
    ours = learner.fit(past).predict_proba(week)
    *training, test = (
        learner._features_of(learner._basis, batch).toarray().astype(float)
        for batch in (*past.batches, Batch(week, np.arange(len(week)), stream.labels(week), 3))
    )
    plain = LogisticRegression(C=C, tol=1e-8, max_iter=999).fit(np.vstack(training), past.labels)
    np.testing.assert_allclose(ours, plain.predict_proba(test), atol=0.02)


def test_negation_reaches_three_words_within_its_clause():
    def marked(text):
        keys = set(frugal_text._build(pa.array([text, "good"]), True)["keys"].tolist())
        return [word for word in text.replace(",", "").split() if key_of(word) ^ int(frugal_text.NEGATED) in keys]

    assert marked("not one two three four") == ["one", "two", "three"]
    assert marked("never one, two") == ["one"]
    assert marked("good not") == []


def test_frugal_needs_fewer_labels_than_the_others():
    scores = osmlib.availability_study(small_stream(), "least_confident", 0.1, learner=["frugal", "logistic", "prior"])
    assert scores.groupby("learner")["log_loss"].mean().idxmin() == "frugal"


@pytest.mark.parametrize("study", [osmlib.availability_study, osmlib.acquisition_study])
@pytest.mark.parametrize("learner", [Ridge(), make_pipeline(MaxAbsScaler(), Ridge())])
def test_a_regressor_is_refused_by_name(study, learner):
    with pytest.raises(osmlib.InputError, match=r"(?s)Ridge.*cannot serve.*classifier"):
        study(small_stream(), learner=learner)
