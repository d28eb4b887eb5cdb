"""What NeighborCut finds, with and without their number."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits, load_wine, make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score, roc_auc_score

from streambasis import NeighborCut
from streambasis.neighbors import model as building

pytestmark = pytest.mark.filterwarnings("error")


def fit(X, k=None, **settings):
    return NeighborCut(k, random_state=0, **settings).fit(X)


def subspaces():
    random = np.random.default_rng(0)
    parts = [random.normal(size=(150, 6)) @ random.normal(size=(6, 30)) for _ in range(4)]
    return np.vstack(parts), np.repeat(range(4), 150)


SHAPES = {
    "moons": make_moons(800, noise=0.05, random_state=0),
    "circles": make_circles(800, noise=0.04, factor=0.5, random_state=0),
    "unequal": make_blobs([2000, 300, 60, 30], 10, random_state=1),
    "subspaces": subspaces(),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("given", [True, False])
def test_shapes_that_k_means_misses(shape, given):
    X, y = SHAPES[shape]
    assert adjusted_rand_score(y, fit(X, y.max() + 1 if given else None).labels_) > 0.99


def test_columns_in_unlike_units_are_standardized():
    X, y = load_wine(return_X_y=True)
    assert adjusted_rand_score(y, fit(X, 3).labels_) > 0.8
    assert fit(X, 3).view_ == "standardized"


@pytest.mark.parametrize("n_features", [2, 20])
@pytest.mark.parametrize("k", [2, 3, 25, 100])
def test_separate_blobs_are_counted(k, n_features):
    centres = k if n_features > 2 else 12 * np.array([divmod(i, 10) for i in range(k)])
    X, y = make_blobs(15 * k, n_features, centers=centres, random_state=k)
    model = fit(X)
    assert (model.n_clusters_, adjusted_rand_score(y, model.labels_)) == (k, 1)


@pytest.mark.parametrize("shape", [(30, 5), (200, 2), (200, 50), (800, 10)])
@pytest.mark.parametrize("kind", ["normal", "uniform"])
@pytest.mark.parametrize("k", [None, 3])
def test_noise_is_called_noise(kind, shape, k):
    X = getattr(np.random.default_rng(0), kind)(size=shape)
    with pytest.warns(UserWarning, match="no clear clusters"):
        assert fit(X, k).n_clusters_ == (k or 1)


def test_two_clusters_that_touch_are_not_noise():
    X = np.random.default_rng(0).normal(size=(1000, 10))
    X[:500, 0] += 4
    assert fit(X).n_clusters_ == 2


def test_pieces_are_grouped_by_distance():
    centres = [[x + 100 * side, y] for side in (0, 1) for x in (0, 15) for y in (0, 15, 30)]
    X, y = make_blobs([30] * 6 + [90] * 6, centers=centres, random_state=0)
    assert adjusted_rand_score(y // 6, fit(X, 2).labels_) == 1


def test_copies_and_constant_columns_change_nothing():
    X, y = make_blobs(200, 6, centers=4, cluster_std=2, random_state=0)
    many = np.column_stack([np.repeat(X, 25, axis=0), np.full(5000, 7)])
    assert adjusted_rand_score(np.repeat(y, 25), fit(many).labels_) > 0.97


def test_fewer_distinct_rows_than_clusters():
    with pytest.warns(UserWarning, match="only 3 distinct rows"):
        assert fit(np.repeat(np.eye(3), 10, axis=0), 5).n_clusters_ == 3


def test_recutting_uses_the_same_graph(monkeypatch):
    model = fit(load_digits().data[:900])
    before, k = model.labels_.copy(), model.n_clusters_
    monkeypatch.delattr(building, "find_neighbours")
    coarse, fine = model.recut(resolution=0.5), model.recut(resolution=2)
    assert 1 < coarse.n_clusters_ < k < fine.n_clusters_
    assert len(set(model.recut(4).labels_)) == 4
    assert_array_equal(model.labels_, before)


def test_votes_agree_with_the_labels_and_a_class_left_out_is_novel():
    X, y = load_digits(return_X_y=True)
    known, new = X[::2][y[::2] != 4], X[1::2]
    model = fit(known, 9)
    assert_array_equal(model.predict(known), model.labels_)
    assert_array_equal(model.predict_proba(new).argmax(axis=1), model.predict(new))
    assert_allclose(model.predict_proba(new).sum(axis=1), 1)
    assert 0.98 < np.mean(model.novelty(known) <= 1) < 1
    assert roc_auc_score(y[1::2] == 4, model.novelty(new)) > 0.9


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"n_clusters": 50}, "fewer than n_clusters"),
        ({"n_clusters": 5, "max_samples": 4}, "max_samples=4"),
        ({"resolution": 0}, "resolution"),
        ({"n_neighbors": 1000}, "at most 200"),
        ({"views": "cosin"}, "views must be some of"),
    ],
)
def test_bad_settings_are_named(settings, cause):
    with pytest.raises(ValueError, match=cause):
        NeighborCut(**settings).fit(np.eye(20))


def test_without_gaps_the_frequent_rows_lead():
    random, y = np.random.default_rng(0), np.arange(900) % 6
    codes = (np.array([0, 7, 25, 30, 42, 45])[:, None] >> np.arange(6)) & 1
    labels = fit(codes[y] ^ (random.random((900, 6)) < 0.08), 6).labels_
    assert adjusted_rand_score(y, labels) > 0.65


def test_the_mixture_does_not_undo_a_cut_that_is_cleaner_than_the_tree():
    X, y = load_digits(return_X_y=True)
    model = NeighborCut(random_state=0).fit(X)
    assert model.candidate_ == "cut"
    assert adjusted_rand_score(y, model.labels_) > 0.8


@pytest.mark.parametrize("seed", range(2))
def test_the_count_looks_further_while_no_number_stands_out(seed):
    X, _ = make_blobs(3000, 30, centers=120, cluster_std=5, random_state=seed)
    assert abs(NeighborCut(views="euclidean", random_state=seed).fit(X).n_clusters_ - 120) <= 3
