"""Each claim on a small problem holds with our solver, and fails with a wrong one."""

from functools import partial

import numpy as np
import pytest

from streambasis import OLRSC, OnlineConvexMF
from streambasis_baselines import LRR, PCP, SSC
from streambasis_bench.claims import cvxmf_steps, olrsc_steps, optima, small_checks
from streambasis_bench.claims.cvxmf_objectives import WholeHull, basis_cost, paper_settings
from streambasis_bench.claims.problems import overlapping_mixture
from streambasis_bench.claims.verdicts import Finding

CHECKS = {**small_checks.OF_OUR_SOLVERS, **small_checks.OF_THE_PAPERS}
CHECKS["cvxmf-step"] = partial(cvxmf_steps.step, steps=8)
del CHECKS["olrsc-convex-gap"]  # our runs do not bear it out; it has its own tests below


def forcing(estimator, **wrong):
    return lambda *arguments, **settings: estimator(*arguments, **{**settings, **wrong})


class NoErrorTerm(OLRSC):
    def _encode(self, Z):
        V, E = super()._encode(Z)
        return V, 0 * E


class NoSweep(OLRSC):
    def _update_basis(self):
        pass


class DriftingBasis(OLRSC):
    def fit(self, X, y=None):
        super().fit(X)
        self.components_ *= 1.5
        return self


class Hoarder(OLRSC):
    def partial_fit(self, X, y=None):
        self.rows_ = [*getattr(self, "rows_", []), X[:, :1].copy()]
        return super().partial_fit(X)


class LeastSquaresCodes(OnlineConvexMF):
    def _lasso(self, x):
        return np.linalg.lstsq(self.components_.T, x)[0]


class MeansAsAtoms(OnlineConvexMF):
    @property
    def components_(self):
        own = self.representative_sets_ == np.arange(self.n_clusters)[:, None]
        return own @ self.representatives_ / own.sum(axis=1, keepdims=True)


class BorrowsFromOtherSets(OnlineConvexMF):
    """Like the authors' program: convex weights, but over the samples of all sets."""

    @property
    def weights_(self):
        return np.roll(super().weights_, 1, axis=0)

    @property
    def components_(self):
        return self.weights_ @ self.representatives_


WRONG = {
    "olrsc-closed-form": forcing(OLRSC, lambda3=1.0),
    "olrsc-coding": NoErrorTerm,
    "olrsc-basis-step": NoSweep,
    "olrsc-one-sweep": DriftingBasis,
    "olrsc-gradient": NoErrorTerm,
    "olrsc-memory": Hoarder,
    "lrr-optimum": forcing(LRR, max_iter=3, tol=0),
    "pcp-optimum": forcing(PCP, max_iter=3, tol=0),
    "ssc-optimum": forcing(SSC, max_iter=20, tol=0),
    "cvxmf-coding": LeastSquaresCodes,
    "cvxmf-step": MeansAsAtoms,
    "cvxmf-hull": BorrowsFromOtherSets,
}


@pytest.mark.parametrize("name", CHECKS)
def test_holds_with_our_solver(name):
    found = CHECKS[name]()
    assert found.verdict == "holds", found


@pytest.mark.parametrize("name", CHECKS)
def test_fails_with_a_wrong_solver(name):
    found = CHECKS[name](WRONG[name])
    assert found.verdict == "fails", found


def test_no_factorization_beats_the_convex_optimum():
    assert np.min(list(olrsc_steps.convex_gaps().values())) > -1e-4


@pytest.mark.parametrize(("streamed", "verdict"), [(0.01, "holds"), (0.2, "fails")])
def test_convex_gap_is_judged_on_the_streamed_coefficients(streamed, verdict):
    assert olrsc_steps.convex_gap({1: (0.9, 0.5), 50: (streamed, 0.01)}).verdict == verdict


def test_the_best_basis_in_the_whole_hull_is_cvxpys():
    X = overlapping_mixture()[0][:200]
    model = paper_settings(OnlineConvexMF, 40).fit(X)
    optimum, basis = optima.hull_basis([X] * 5, model._A, model._B)
    found = WholeHull(X, 5).minimiser(model._A, model._B)
    assert basis_cost(model, found) == pytest.approx(optimum, rel=1e-8)
    np.testing.assert_allclose(found, basis, atol=0.01)


def test_only_our_own_failure_stops_the_workflow(tmp_path):
    failing, path = {"some-id": lambda: Finding("gap 0.5", "≤ 0.1", "fails")}, tmp_path / "out.csv"
    with pytest.raises(SystemExit, match=r"some-id: our solver is wrong: gap 0\.5"):
        small_checks.run(path, ours=failing, theirs={})
    assert not path.exists()
    small_checks.run(path, ours={}, theirs=failing)
    assert "some-id,gap 0.5,≤ 0.1,fails" in path.read_text(encoding="utf-8")
