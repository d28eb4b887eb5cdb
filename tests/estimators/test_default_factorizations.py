"""The factorizations' defaults on awkward input."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import cosine_similarity

from streambasis import OnlineConvexMF
from streambasis_baselines import MF, OnlineMF

ONLINE = pytest.mark.parametrize("kind", [OnlineConvexMF, OnlineMF])


def blobs(y, seed=0):
    return 20 + 9 * np.eye(y.max() + 1, 6)[y] + np.random.default_rng(seed).normal(size=(len(y), 6))


@ONLINE
@pytest.mark.parametrize("n_zeros", [1, 60, 5000])
def test_zeros_at_the_start_of_a_stream_do_no_harm(kind, n_zeros):
    X = blobs(y := np.arange(900) % 3)
    model = kind(3, random_state=0).partial_fit(np.zeros((n_zeros, 6))).partial_fit(X)
    assert adjusted_rand_score(y, model.predict(X)) > 0.95


@ONLINE
@pytest.mark.parametrize("seed", range(4))
def test_far_outliers_take_no_atom(kind, seed):
    X = blobs(y := np.arange(600) % 3, seed)
    X[:6] = np.random.default_rng(seed).normal(size=(6, 6)) * 10.0 ** (3 + seed)
    model = kind(3, random_state=seed).fit(X)
    assert adjusted_rand_score(y[6:], model.labels_[6:]) > 0.95
    assert np.abs(model.components_).max() < 100


@ONLINE
@pytest.mark.parametrize("half_life", [None, 2000])
def test_a_class_that_arrives_late_gets_an_atom(kind, half_life):
    X = blobs(y := np.repeat(range(4), 400))
    model = kind(4, half_life=half_life, random_state=0).partial_fit(X)
    assert adjusted_rand_score(y, model.predict(X)) > 0.95
    if kind is OnlineConvexMF:
        assert set(y[model.representative_indices_]) == {0, 1, 2, 3}
        np.testing.assert_array_equal(model.representatives_, X[model.representative_indices_])


@pytest.mark.parametrize("unit", [1e-3, 1, 1e3])
@pytest.mark.parametrize("seed", range(3))
def test_mf_reaches_exact_data(unit, seed):
    random = np.random.default_rng(seed)
    X = unit * random.random((200, 3)) @ random.random((3, 30))
    model = MF(3, random_state=seed).fit(X)
    assert np.linalg.norm(X - model.codes_ @ model.components_) < 0.01 * np.linalg.norm(X)


def test_noise_below_zero_does_not_distort_mf_s_atoms():
    random = np.random.default_rng(0)
    peaks = np.exp(-0.5 * ((np.arange(120) - np.array([[20], [60], [95]])) / 5) ** 2)
    X = random.dirichlet([0.3] * 3, 300) @ peaks + 0.05 * random.normal(size=(300, 120))
    atoms = MF(3, random_state=0).fit(X).components_
    assert cosine_similarity(peaks, atoms).max(axis=1).min() > 0.95
