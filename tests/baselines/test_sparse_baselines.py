import numpy as np
import plain_batch
import pytest
from sklearn.datasets import load_digits
from sklearn.linear_model import orthogonal_mp
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from streambasis_baselines import SSC, SSCOMP, EnSC
from streambasis_baselines.common import sparse_coding, ssc_rounds
from streambasis_baselines.knn_spectral import _NeighborGraph
from streambasis_bench.claims import optima


@pytest.fixture
def digits(monkeypatch):
    monkeypatch.setattr(sparse_coding, "BLOCK_ENTRIES", 30_000)  # several blocks
    return normalize(load_digits().data[:300])


@pytest.mark.parametrize(("dtype", "atol"), [(np.float64, 1e-8), (np.float32, 1e-4)])
def test_ssc_matches_the_authors(authors, dtype, atol):
    C = SSC(3, tol=0).fit(authors["X"].astype(dtype)).representation_
    assert C.dtype == dtype
    np.testing.assert_allclose(C.toarray(), authors["ssc_representation"], atol=atol)


@pytest.mark.parametrize("full_product_cost", [(2.0, 0.025), (1e9, 0.0)])
def test_skipping_atoms_leaves_the_iterates_unchanged(digits, monkeypatch, full_product_cost):
    monkeypatch.setattr(ssc_rounds, "_FULL_PRODUCT_COST", full_product_cost)
    C = SSC(10, tol=0, max_iter=80, assign_labels=None).fit(digits).representation_
    np.testing.assert_allclose(C.toarray(), plain_batch.ssc(digits.T, 20, 80), atol=1e-8)


def test_ssc_reaches_the_stored_optimum(authors):
    Z = authors["X"]
    model = SSC(3, max_iter=4000, tol=0).fit(Z)
    C = model.representation_.toarray()
    objective = np.abs(C).sum() + model.gamma_ * np.abs(Z - C.T @ Z).sum()
    assert objective == pytest.approx(authors["ssc_optimum"], rel=1e-3)


@pytest.mark.parametrize("form", ["outliers", "noise"])
def test_ssc_reaches_cvxpys_optimum_on_unscaled_rows(authors, form):
    Z = authors["X"][:30] * np.linspace(2, 4, 30)[:, None]
    model = SSC(3, form=form, max_iter=50_000, tol=1e-4, normalize=False).fit(Z)
    C = model.representation_.toarray()
    E = Z - C.T @ Z
    error = np.abs(E).sum() if form == "outliers" else (E**2).sum() / 2
    optimum = optima.ssc(Z, model.gamma_, form)
    assert np.abs(C).sum() + model.gamma_ * error == pytest.approx(optimum, rel=1e-3)


@pytest.mark.parametrize(("dtype", "tol"), [(np.float64, 1e-9), (np.float32, 1e-3)])
def test_ensc_reaches_cvxpys_optimum(digits, dtype, tol):
    digits[1] = digits[0]
    C = EnSC(10, tol=tol).fit(digits.astype(dtype)).representation_.toarray()
    assert not C.diagonal().any()
    for j in (0, 150, 299):
        z, others, c = digits[j], np.delete(digits, j, axis=0), np.delete(C[:, j], j)
        gamma = 20 * 0.9 / np.abs(others @ z).max()
        cost = 0.9 * np.abs(c).sum() + 0.05 * c @ c + gamma / 2 * np.sum((z - c @ others) ** 2)
        optimum = gamma * optima.lasso(z[None], others, 0.9 / gamma, 0.1 / gamma)
        assert cost == pytest.approx(optimum, rel=1e-6)


@pytest.mark.parametrize("settings", [{"alpha": 1}, {"l1_ratio": 1}, {"l1_ratio": 0}])
def test_ensc_refuses_settings_without_a_unique_nonzero_solution(authors, settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        EnSC(3, **settings).fit(authors["X"])


def test_omp_matches_scikit_learn(digits):
    C = SSCOMP(10).fit(digits).representation_.toarray()
    for j in range(0, 300, 13):
        expected = orthogonal_mp(np.delete(digits, j, axis=0).T, digits[j], n_nonzero_coefs=10)
        np.testing.assert_allclose(C[:, j], np.insert(expected, j, 0), atol=1e-9)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_omp_stops_when_nothing_is_left_to_explain(dtype):
    random = np.random.default_rng(0)
    Z = random.normal(size=(40, 3)) @ random.normal(size=(3, 20))
    assert SSCOMP(2).fit(Z.astype(dtype)).n_iter_ == 3


@pytest.mark.parametrize("model", [SSC(10, max_iter=30, tol=0), EnSC(10), SSCOMP(10)], ids=repr)
def test_representation_does_not_depend_on_threads(digits, model):
    results = []
    for n_threads in (1, 2):
        with threadpool_limits(n_threads):
            results.append(model.fit(digits.astype(np.float32)).representation_.toarray())
    np.testing.assert_array_equal(*results)


def test_neighbor_graph_matches_scikit_learn(digits):
    graph = _NeighborGraph(10)._represent(digits)
    np.testing.assert_array_equal(graph.toarray().T, kneighbors_graph(digits, 10).toarray())
