"""Each claim on a small problem holds with our solver, and fails with a wrong one."""

from functools import partial

import numpy as np
import pytest

from streambasis import OLRSC, OnlineConvexMF
from streambasis.convex import step as cvxmf
from streambasis.convex.hulls import weighted_means
from streambasis.subspace.basis import update_basis
from streambasis.subspace.step import step, step_each
from streambasis_baselines import LRR, PCP, SSC, EnSC, online_mf, orpca
from streambasis_baselines.lsr import ridge_factors
from streambasis_bench.claims import (
    cvxmf_steps,
    olrsc_objectives,
    optima,
    small_checks,
)
from streambasis_bench.claims.cvxmf_objectives import WholeHull, basis_cost, paper_start
from streambasis_bench.claims.problems import RANK, overlapping_mixture, unit_subspaces
from streambasis_bench.claims.verdicts import Finding

CHECKS = {**small_checks.OF_OUR_SOLVERS, **small_checks.OF_THE_PAPERS}
CHECKS["cvxmf-step"] = partial(cvxmf_steps.step_three, steps=5)


def forcing(estimator, **wrong):
    return lambda *arguments, **settings: estimator(*arguments, **{**settings, **wrong})


def in_float32(estimator, **wrong):
    class Wrong(estimator):
        def fit(self, X, y=None):
            return estimator.fit(self.set_params(**wrong) if X.dtype == np.float32 else self, X)

    return Wrong


def scaling(name, factor, kernel):
    """A kernel that runs with one setting a little off."""

    def wrong(state, settings, Z):
        return kernel(state, settings._replace(**{name: factor * getattr(settings, name)}), Z)

    return wrong


def uncleaned_sums(kernel):
    def wrong(state, settings, Z):
        computed = kernel(state, settings, Z)
        state.B += computed.V.T @ computed.E
        return computed

    return wrong


def drifting_basis(state, settings, Z):
    computed = step_each(state, settings, Z)
    state.D *= 1.2
    return computed


class Hoarder(OLRSC):
    def partial_fit(self, X, y=None):
        self.rows_ = [*getattr(self, "rows_", []), X[:, :1].copy()]
        return super().partial_fit(X)


def least_squares_codes(kernel):
    def wrong(state, X, *rest):
        codes = X @ np.linalg.pinv(state.surrogate.D)
        return kernel(state, X, *rest)._replace(codes=codes)

    return wrong


def smoothed_weights_in_ru(state, X, origins, chosen):
    computed = cvxmf.step(state, X, origins, chosen)
    if chosen is not None:
        weights, sets = state.hulls.weights[:-1], state.hulls.sets[:-1]
        weights[:] = 0.98 * weights + 0.02 / np.bincount(sets)[sets]
        weighted_means(state.hulls, state.surrogate.D)
    return computed


def borrowing_from_other_sets(state, *batch):
    """Like the authors' program: convex weights, but over the samples of all sets."""
    computed = cvxmf.step(state, *batch)
    state.surrogate.D += 0.001 * (state.hulls.rows[:-1].mean(axis=0) - state.surrogate.D)
    return computed


# Each has a fault in one kernel only.
WRONG = [
    ("olrsc-closed-form", {"per_sample": scaling("lambda3", 1.01, step_each)}),
    ("olrsc-closed-form", {"mini_batch": scaling("lambda3", 1.01, step)}),
    ("olrsc-coding", {"per_sample": scaling("lambda2", 1.05, step_each)}),
    ("olrsc-coding", {"mini_batch": scaling("lambda2", 1.05, step)}),
    ("olrsc-coding", {"of_orpca": scaling("lambda2", 1.05, orpca.step_each)}),
    ("olrsc-basis-step", {"per_sample": uncleaned_sums(step_each)}),
    ("olrsc-basis-step", {"mini_batch": uncleaned_sums(step)}),
    ("olrsc-basis-step", {"sweep": lambda state, rho: update_basis(state, 1.05 * rho)}),
    ("olrsc-identity", {"mini_batch": scaling("lambda1", 1.01, step)}),
    ("olrsc-one-sweep", {"per_sample": drifting_basis}),
    ("olrsc-gradient", {"mini_batch": scaling("lambda2", 1.05, step)}),
    ("olrsc-memory", {"estimator": Hoarder}),
    ("lrr-optimum", {"solver": in_float32(LRR, max_iter=10, tol=0)}),
    ("lrr-optimum", {"solver": forcing(LRR, error_norm="l1")}),
    ("pcp-optimum", {"solver": in_float32(PCP, max_iter=5, tol=0)}),
    ("ssc-optimum", {"solver": forcing(SSC, max_iter=149, tol=0)}),
    ("ssc-affine-optimum", {"solver": forcing(SSC, affine=False)}),
    ("ensc-optimum", {"solver": in_float32(EnSC, l1_ratio=0.88)}),
    ("lsr-optimum", {"solver": lambda Z, alpha: ridge_factors(Z, 1.1 * alpha)}),
    ("cvxmf-coding", {"step": least_squares_codes(cvxmf.step)}),
    ("cvxmf-coding", {"of_online_mf": least_squares_codes(online_mf.step)}),
    ("cvxmf-step", {"step": smoothed_weights_in_ru}),
    ("cvxmf-hull", {"step": borrowing_from_other_sets}),
]


@pytest.mark.parametrize("name", CHECKS)
def test_holds_with_our_solver(name):
    found = CHECKS[name]()
    assert found.verdict == "holds", found


@pytest.mark.parametrize(("name", "fault"), WRONG)
def test_fails_with_a_wrong_solver(name, fault):
    found = CHECKS[name](**fault)
    assert found.verdict == "fails", found


def test_every_check_meets_a_wrong_solver():
    assert set(dict(WRONG)) == set(CHECKS)


def test_the_claims_take_the_steps_that_the_estimators_take():
    Z = unit_subspaces(100)
    state = olrsc_objectives.random_start(Z, 3)
    step_each(state, olrsc_objectives.paper_settings(Z), Z)
    paper = {"batch_size": 1, "lambda2": Z.shape[1] ** -0.5, "assign_labels": None}
    model = OLRSC(4, n_components=RANK, random_state=3, **paper).partial_fit(Z)
    np.testing.assert_allclose(state.D, model.components_, atol=1e-10)

    X = overlapping_mixture()[0]
    state, visits = paper_start(X, 50, 3)
    cvxmf.step(state, X[visits], visits)
    paper = {"alpha": 0.1, "adaptive": False, "cluster_on": None}
    model = OnlineConvexMF(5, max_iter=50, random_state=3, **paper).fit(X)
    np.testing.assert_array_equal(state.surrogate.D, model.components_)


def test_the_best_basis_in_the_whole_hull_is_cvxpys():
    X = overlapping_mixture()[0][:200]
    state, visits = paper_start(X, 40)
    cvxmf.step(state, X[visits], visits)
    g = state.surrogate
    optimum, basis = optima.hull_basis([X] * 5, g.A, g.B)
    found = WholeHull(X, 5).minimiser(g.A, g.B)
    assert basis_cost(g, found) == pytest.approx(optimum, rel=1e-8)
    np.testing.assert_allclose(found, basis, atol=0.01)


def test_only_our_own_failure_stops_the_workflow(tmp_path):
    failing, path = {"some-id": lambda: Finding("gap 0.5", "≤ 0.1", "fails")}, tmp_path / "out.csv"
    with pytest.raises(SystemExit, match=r"some-id: our solver is wrong: gap 0\.5"):
        small_checks.run(path, ours=failing, theirs={})
    assert not path.exists()
    small_checks.run(path, ours={}, theirs=failing)
    assert "some-id,gap 0.5,≤ 0.1,fails" in path.read_text(encoding="utf-8")
