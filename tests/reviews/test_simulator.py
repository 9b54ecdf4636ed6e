import pandas as pd

import osmlib


def test_the_seed_decides_the_reviews():
    first, again, other = (osmlib.simulate(weeks=3, seed=seed) for seed in (0, 0, 1))
    pd.testing.assert_frame_equal(first, again)
    assert not set(first["text"]) & set(other["text"])


def test_the_topic_changes_first_and_the_meanings_later():
    reviews = osmlib.simulate(weeks=9)
    topic, concept = reviews.attrs["change_points"]
    assert (reviews["category"] == "restaurants").equals(reviews["date"] >= topic)
    cheap = reviews[reviews["text"].str.contains("cheap")]
    before, after = cheap.groupby(cheap["date"] >= concept)["stars"].mean()
    assert before < 3 < 4 - 0.3 < after
    assert osmlib.simulate("none", weeks=9).attrs["change_points"] == []
