"""NeighborCut with a half-life."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from streambasis import NeighborCut, load_model, save_model
from streambasis.neighbors.sample import random_order

RANDOM = np.random.default_rng(0)
CENTRES = 8 * RANDOM.normal(size=(6, 6))


def draw(classes, n, shares=None):
    y = RANDOM.choice(classes, n, p=shares)
    return CENTRES[y] + RANDOM.normal(size=(n, 6)), y


X = np.vstack([draw(classes, 1500)[0] for classes in ([0, 1, 2], [2, 3, 4])])


def new(k=3, **settings):
    return NeighborCut(k, **{"half_life": 150, "random_state": 0, **settings})


@pytest.mark.parametrize("value", [0, -5, np.nan, True, "100"])
def test_a_bad_half_life_is_refused_by_name(value):
    with pytest.raises(ValueError, match="half_life"):
        new(half_life=value).partial_fit(X)


@pytest.mark.parametrize("k", [3, None])
@pytest.mark.parametrize("half_life", [1, 150])
def test_old_classes_leave(k, half_life):
    rows, y = draw([2, 3, 4], 300)
    model = new(k, half_life=half_life).partial_fit(X)
    assert adjusted_rand_score(y, model.predict(rows)) == 1
    assert model.n_clusters_ == 3
    assert np.median(model.novelty(draw([0, 1], 50)[0])) > 1


@pytest.mark.parametrize("leaving", [0, 1, 2, 3])
def test_small_clusters_keep_their_numbers_when_a_large_one_leaves(leaving):
    lasting = [each for each in range(4) if each != leaving]
    model = new(4).partial_fit(draw([leaving, *lasting], 1000, [0.55, 0.15, 0.15, 0.15])[0])
    before = model.predict(CENTRES[lasting])
    model.partial_fit(draw([*lasting, 5], 3000)[0])
    assert_array_equal(model.predict(CENTRES[lasting]), before)
    assert set(model.predict(CENTRES[[*lasting, 5]])) == {0, 1, 2, 3}


@pytest.mark.parametrize("settings", [{}, {"max_samples": 120}, {"half_life": 3}])
@pytest.mark.parametrize("n_chunks", [7, 1500])
def test_any_chunks_equal_fit(settings, n_chunks):
    whole, model = new(**settings).fit(X), new(**settings)
    for chunk in np.array_split(X, n_chunks):
        model.partial_fit(chunk)
    assert_array_equal(model.representative_indices_, whole.representative_indices_)
    assert_array_equal(model.predict(X), whole.labels_)


@pytest.mark.parametrize(
    "form",
    [
        np.asarray,
        lambda rows: np.tile(rows, 50),
        lambda rows: sparse.csr_array(np.tile(rows, 50)),
        lambda rows: pd.DataFrame(rows).mask(rows > 15),
    ],
)
def test_a_saved_stream_resumes_exactly(tmp_path, form):
    rows = form(X)
    model = new().partial_fit(rows[:1700])
    model.predict(rows[:1])
    save_model(model, tmp_path / "model.npz")
    loaded = load_model(tmp_path / "model.npz")
    for _ in range(2):
        assert_array_equal(loaded.predict_proba(rows), model.predict_proba(rows))
        loaded.partial_fit(rows[1700:]), model.partial_fit(rows[1700:])


def test_a_half_life_may_be_given_in_mid_stream():
    model = new(half_life=None, max_samples=300).fit(X[:500])
    model.set_params(half_life=150).partial_fit(X[500:])
    assert_array_equal(model.representative_indices_, new().fit(X).representative_indices_)


def test_the_rows_of_a_trial_are_no_older_than_the_others():
    model = new(half_life=600).partial_fit(X)
    places = model.representative_indices_[random_order(model._sample)]
    assert abs(np.corrcoef(places, np.arange(len(places)))[0, 1]) < 0.15


def test_memory_follows_the_half_life_and_not_the_stream():
    model = new().partial_fit(X)
    tracemalloc.start()
    for chunk in np.array_split(X, 10) * 50:
        model.partial_fit(chunk)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 3 * X.nbytes  # The stream is fifty times as long as X.
