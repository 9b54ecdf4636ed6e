import numpy as np
import pytest
from scipy.sparse import csc_array
from sklearn.linear_model import SGDClassifier

from osmlib.learning.merging import merge


@pytest.mark.parametrize("seed", range(5))
def test_sgd_learns_the_same_weights_on_merged_columns(seed):
    rng = np.random.default_rng(seed)
    counts = rng.integers(1, 5, (30, 400)) * (rng.random((30, 400)) < 0.02)
    counts[0], labels = 0, np.arange(30) % 3
    terms = np.flatnonzero(rng.random(400) < 0.9)
    merged, merging = merge(csc_array(counts), terms)
    counts = counts[:, terms]
    assert merged.nnz < 0.8 * np.count_nonzero(counts)

    whole, small = (
        SGDClassifier(loss="log_loss", alpha=0.01, random_state=0).fit(matrix, labels).coef_.T
        for matrix in (counts, merged.toarray())
    )
    np.testing.assert_allclose(merging.weights(small, np.arange(len(terms))), whole, atol=1e-9)
