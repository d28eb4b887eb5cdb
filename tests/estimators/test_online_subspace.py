import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score

from streambasis import OLRSC
from streambasis_baselines import ORPCA
from streambasis_bench.claims import optima
from streambasis_bench.datasets.generators import subspaces
from streambasis_bench.speed import plain_online

PUBLISHED = {"batch_size": 1, "shuffle": False, "assign_labels": "spectral", "random_state": 0}


def test_olrsc_matches_the_authors(authors):
    model = OLRSC(3, dict_init=authors["dict_init"], **PUBLISHED).fit(authors["X"])
    U, Vt = model.representation_factors_
    assert_allclose(model.components_, authors["olrsc_components"], atol=1e-8, rtol=0)
    assert_allclose(U, authors["olrsc_U"], atol=1e-8, rtol=0)
    assert_allclose(Vt.T, authors["olrsc_V"], atol=1e-8, rtol=0)


def test_orpca_matches_the_authors(authors):
    model = ORPCA(3, dict_init=authors["dict_init"], **PUBLISHED).fit(authors["X"])
    assert_allclose(model.components_, authors["orpca_components"], atol=1e-8, rtol=0)
    assert_allclose(model.codes_, authors["orpca_codes"], atol=1e-8, rtol=0)


@pytest.mark.parametrize("kind, plain", [(OLRSC, plain_online.olrsc), (ORPCA, plain_online.orpca)])
@pytest.mark.parametrize("d, corruption", [(1, 0.0), (13, 0.02), (50, 0.4)])
def test_kernels_match_plain_numpy(kind, plain, d, corruption):
    X = subspaces(0, n_features=37, n_per_class=12, dimension=2, corruption=corruption).X
    start = np.random.default_rng(0).standard_normal((d, 37))
    model = kind(4, dict_init=start, normalize=False, **PUBLISHED).fit(X)
    D, *_, V = plain(X.T, start.T)
    assert_allclose(model.components_, D.T, atol=1e-7)
    assert_allclose(model.codes_, V, atol=1e-7)


def test_coding_reaches_the_cvxpy_optimum(authors):
    Z, lambda1, lambda2 = authors["X"][:10], 2.0, 0.05
    model = OLRSC(3, lambda1=lambda1, lambda2=lambda2, random_state=0).fit(authors["X"])
    V, E = model.set_params(tol=1e-10)._encode(Z)
    D = model.components_
    value = lambda1 / 2 * np.sum((Z - V @ D - E) ** 2) + np.sum(V**2) / 2 + lambda2 * abs(E).sum()
    assert E.any()
    assert value == pytest.approx(optima.olrsc_coding(Z, D, lambda1, lambda2), rel=1e-6)


def test_rows_with_few_and_many_errors_are_coded_together():
    random = np.random.default_rng(0)
    X = subspaces(0, n_features=80, n_per_class=50, dimension=2, corruption=0).X
    model = OLRSC(4, n_components=8, lambda2=0.3, normalize=False, random_state=0).fit(X)
    Z = X[:12] + 5 * (random.random((12, 80)) < np.tile([0.05, 0.5, 0], 4)[:, None])
    (V, E), D = model.set_params(tol=1e-10)._encode(Z), model.components_
    n_errors = np.count_nonzero(E, axis=1)
    assert ((n_errors > 0) & (n_errors <= 5)).any() and (n_errors > 20).any()
    value = np.sum((Z - V @ D - E) ** 2) / 2 + np.sum(V**2) / 2 + 0.3 * abs(E).sum()
    assert value == pytest.approx(optima.olrsc_coding(Z, D, 1.0, 0.3), rel=1e-6)
    assert_allclose(V, np.vstack([model.transform(z[None]) for z in Z]), atol=1e-12)


def test_a_batch_equals_steps_one_and_two_in_order(authors):
    steps = []

    def keep(model):
        steps.append((model.components_.copy(), model._M.copy(), model._t, model._last_batch))

    OLRSC(3, n_epochs=1, lambda2=0.05, callback=keep, random_state=0).fit(authors["X"])
    (D, M, t, _), (_, M_after, _, (Z, V, _, U)) = steps[-3:-1]
    assert len(Z) > 5
    for z, v, u in zip(Z, V, U, strict=True):
        t += 1
        assert_allclose(u, (D - M) @ z / (z @ z + np.sqrt(24 / t)), atol=1e-12)
        M += np.outer(u, z)
        alone = OLRSC(3, dict_init=D, lambda2=0.05, batch_size=1, callback=keep)
        assert_allclose(alone.partial_fit(z[None]) and steps[-1][3][1][0], v, atol=1e-12)
    assert_allclose(M, M_after, atol=1e-12)


@pytest.mark.parametrize("update, batch_size, keeps", [("sweep", 64, True), ("exact", 1, False)])
def test_only_the_sweep_keeps_the_rank(authors, update, batch_size, keeps):
    model = OLRSC(3, n_components=12, basis_update=update, batch_size=batch_size, random_state=0)
    values = np.linalg.svd(model.fit(authors["X"]).components_, compute_uv=False)
    assert (np.sum(values > 1e-3 * values[0]) >= 9) == keeps


@pytest.mark.parametrize("labelling, batch_size", [("quadratic", 64), ("spectral", 1)])
def test_clean_subspaces_are_recovered_and_new_rows_placed(labelling, batch_size):
    data = subspaces(0, n_features=40, n_per_class=250, dimension=3)
    model = OLRSC(4, assign_labels=labelling, batch_size=batch_size, random_state=0)
    labels = np.append(model.fit_predict(data.X[:800]), model.predict(data.X[800:]))
    assert adjusted_rand_score(data.y, labels) == 1


def test_given_atoms_replace_the_samples(authors):
    X = authors["X"]
    plain, same, other = (
        OLRSC(3, atoms=atoms, random_state=0).fit(X).components_
        for atoms in (None, np.copy, X[::-1])
    )
    assert_allclose(same, plain, atol=1e-10)
    assert not np.allclose(other, plain, atol=1e-3)
    with pytest.raises(ValueError, match="atoms has shape"):
        OLRSC(3, atoms=X[:5]).fit(X)
    with pytest.raises(ValueError, match="atoms=None"):
        OLRSC(3, atoms=X).partial_fit(X)


@pytest.mark.parametrize("batch_size", [1, 64])
def test_unfinished_coding_warns_with_the_value_reached(authors, batch_size):
    with pytest.warns(ConvergenceWarning, match=r"up to [\d.e+]+ times the tolerance"):
        OLRSC(3, max_coding_iter=1, batch_size=batch_size, assign_labels=None).fit(authors["X"])


def test_a_long_input_warns_once(authors):
    model = OLRSC(3, random_state=0).fit(authors["X"]).set_params(max_coding_iter=1)
    long = np.resize(authors["X"], (2**22 // model.n_features_in_, model.n_features_in_))
    with pytest.warns(ConvergenceWarning) as caught:
        model.predict(long)
    assert len(caught) == 1


@pytest.mark.filterwarnings("error")
def test_float32_coding_settles_when_an_error_is_as_small_as_its_rounding():
    X = np.random.default_rng(0).standard_normal((200, 64), np.float32)
    model = OLRSC(2, normalize=False, lambda2=1.0, assign_labels=None, random_state=0).fit(X)
    D = model.components_.astype(np.float64)
    residuals = X - X @ np.linalg.solve(D @ D.T + np.eye(len(D)), D).T @ D
    # Each row's largest residual then passes the threshold by a few units of rounding.
    barely = X * (1 + 1e-6) / np.abs(residuals).max(axis=1, keepdims=True)
    V, E = model._encode(barely.astype(np.float32))
    assert 0 < np.abs(E).max() < 1e-4
    assert_allclose(V, model._encode(barely.astype(np.float32) / 2)[0] * 2, atol=1e-4)


def test_a_feature_that_is_always_zero_leaves_no_subnormal_entries():
    X = np.random.default_rng(0).random((3000, 6), np.float32)
    X[:, 0] = 0
    column = abs(OLRSC(1, batch_size=8, lambda2=10, random_state=0).fit(X).components_[:, 0])
    assert np.all((column == 0) | (column > 1e-20))


def test_all_pairs_of_a_long_input_are_refused():
    with pytest.raises(ValueError, match='Use "quadratic"'):
        OLRSC(2, assign_labels="spectral").fit(np.ones((200_001, 2)))
