import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits, load_iris, load_wine, make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize

from streambasis import OnlineConvexMF
from streambasis.convex.active_set import minimise
from streambasis.convex.coding import lasso
from streambasis.convex.state import State, split
from streambasis.convex.step import step
from streambasis_baselines import OnlineMF
from streambasis_bench.claims import optima

DATA = {
    "iris": 200 * normalize(load_iris().data),
    "wine": 200 * normalize(load_wine().data),
    "digits": 200 * normalize(load_digits().data[:300]),
}


def lasso_code(model, x):
    code = np.empty(model.n_clusters)
    lasso(model.components_, x, model.alpha_, code)
    return code


def steps(X, k, r, n_steps, regions="restricted"):
    """After each step: the state, the members before it, its sample and its set."""
    random = np.random.default_rng(0)
    first = random.choice(len(X), k * r, replace=False)
    state = State.start(X[first], first, split(X[first], k, 0), None)
    for row in random.integers(len(X), size=(n_steps, 1)):
        before = state.hulls.rows[:-1].copy()
        drawn = random.integers(k, size=1) if regions == "unrestricted" else None
        yield state, before, X[row[0]], step(state, X[row], row, drawn).chosen[0]


@pytest.mark.parametrize("name, k", [("iris", 3), ("iris", 6), ("wine", 3), ("digits", 10)])
@pytest.mark.parametrize("alpha", [0.1, 3000.0])
def test_lasso_reaches_the_cvxpy_optimum(name, k, alpha):
    model = OnlineConvexMF(k, alpha=alpha, max_iter=30, random_state=0).fit(DATA[name])
    X, D = DATA[name][::30], model.components_
    codes = np.array([lasso_code(model, x) for x in X])
    value = np.sum((X - codes @ D) ** 2) / 2 + alpha * abs(codes).sum()
    assert value == pytest.approx(optima.lasso(X, D, alpha), rel=1e-6)


@pytest.mark.parametrize("name", DATA)
@pytest.mark.parametrize("regions", ["restricted", "unrestricted"])
def test_step_three_is_the_best_of_all_candidates(name, regions):
    for state, before, x, chosen in steps(DATA[name], 3, 3, 40, regions):
        if (g := state.surrogate).t in (1, 5, 12, 25, 40):
            sets = [before[state.hulls.sets[:-1] == i] for i in range(3)]
            best = optima.cvxmf_step(sets, chosen, x, g.A, g.B) + g.constant
            assert g.total(g.D) == pytest.approx(best, rel=1e-6)


@pytest.mark.parametrize("name", DATA)
def test_no_skipped_candidate_was_better(name):
    for state, before, x, chosen in steps(DATA[name], 4, 5, 400):
        g, sets = state.surrogate, state.hulls.sets[:-1]
        for member in np.flatnonzero(sets == chosen):
            rows = before.copy()
            rows[member] = x
            H, w = g.A[np.ix_(sets, sets)] * (rows @ rows.T), 1 / np.bincount(sets)[sets]
            c = np.sum(g.B[sets] * rows, axis=1)
            assert minimise(H, c, sets, w, g.A.diagonal()[sets] > 0)
            assert g.total(g.D) / (w @ H @ w / 2 - c @ w + g.constant) - 1 < 1e-8


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    seed=st.integers(0, 10**6),
    shape=st.tuples(st.integers(4, 30), st.integers(1, 12)),
    k=st.integers(1, 4),
    r=st.integers(1, 6),
    levels=st.sampled_from([2, 5, 10**6]),
    regions=st.sampled_from(["restricted", "unrestricted"]),
)
def test_every_step_stays_in_the_hulls_and_never_raises_the_surrogate(
    seed, shape, k, r, levels, regions
):
    X = np.random.default_rng(seed).integers(-1, levels, shape) / levels
    last = []

    def check(model):
        D, weights = model.components_, model.weights_
        assert weights.min() >= 0
        assert_allclose(weights.sum(axis=1), 1)
        assert_array_equal(model.representatives_, X[model.representative_indices_])
        assert_allclose(D, weights @ model.representatives_, atol=1e-12)
        if last:
            assert_array_equal(model.representative_sets_, last[1])
            g = model.state_.surrogate
            assert g.total(D) <= g.total(last[0]) + 1e-9 * g.constant
        last[:] = D, model.representative_sets_

    settings = {"regions": regions, "cluster_on": None, "callback": check, "random_state": seed}
    assert OnlineConvexMF(k, n_representatives=r, max_iter=40, **settings).fit(X).n_iter_ == 40


def test_restricted_regions_follow_the_largest_signed_code():
    model, X = OnlineConvexMF(3, n_representatives=4, random_state=0), DATA["wine"]
    model.partial_fit(X[::15])
    for x in X[1::9]:
        code = lasso_code(model, x)
        computed = step(model.state_, x[None], np.zeros(1, int))
        assert_array_equal(computed.codes, [code])
        assert computed.chosen == [code.argmax()]


def test_online_mf_matches_plain_numpy():
    X = np.random.default_rng(0).permutation(load_wine().data)
    model = OnlineMF(3, n_representatives=4, alpha=0.1, adaptive=False, random_state=0).partial_fit(
        X[:12]
    )
    D, A, B = model.components_, np.zeros((3, 3)), np.zeros((3, 13))
    for t, x in enumerate(X[12:60], start=13):
        code = lasso_code(model, x)
        A, B = A + np.outer(code, code), B + np.outer(code, x)
        for j in np.flatnonzero(A.diagonal()):
            D[j] -= (A[j] @ D - B[j]) / A[j, j]
            D[j] /= max(1, np.linalg.norm(D[j]) / np.linalg.norm(X[:t], axis=1).max())
        assert_allclose(model.partial_fit(x[None]).components_, D, atol=1e-7)


@pytest.mark.parametrize("kind", [OnlineConvexMF, OnlineMF])
@pytest.mark.parametrize("dtype, offset", [("float32", 1e5), ("float32", -1e6), ("float64", 1e10)])
def test_blobs_far_from_the_origin_are_found(kind, dtype, offset):
    X, y = make_blobs(300, 10, centers=3, random_state=0)
    model = kind(3, random_state=0).fit(X := (X + offset).astype(dtype))
    assert adjusted_rand_score(y, model.labels_) == adjusted_rand_score(y, model.predict(X)) == 1


def test_both_methods_start_from_the_same_atoms():
    convex, free = (
        kind(3, random_state=0).partial_fit(DATA["iris"][::4])
        for kind in (OnlineConvexMF, OnlineMF)
    )
    assert_array_equal(convex.components_, free.components_)
