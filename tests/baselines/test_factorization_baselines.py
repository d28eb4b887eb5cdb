from itertools import islice

import numpy as np
import plain_batch
import pytest
from sklearn.datasets import load_iris, make_blobs
from sklearn.decomposition import NMF
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.preprocessing import normalize

from streambasis_baselines import MF, ConvexMF, cvxmf


def after(rounds, n):
    return next(islice(rounds, n - 1, None))


def test_cvxmf_matches_the_authors(authors):
    labels = np.unique(authors["y"], return_inverse=True)[1]
    W, G, error = after(cvxmf.multiplicative_updates(authors["X"], labels, 3), 50)
    np.testing.assert_allclose(W, authors["cvxmf_W"], atol=1e-8)
    np.testing.assert_allclose(G, authors["cvxmf_G"], atol=1e-8)
    assert error == pytest.approx(np.sum((authors["X"] - G @ W.T @ authors["X"]) ** 2) / 90)


@pytest.mark.parametrize("shift", [0, 3.2], ids=["no negative part", "a sparse one"])
def test_cvxmf_matches_the_updates_with_k_formed(shift):
    X, y = load_iris(return_X_y=True)
    X[::30] -= 2 * shift
    W, G, _ = after(cvxmf.multiplicative_updates(X, y, 3), 30)
    np.testing.assert_allclose((W, G), after(plain_batch.convex_mf(X.T, y, 3), 30), atol=1e-10)


def test_cvxmf_lowers_the_error_on_signed_data_too_large_for_k(authors, monkeypatch):
    exact = ConvexMF(3, tol=0, random_state=0).fit(X := authors["X"])
    monkeypatch.setattr(cvxmf, "MAX_GRAM_SAMPLES", 10)
    errors = []

    def record(model):
        errors.append(np.linalg.norm(X - model.codes_ @ model.components_))

    ConvexMF(3, tol=0, callback=record, random_state=0).fit(X)
    assert len(errors) == 1200
    assert np.all(np.diff(errors) < 1e-12)
    assert errors[-1] < 1.02 * np.linalg.norm(X - exact.codes_ @ exact.components_)


def test_cvxmf_atoms_are_convex_combinations():
    X = np.c_[load_iris().data, np.ones(150)]
    atoms = ConvexMF(3, max_iter=50, tol=0, random_state=0).fit(X).components_
    np.testing.assert_allclose(atoms[:, -1], 1)
    assert np.all(atoms >= X.min(axis=0) - 1e-12) and np.all(atoms <= X.max(axis=0) + 1e-12)


@pytest.mark.filterwarnings("ignore:The multiplicative update")
def test_mf_is_scikit_learns_on_the_shifted_data():
    X = 200 * normalize(load_iris().data - 2)
    model = MF(3, solver="mu", offset="relative", max_iter=55, tol=0, random_state=0).fit(X)
    assert model.shift_ == pytest.approx(0.1 - X.min())
    reference = NMF(3, init="nndsvd", solver="mu", max_iter=55, tol=0, random_state=0)
    codes = reference.fit_transform(X + model.shift_)
    np.testing.assert_allclose(model.codes_ @ model.components_, codes @ reference.components_)
    typical = np.linalg.norm(X + model.shift_) / np.sqrt(len(X))
    np.testing.assert_allclose(model.components_, typical * normalize(reference.components_))


@pytest.mark.parametrize("solver", ["cd", "mu"])
def test_a_callback_does_not_change_mf(solver):
    X, seen = load_iris().data, []
    plain = MF(3, solver=solver, random_state=0).fit(X)
    watched = MF(**plain.get_params() | {"callback": lambda model: seen.append(model.n_iter_)})
    np.testing.assert_allclose(watched.fit(X).codes_, plain.codes_, atol=1e-9)
    assert seen == list(range(1, watched.n_iter_ + 1, 10))


SIZES_AND_UNITS = [(30, 1e-6), (300, 1), (1000, 1e6)]


@pytest.mark.parametrize("n, unit", SIZES_AND_UNITS)
def test_mf_fits_exact_data_of_rank_three(n, unit):
    random = np.random.default_rng(n)
    X = unit * random.random((n, 3)) @ random.gamma(0.5, size=(3, 40))
    model = MF(3, cluster_on=None, random_state=0).fit(X)
    assert np.linalg.norm(X - model.codes_ @ model.components_) < 1e-3 * np.linalg.norm(X)


@pytest.mark.parametrize("n, unit", SIZES_AND_UNITS)
@pytest.mark.parametrize("noise, baseline", [(0.05, 0), (0.15, 0), (0.05, -0.3)])
def test_mf_finds_the_peaks_of_spectra_that_dip_below_zero(n, unit, noise, baseline):
    random = np.random.default_rng(n)
    peaks = np.exp(-0.5 * ((np.arange(120) - np.array([[20], [60], [95]])) / 5) ** 2)
    X = random.dirichlet([0.3] * 3, n) @ peaks + random.normal(baseline, noise, (n, 120))
    model = MF(3, cluster_on=None, random_state=0).fit(unit * X)
    assert cosine_similarity(peaks, model.components_).max(axis=1).min() > 0.95
    assert model.shift_ / unit == pytest.approx(-baseline, rel=0.5)


def test_mf_clusters_data_that_are_really_signed():
    X, y = make_blobs(200, 10, centers=4, center_box=(-20, 0), random_state=0)
    assert adjusted_rand_score(y, MF(4, random_state=0).fit_predict(X)) == 1
