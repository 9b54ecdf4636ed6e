import numpy as np
import pytest

from osmlib.stream.searching import key_finder, run_finder, sorted_with_order


def some_keys(rng, count, highest):
    """Keys below a small `highest` share their top bits, as hashes seldom do."""
    return rng.integers(highest, size=count, dtype=np.uint64, endpoint=True)


@pytest.mark.parametrize("highest", [50, 10**6, 2**64 - 1])
@pytest.mark.parametrize("count", [0, 1, 100, 5000])
def test_results_are_numpys(count, highest):
    rng = np.random.default_rng(count)
    keys = some_keys(rng, count, highest)
    keys = np.concatenate([keys, keys[: count // 3]])
    in_order, order = sorted_with_order(keys)
    assert in_order.tolist() == sorted(keys.tolist()) and order.tolist() == keys.argsort(kind="stable").tolist()

    among = np.unique(keys)
    wanted = np.concatenate([keys, some_keys(rng, 500, highest), np.array([0, 2**64 - 1], np.uint64)])
    assert key_finder(among)(wanted).tolist() == among.searchsorted(wanted).tolist()

    starts = np.concatenate([[0], rng.integers(1, 20, count).cumsum()])
    positions = np.arange(starts[-1])
    assert run_finder(starts)(positions).tolist() == (starts.searchsorted(positions, "right") - 1).tolist()
