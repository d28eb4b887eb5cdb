"""OLRSC's and ORPCA's defaults are right on the data that they are for."""

import numpy as np
import pytest
from sklearn.datasets import load_digits, load_iris
from sklearn.metrics import adjusted_rand_score

from streambasis import OLRSC
from streambasis_baselines import ORPCA
from streambasis_baselines.pca_neighbors import PCANeighbors


def union(each, dimension=5, share=0.0, size=5, seed=0):
    """Five subspaces of R^100, with a share of the entries off by up to `size`."""
    random = np.random.default_rng(seed)
    bases = [np.linalg.qr(random.normal(size=(100, dimension)))[0].T for _ in range(5)]
    X = np.vstack([random.normal(size=(each, dimension)) @ basis for basis in bases])
    errors = (random.random(X.shape) < share) * random.uniform(-size, size, X.shape)
    return X / dimension**0.5 + errors, np.repeat(range(5), each)


@pytest.mark.parametrize("kind", [OLRSC, ORPCA])
@pytest.mark.parametrize(("unit", "normalize"), [(1, True), (1e-4, False), (1e4, False)])
@pytest.mark.parametrize(
    ("each", "dimension", "share", "size"), [(200, 5, 0.05, 5), (100, 3, 0.1, 50), (600, 2, 0.1, 2)]
)
def test_gross_errors_do_not_set_the_scale(kind, unit, normalize, each, dimension, share, size):
    X, y = union(each, dimension, share, size, seed=each)
    labels = kind(5, normalize=normalize, random_state=each).fit_predict(unit * X)
    assert adjusted_rand_score(y, labels) > 0.95


def test_with_many_gross_errors_the_basis_beats_principal_components():
    X, y = union(200, 3, 0.2)
    assert adjusted_rand_score(y, OLRSC(5, random_state=0).fit_predict(X)) > 0.95
    assert adjusted_rand_score(y, PCANeighbors(5).fit_predict(X)) < 0.5


@pytest.mark.parametrize("kind", [OLRSC, ORPCA])
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("each", "dimension"), [(30, 5), (15, 2), (40, 1)])
def test_a_few_exact_rows_are_enough(kind, each, dimension, seed):
    X, y = union(each, dimension, seed=seed)
    assert adjusted_rand_score(y, kind(5, random_state=seed).fit_predict(X)) > 0.99


@pytest.mark.parametrize("unit", [1, 1 / 255, 256])
def test_a_still_background_is_found_in_any_unit(unit):
    background = np.random.default_rng(0).uniform(60, 180, 400)
    frames = np.tile(background, (300, 1))
    for time, frame in enumerate(frames):
        frame[(7 * time + np.arange(40)) % 400] = 255
    model = ORPCA(1, n_components=1, normalize=False, random_state=0).fit(unit * frames)
    found = model.transform(unit * frames) @ model.components_ / unit
    assert np.abs(found - background).mean() < 8


@pytest.mark.parametrize(("load", "k", "least"), [(load_digits, 10, 0.75), (load_iris, 3, 0.85)])
def test_classes_that_are_no_subspaces_are_found_too(load, k, least):
    X, y = load(return_X_y=True)
    model = OLRSC(k, random_state=0).fit(X)
    assert adjusted_rand_score(y, model.labels_) > least
    np.testing.assert_array_equal(model.predict(X), model.labels_)
