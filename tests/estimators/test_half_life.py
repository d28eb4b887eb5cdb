"""The papers' estimators on streams that change. tests/neighbors has NeighborCut's."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score

from streambasis import OLRSC, OnlineConvexMF, load_model, save_model
from streambasis_baselines import ORPCA, OnlineMF
from streambasis_bench.datasets.changing import changing_subspaces
from streambasis_bench.datasets.scenarios import Scenario, lay_out
from streambasis_bench.running.measures import expressed_variance

MODELS = [OLRSC(), OLRSC(batch_size=1, normalize=False), ORPCA(), OnlineConvexMF(), OnlineMF()]


def rows_of(classes, n, seed=0):
    random = np.random.default_rng(seed)
    y = random.choice(classes, n)
    return 12 * np.eye(5, 20)[y] + random.normal(size=(n, 20)), y


@pytest.fixture(params=MODELS, ids=repr)
def model(request):
    return clone(request.param).set_params(n_clusters=3, half_life=150, random_state=0)


def test_old_classes_leave_and_lasting_ones_keep_their_numbers(model):
    numbers = []
    for phase, classes in enumerate([(0, 1, 2), (3, 1, 2), (3, 4, 2)]):
        for chunk in np.split(rows_of(classes, 1500, phase)[0], 3):
            X, y = rows_of(classes, 200, seed=9)
            labels = model.partial_fit(chunk).predict(X)
        assert adjusted_rand_score(y, labels) > 0.95
        numbers.append([np.bincount(labels[y == each]).argmax() for each in classes])
    assert numbers[0] == numbers[1] == numbers[2]


def test_without_forgetting_clusters_keep_their_numbers_too(model):
    X = rows_of((0, 1, 2), 1800)[0]
    first = model.set_params(half_life=None).fit(X[:300]).predict(X)
    for chunk in np.split(X[300:], 5):
        assert np.mean(model.partial_fit(chunk).predict(X) == first) > 0.97


def test_the_chunks_change_nothing_and_fit_is_one_pass(model):
    X = np.vstack([rows_of((0, 1, 2), 700)[0], rows_of((2, 3, 4), 700)[0]])
    whole = clone(model).fit(X)
    for chunk in np.split(X, [1, 8, 300, 301, 999]):
        model.partial_fit(chunk)
    assert_allclose(model.components_, whole.components_, atol=1e-9)
    assert adjusted_rand_score(model.predict(X), whole.labels_) == 1


@pytest.mark.parametrize("n_seen", [2, 500])
def test_a_model_saved_in_mid_stream_resumes_exactly(model, n_seen, tmp_path):
    X = np.vstack([rows_of((0, 1, 2), 500)[0], rows_of((2, 3, 4), 700)[0]])
    model.partial_fit(X[:n_seen])
    if n_seen > 3:
        model.predict(X)
    save_model(model, tmp_path / "model.npz")
    loaded = load_model(tmp_path / "model.npz").partial_fit(X[n_seen:])
    assert_array_equal(loaded.components_, model.partial_fit(X[n_seen:]).components_)
    assert_array_equal(loaded.predict(X), model.predict(X))


def test_memory_stays_flat(model):
    X, sizes = rows_of((0, 1, 2), 1000)[0], []
    for _ in range(5):
        sizes.append(len(pickle.dumps(model.partial_fit(X))) - model._stream.pending.nbytes)
    assert np.ptp(sizes) < 200


@pytest.mark.parametrize("value", [0, -1, np.nan, np.inf, "long", True])
def test_a_half_life_that_is_not_positive_is_refused_by_name(model, value):
    with pytest.raises(ValueError, match="half_life must be"):
        model.set_params(half_life=value).partial_fit(np.ones((5, 2)))


@pytest.mark.parametrize("kind", [OLRSC, ORPCA])
@pytest.mark.parametrize("scenario", ["clean", "gross-errors", "half-missing"])
def test_only_a_half_life_regains_switched_subspaces(kind, scenario):
    samples = changing_subspaces(0, n_samples=2000)
    X = lay_out(samples, Scenario(scenario, 1), 0).X
    for half_life in 50, None:
        model = kind(4, n_components=12, half_life=half_life, random_state=0).partial_fit(X)
        variance = expressed_variance(model.components_, samples.bases_at(1999))
        assert (variance > 0.95) == bool(half_life)
