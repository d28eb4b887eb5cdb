import copy

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_digits
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score

from streambasis import OLRSC
from streambasis.subspace.state import State
from streambasis.subspace.step import OLRSCSettings, step, step_each
from streambasis_baselines import ORPCA
from streambasis_bench.claims import optima
from streambasis_bench.datasets.generators import subspaces
from streambasis_bench.speed import plain_online

PUBLISHED = {"batch_size": 1, "shuffle": False, "assign_labels": "spectral", "random_state": 0}
PUBLISHED |= {"n_epochs": 2}


def coded(model, Z, tol=1e-3):
    settings = OLRSCSettings(model.lambda1, model.lambda2, 1.0, tol)
    V, E, _, excess = step(State.start(model.components_), settings, Z)
    assert excess <= 1
    return V, E


def test_olrsc_matches_the_authors(authors):
    model = OLRSC(3, dict_init=authors["dict_init"], lambda2=24**-0.5, **PUBLISHED).fit(
        authors["X"]
    )
    U, Vt = model.representation_factors_
    assert_allclose(model.components_, authors["olrsc_components"], atol=1e-8, rtol=0)
    assert_allclose(U, authors["olrsc_U"], atol=1e-8, rtol=0)
    assert_allclose(Vt.T, authors["olrsc_V"], atol=1e-8, rtol=0)


def test_orpca_matches_the_authors(authors):
    model = ORPCA(3, dict_init=authors["dict_init"], lambda2=24**-0.5, **PUBLISHED).fit(
        authors["X"]
    )
    assert_allclose(model.components_, authors["orpca_components"], atol=1e-8, rtol=0)
    assert_allclose(model.codes_, authors["orpca_codes"], atol=1e-8, rtol=0)


@pytest.mark.parametrize("kind, plain", [(OLRSC, plain_online.olrsc), (ORPCA, plain_online.orpca)])
@pytest.mark.parametrize("d, corruption", [(1, 0.0), (13, 0.02), (50, 0.4)])
def test_kernels_match_plain_numpy(kind, plain, d, corruption):
    X = subspaces(0, n_features=37, n_per_class=12, dimension=2, corruption=corruption).X
    start = np.random.default_rng(0).standard_normal((d, 37))
    model = kind(4, dict_init=start, normalize=False, lambda2=37**-0.5, **PUBLISHED).fit(X)
    D, *_, V = plain(X.T, start.T)
    assert_allclose(model.components_, D.T, atol=1e-7)
    assert_allclose(model.codes_, V, atol=1e-7)


def test_coding_reaches_the_cvxpy_optimum(authors):
    Z, lambda1, lambda2 = authors["X"][:10], 2.0, 0.05
    model = OLRSC(3, lambda1=lambda1, lambda2=lambda2, random_state=0).fit(authors["X"])
    V, E = coded(model, Z, 1e-10)
    D = model.components_
    value = lambda1 / 2 * np.sum((Z - V @ D - E) ** 2) + np.sum(V**2) / 2 + lambda2 * abs(E).sum()
    assert E.any()
    assert value == pytest.approx(optima.olrsc_coding(Z, D, lambda1, lambda2), rel=1e-6)


def test_rows_with_few_and_many_errors_are_coded_together():
    random = np.random.default_rng(0)
    X = subspaces(0, n_features=80, n_per_class=50, dimension=2, corruption=0).X
    model = OLRSC(4, n_components=8, lambda2=0.3, normalize=False, random_state=0).fit(X)
    Z = X[:12] + 5 * (random.random((12, 80)) < np.tile([0.05, 0.5, 0], 4)[:, None])
    (V, E), D = coded(model.set_params(tol=1e-10), Z, 1e-10), model.components_
    n_errors = np.count_nonzero(E, axis=1)
    assert ((n_errors > 0) & (n_errors <= 5)).any() and (n_errors > 20).any()
    value = np.sum((Z - V @ D - E) ** 2) / 2 + np.sum(V**2) / 2 + 0.3 * abs(E).sum()
    assert value == pytest.approx(optima.olrsc_coding(Z, D, 1.0, 0.3), rel=1e-6)
    assert_allclose(V, np.vstack([model.transform(z[None]) for z in Z]), atol=1e-12)


def test_a_batch_equals_steps_one_and_two_in_order(authors):
    state, settings = (
        State.start(authors["dict_init"]),
        OLRSCSettings(1.0, 0.05, 24**-0.5, tol=1e-13),
    )
    step_each(state, settings, authors["X"][:50])
    before, Z = copy.deepcopy(state), authors["X"][50:]
    V, _, U, _ = step(state, settings, Z)
    D, M = before.D, before.M.copy()
    for t, (z, v, u) in enumerate(zip(Z, V, U, strict=True), start=51):
        assert_allclose(u, (D - M) @ z / (z @ z + np.sqrt(24 / t)), atol=1e-12)
        M += np.outer(u, z)
        assert_allclose(step_each(copy.deepcopy(before), settings, z[None]).V[0], v, atol=1e-12)
    assert_allclose(M, state.M, atol=1e-12)
    assert state.t == state.n_seen == 90


@pytest.mark.parametrize("kind", [OLRSC, ORPCA])
@pytest.mark.parametrize("batch_size", [1, 64])
@pytest.mark.parametrize("n_zeros", [1, 64])
def test_zero_rows_at_the_start_do_no_harm(kind, batch_size, n_zeros):
    X, y = load_digits(return_X_y=True)
    scores = []
    for stream in X, np.vstack([np.zeros((n_zeros, 64)), X]):
        model = kind(10, assign_labels="kmeans", batch_size=batch_size, random_state=0)
        scores.append(adjusted_rand_score(y, model.partial_fit(stream).predict(X)))
    assert scores[1] > scores[0] - 0.1 > 0.3


@pytest.mark.parametrize("kind", [OLRSC, ORPCA])
@pytest.mark.parametrize("update", ["sweep", "exact"])
def test_zero_rows_leave_the_start_as_it_is(authors, kind, update):
    model = kind(3, dict_init=authors["dict_init"], basis_update=update)
    assert_allclose(model.partial_fit(np.zeros((200, 24))).components_, authors["dict_init"])


def disjoint_subspaces():
    random, y, X = np.random.default_rng(0), np.repeat(range(4), 100), np.zeros((400, 40))
    for c in range(4):
        X[y == c, 3 * c : 3 * c + 3] = random.normal(size=(100, 3))
    return X, y


@pytest.mark.parametrize("kind", [OLRSC, ORPCA])
@pytest.mark.parametrize("batch_size", [1, 64])
def test_subspaces_on_disjoint_columns_are_found(kind, batch_size):
    X, y = disjoint_subspaces()
    for seed in range(6):
        labels = kind(4, batch_size=batch_size, random_state=seed).fit_predict(X)
        assert adjusted_rand_score(y, labels) == 1


@pytest.mark.parametrize("kind", [OLRSC, ORPCA])
def test_a_revival_does_not_depend_on_how_the_stream_is_cut(kind):
    X, _ = disjoint_subspaces()  # sorted, so each class finds its columns dead
    whole, cut = (kind(4, batch_size=1, random_state=0) for _ in range(2))
    for chunk in np.split(X, [7, 100, 101, 250]):
        cut.partial_fit(chunk)
    assert_allclose(cut.components_, whole.partial_fit(X).components_, atol=1e-12)
    assert np.linalg.norm(whole.transform(X[::100]), axis=1).min() > 0.1


@pytest.mark.parametrize("kind", [OLRSC, ORPCA])
def test_a_basis_of_zeros_returns(kind):
    X, y = load_digits(return_X_y=True)
    model = kind(10, dict_init=np.zeros((50, 64)), assign_labels="kmeans", random_state=0)
    assert adjusted_rand_score(y, model.fit_predict(X)) > 0.5


@pytest.mark.parametrize("update, batch_size, keeps", [("sweep", 64, True), ("exact", 1, False)])
def test_only_the_sweep_keeps_the_rank(authors, update, batch_size, keeps):
    model = OLRSC(3, n_components=12, basis_update=update, batch_size=batch_size, random_state=0)
    values = np.linalg.svd(model.fit(authors["X"]).components_, compute_uv=False)
    assert (np.sum(values > 1e-3 * values[0]) >= 9) == keeps


@pytest.mark.parametrize(
    "labelling, batch_size", [("neighbors", 64), ("quadratic", 64), ("spectral", 1)]
)
def test_clean_subspaces_are_recovered_and_new_rows_placed(labelling, batch_size):
    data = subspaces(0, n_features=40, n_per_class=250, dimension=3)
    model = OLRSC(4, assign_labels=labelling, batch_size=batch_size, random_state=0)
    labels = np.append(model.fit_predict(data.X[:800]), model.predict(data.X[800:]))
    assert adjusted_rand_score(data.y, labels) == 1


def test_given_atoms_replace_the_samples(authors):
    X = authors["X"]
    plain, same, other = (
        OLRSC(3, atoms=atoms, lambda2=24**-0.5, random_state=0).fit(X).components_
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
    V, E = coded(model, barely.astype(np.float32))
    assert 0 < np.abs(E).max() < 1e-4
    assert_allclose(V, coded(model, barely.astype(np.float32) / 2)[0] * 2, atol=1e-4)


def test_a_feature_that_is_always_zero_leaves_no_subnormal_entries():
    X = np.random.default_rng(0).random((3000, 6), np.float32)
    X[:, 0] = 0
    column = abs(OLRSC(1, batch_size=8, lambda2=10, random_state=0).fit(X).components_[:, 0])
    assert np.all((column == 0) | (column > 1e-20))


def test_all_pairs_of_a_long_input_are_refused():
    with pytest.raises(ValueError, match='Use "neighbors"'):
        OLRSC(2, assign_labels="spectral").fit(np.ones((200_001, 2)))


def test_relabelling_equals_a_fit_with_that_labelling():
    rows = np.random.default_rng(0).normal(size=(80, 10))
    model = OLRSC(3, n_components=6, assign_labels="spectral", random_state=0).fit(rows)
    fresh = OLRSC(4, n_components=6, assign_labels="kmeans", random_state=0).fit(rows)
    model.set_params(assign_labels="kmeans", n_clusters=4).relabel()
    np.testing.assert_array_equal(model.labels_, fresh.labels_)
    np.testing.assert_array_equal(model.predict(rows), fresh.predict(rows))
    with pytest.raises(ValueError, match="too little to relabel by 'spectral'"):
        fresh.set_params(assign_labels="spectral").relabel()
