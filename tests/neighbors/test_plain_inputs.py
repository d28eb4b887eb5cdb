"""Inputs whose clusters anyone can see: small groups, copies, offsets and noise columns."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score

from streambasis import NeighborCut

pytestmark = pytest.mark.filterwarnings("error")
B, BLOB = make_blobs(600, centers=[[0, 0, 0], [10, 0, 5], [0, 12, -5]], random_state=0)


def fit(X, k=None, seed=0, **settings):
    return NeighborCut(k, random_state=seed, **settings).fit(X)


@pytest.mark.parametrize("given", [True, False])
@pytest.mark.parametrize(
    ("sizes", "n_features"),
    [([1980, 20], 2), ([300, 8], 2), ([1000, 10], 12), ([9990, 9990, 20], 2)],
)
def test_a_small_far_group_is_a_cluster(sizes, n_features, given):
    centres = np.array([0, 100, -100])[: len(sizes), None] * np.ones(n_features)
    X, y = make_blobs(sizes, centers=centres, random_state=sizes[0])
    assert adjusted_rand_score(y, fit(X, len(sizes) if given else None).labels_) == 1


@pytest.mark.parametrize(("seed", "n_features"), [(0, 12), (1, 30)])
def test_its_rows_are_no_outliers_for_being_few_among_many_columns(seed, n_features):
    centres = np.array([[0], [100]]) * np.ones(n_features)
    X, y = make_blobs([400, 8], centers=centres, random_state=seed)
    assert adjusted_rand_score(y, fit(X).labels_) == 1


@pytest.mark.parametrize("k", [4, None])
@pytest.mark.parametrize("n_zeros", [30, 400])
def test_copies_count_as_rows(n_zeros, k):
    model = fit(np.vstack([B + 20, np.zeros((n_zeros, 3))]), k)
    assert adjusted_rand_score(np.append(BLOB, np.full(n_zeros, 3)), model.labels_) == 1


@pytest.mark.parametrize("k", [3, None])
@pytest.mark.parametrize("jitter", [0, 1e-3])
def test_copies_inside_a_blob_make_no_cluster(jitter, k):
    copies = B[0] + jitter * np.random.default_rng(0).normal(size=(300, 3))
    labels = fit(np.vstack([B, copies]), k).labels_
    assert adjusted_rand_score(np.append(BLOB, np.full(300, BLOB[0])), labels) == 1


@pytest.mark.parametrize("k", [3, None])
@pytest.mark.parametrize("values", [[[0], [1], [5]], np.eye(3), B[:3]])
def test_repeated_values_are_certain_and_not_novel(values, k):
    model = fit(X := np.repeat(values, 50, axis=0), k)
    assert model.n_clusters_ == 3
    assert_allclose(model.predict_proba(X).max(axis=1), 1)
    assert model.novelty(X).max() <= 1 < model.novelty(X[:1] + 0.4)[0]


@pytest.mark.parametrize("width", [100, 256, 257, 600])
def test_blobs_beside_large_noise_columns(width):
    X, y = make_blobs(600, width - 3, centers=3, random_state=0)
    noise = 1000 * np.random.default_rng(0).normal(size=(600, 3))
    assert adjusted_rand_score(y, fit(np.hstack([X, noise]), 3).labels_) == 1


@pytest.mark.parametrize("width", [20, 400])
def test_an_offset_changes_nothing(width):
    X, y = make_blobs(600, width, centers=4, random_state=0)
    assert adjusted_rand_score(y, fit(X + 1e6).labels_) == 1


@pytest.mark.parametrize("width", [10, 1000])
def test_a_column_that_was_constant_is_watched(width):
    X = np.column_stack([make_blobs(800, width, centers=3, random_state=0)[0], np.ones(800)])
    model, new = fit(X[:600], 3), X[600:].copy()
    assert np.mean(model.novelty(new) > 1) < 0.05
    new[:, -1] = 1e6
    assert model.novelty(new).min() > 1


def test_a_shift_in_a_few_of_many_columns_is_novel():
    X = make_blobs(1400, 1000, centers=3, random_state=0)[0]
    model, new = fit(X[:1000], 3), X[1000:].copy()
    assert np.mean(model.novelty(new) > 1) < 0.05
    new[:, :20] += 3
    assert np.mean(model.novelty(new) > 1) > 0.8


def test_documents_with_no_known_word_are_novel():
    random, y = np.random.default_rng(0), np.arange(900) % 3
    words = 200 * y[:, None] + random.integers(300, size=(900, 30))
    words[800:] += 1000
    X = sparse.csr_array((np.ones(27_000), words.ravel(), 30 * np.arange(901)), (900, 2000))
    X.sum_duplicates()
    model = fit(X[:600], 3)
    assert np.mean(model.novelty(X[600:800]) > 1) < 0.05
    assert model.novelty(X[800:]).min() > 1
    assert model.novelty(sparse.csr_array((1, 2000)))[0] > 1


@pytest.mark.parametrize("name", ["tree", "cut", "mixture"])
def test_the_candidates_can_be_limited(name):
    model = fit(B, 3, candidates=name)
    assert (model.candidate_, adjusted_rand_score(BLOB, model.labels_)) == (name, 1)
    assert fit(B, candidates=name).n_clusters_ == 3


def test_a_mixture_alone_cannot_follow_moons():
    X, y = make_moons(400, noise=0.05, random_state=0)
    assert adjusted_rand_score(y, fit(X, 2, candidates=["mixture"]).labels_) < 0.7
    assert fit(X, 2).candidate_ == "tree"


@pytest.mark.parametrize("n_features", [2, 20])
def test_the_other_level_of_nested_clusters_is_listed(n_features):
    centres = np.zeros((6, n_features))
    centres[:, :2] = [[x + 60 * side, y] for side in (0, 1) for x, y in ((0, 0), (11, 0), (5, 10))]
    model = fit(make_blobs(900, centers=centres, random_state=0)[0])
    assert {model.n_clusters_, *model.other_n_clusters_} >= {2, 6}


def test_new_settings_reach_a_stream_that_has_been_asked():
    model = NeighborCut(3, random_state=0).partial_fit(B)
    assert len(set(model.predict(B))) == 3
    assert len(set(model.set_params(n_clusters=2).predict(B))) == 2


def test_labels_cover_the_last_chunk_and_cost_nothing_until_asked():
    stages = []
    model = NeighborCut(3, random_state=0, callback=stages.append)
    model.partial_fit(B[:400]).partial_fit(B[400:])
    assert not stages
    assert_array_equal(model.labels_, model.predict(B[400:]))
    assert len(model.partial_fit(B[:7]).labels_) == 7
