import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits, load_iris, load_wine
from sklearn.preprocessing import normalize

from streambasis import OnlineConvexMF
from streambasis.convex.kernels import minimise
from streambasis_baselines import OnlineMF
from streambasis_bench.claims import optima

DATA = {
    "iris": 200 * normalize(load_iris().data),
    "wine": 200 * normalize(load_wine().data),
    "digits": 200 * normalize(load_digits().data[:300]),
}


def quadratic(D, model):
    return np.vdot(D, model._A @ D / 2 - model._B)


@pytest.mark.parametrize("name, k", [("iris", 3), ("iris", 6), ("wine", 3), ("digits", 10)])
@pytest.mark.parametrize("alpha", [0.1, 3000.0])
def test_lasso_reaches_the_cvxpy_optimum(name, k, alpha):
    model = OnlineConvexMF(k, alpha=alpha, max_iter=30, random_state=0).fit(DATA[name])
    X, D = DATA[name][::30], model.components_
    codes = np.array([model._lasso(x) for x in X])
    value = np.sum((X - codes @ D) ** 2) / 2 + alpha * abs(codes).sum()
    assert value == pytest.approx(optima.lasso(X, D, alpha), rel=1e-6)


@pytest.mark.parametrize("name", DATA)
@pytest.mark.parametrize("regions", ["restricted", "unrestricted"])
def test_step_three_is_the_best_of_all_candidates(name, regions):
    before, checked = [], []

    def check(model):
        sets = [model.representatives_[model.representative_sets_ == i] for i in range(3)]
        if model.n_iter_ in (2, 5, 12, 25, 40):
            x, A, B = model._last_sample, model._A, model._B
            best = optima.cvxmf_step(before, model._last_set, x, A, B) + model._constant
            reached = quadratic(model.components_, model) + model._constant
            checked.append(reached == pytest.approx(best, rel=1e-6))
        before[:] = sets

    OnlineConvexMF(
        3, n_representatives=3, max_iter=40, regions=regions, callback=check, random_state=0
    ).fit(DATA[name])
    assert checked == [True] * 5


@pytest.mark.parametrize("name", DATA)
def test_no_skipped_candidate_was_better(name):
    before, excess = [], []

    def solved(rows, sets, model):
        H, w = model._A[np.ix_(sets, sets)] * (rows @ rows.T), 1 / np.bincount(sets)[sets]
        c = np.sum(model._B[sets] * rows, axis=1)
        assert minimise(H, c, sets, w, model._A.diagonal()[sets] > 0)
        return w @ H @ w / 2 - c @ w + model._constant

    def check(model):
        sets = model.representative_sets_
        for member in np.flatnonzero(sets == model._last_set) if before else ():
            rows = before[0].copy()
            rows[member] = model._last_sample
            reached = quadratic(model.components_, model) + model._constant
            excess.append(reached / solved(rows, sets, model) - 1)
        before[:] = [model.representatives_]

    OnlineConvexMF(4, n_representatives=5, max_iter=400, callback=check, random_state=0).fit(
        DATA[name]
    )
    assert max(excess) < 1e-8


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
            assert quadratic(D, model) <= quadratic(last[0], model) + 1e-9 * model._constant
        last[:] = D, model.representative_sets_

    settings = {"regions": regions, "cluster_on": None, "callback": check, "random_state": seed}
    assert OnlineConvexMF(k, n_representatives=r, max_iter=40, **settings).fit(X).n_iter_ == 40


def test_restricted_regions_follow_the_largest_signed_code():
    model, X = OnlineConvexMF(3, n_representatives=4, random_state=0), DATA["wine"]
    model.partial_fit(X[::15])
    for x in X[1::9]:
        code = model._lasso(x)
        assert model.partial_fit(x[None])._last_set == code.argmax()


def test_online_mf_matches_plain_numpy():
    X = np.random.default_rng(0).permutation(load_wine().data)
    model = OnlineMF(3, n_representatives=4, alpha=0.1, random_state=0).partial_fit(X[:12])
    D, A, B = model.components_, np.zeros((3, 3)), np.zeros((3, 13))
    for t, x in enumerate(X[12:60], start=13):
        code = model._lasso(x)
        A, B = A + np.outer(code, code), B + np.outer(code, x)
        for j in np.flatnonzero(A.diagonal()):
            D[j] -= (A[j] @ D - B[j]) / A[j, j]
            D[j] /= max(1, np.linalg.norm(D[j]) / np.linalg.norm(X[:t], axis=1).max())
        assert_allclose(model.partial_fit(x[None]).components_, D, atol=1e-7)


def test_both_methods_start_from_the_same_atoms():
    convex, free = (
        kind(3, random_state=0).partial_fit(DATA["iris"][::4])
        for kind in (OnlineConvexMF, OnlineMF)
    )
    assert_array_equal(convex.components_, free.components_)
