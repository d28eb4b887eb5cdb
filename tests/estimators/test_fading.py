"""The sample that a stream with a half-life keeps."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from streambasis.core.fading import checked_half_life
from streambasis.core.stored import Stored
from streambasis.core.streaming import Stream

X = np.arange(3000.0)[:, None]  # A row says where it came from.


def fed(half_life, size=3000, capacity=4096, seed=0, rows=X, stream=None):
    stream = stream or Stream.start(X, 1, capacity, seed)
    for start in range(0, len(rows), size):
        list(stream.offer(rows[start : start + size], half_life))
    return stream


@pytest.mark.parametrize("value", [0, -1, -0.0, np.nan, np.inf, True, np.True_, "100", [100], 1j])
def test_a_half_life_that_is_not_a_positive_number_is_refused(value):
    with pytest.raises(ValueError, match="half_life must be"):
        checked_half_life(value)


@pytest.mark.parametrize("capacity", [4096, 100])
def test_the_chance_to_stay_halves_with_each_half_life(capacity):
    kept = np.concatenate([fed(300, 500, capacity, seed).sample(1)[1] for seed in range(100)])
    chances = 2 ** (-np.arange(3000) / 300)
    expected = 100 * chances.reshape(10, 300).sum(axis=1) * min(1, capacity / chances.sum())
    assert np.all(np.abs(np.bincount((2999 - kept) // 300) - expected) < 4 * np.sqrt(expected))


@pytest.mark.parametrize("half_life", [None, 2, 300])
@pytest.mark.parametrize("capacity", [4096, 100])
def test_cutting_and_storing_the_stream_change_nothing(half_life, capacity):
    rows, origins = fed(half_life, capacity=capacity).sample(3)
    assert_array_equal(rows[:, 0], origins)
    first = fed(half_life, 7, capacity, rows=X[:1234])
    resumed = Stream.restored(Stored(first.stored() | {"n_features_in_": 1}))
    assert_array_equal(resumed.sample(3)[0], first.sample(3)[0])
    assert_array_equal(fed(half_life, 130, rows=X[1234:], stream=resumed).sample(3)[0], rows)


def test_a_short_half_life_leaves_enough_recent_rows_to_label_by():
    assert_array_equal(fed(0.01).sample(3)[1], np.arange(2940, 3000))
    assert len(fed(0.01, rows=X[:5]).sample(3)[1]) == 5


def test_a_half_life_may_be_given_in_mid_stream():
    stream = fed(50, rows=X[2000:], stream=fed(None, capacity=500, rows=X[:2000]))
    assert_array_equal(stream.sample(1)[1], fed(50, capacity=500).sample(1)[1])
