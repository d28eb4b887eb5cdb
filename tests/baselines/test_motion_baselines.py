"""Affine SSC, LSR, RSIM, and LRR's own affinity."""

import cvxpy as cp
import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from streambasis_baselines import LRR, LSR, RSIM, SSC, Task, lrr, lsr, rsim, ssc
from streambasis_baselines.common import sparse_coding
from streambasis_bench.datasets.generators import motions
from streambasis_bench.datasets.layouts import hopkins_sequence


@pytest.mark.parametrize("form", ["noise", "outliers"])
@pytest.mark.parametrize("width", [7, 8])  # with and without room for the constant feature
def test_affine_ssc_reaches_cvxpys_optimum(authors, form, width):
    X = 3 * authors["X"][:24, :width] + 0.5
    model = SSC(3, form=form, affine=True, max_iter=100_000, tol=1e-5, normalize=False).fit(X)
    C = cp.Variable((24, 24))
    E = X.T - X.T @ C
    error = cp.sum_squares(E) / 2 if form == "noise" else cp.sum(cp.abs(E))
    cost = cp.sum(cp.abs(C)) + model.gamma_ * error
    optimum = cp.Problem(cp.Minimize(cost), [cp.diag(C) == 0, cp.sum(C, axis=0) == 1]).solve()
    assert cp.Problem(cp.Minimize(cost), [cp.diag(C) == 0]).solve() < 0.999 * optimum
    C.value = model.representation_.toarray()
    np.testing.assert_allclose(C.value.sum(axis=0), 1, atol=1e-3)
    assert not C.value.diagonal().any()
    assert cost.value == pytest.approx(optimum, rel=2e-4)


def test_the_entry_that_reaches_the_share_is_the_last_one_kept():
    C = sparse.csc_array([[0.1, 0, 1], [-0.6, 0, 9], [0.3, 0, 0]])
    assert ssc.largest_by_mass(C, 0.7).toarray().tolist() == [[0, 0, 0], [0.6, 0, 9], [0.3, 0, 0]]
    assert C.nnz == 5


@pytest.mark.parametrize("n_samples", [12, 40])  # fewer and more than the features
def test_lsr_keeps_the_largest_entries_of_cvxpys_optimum(authors, monkeypatch, n_samples):
    monkeypatch.setattr(sparse_coding, "BLOCK_ENTRIES", 100)  # several blocks
    X, C = authors["X"][:n_samples], cp.Variable((n_samples, n_samples))
    cp.Problem(cp.Minimize(cp.sum_squares(X.T - X.T @ C) + 0.1 * cp.sum_squares(C))).solve()
    np.testing.assert_allclose(np.matmul(*lsr.ridge_factors(X, 0.1)), C.value, atol=1e-6)
    others = C.value - np.diag(C.value.diagonal())
    expected = others * (np.abs(others) >= np.sort(np.abs(others), axis=0)[-4])
    kept = LSR(3, n_nonzero=4).fit(X).representation_.toarray()
    np.testing.assert_allclose(kept, expected, atol=1e-6)


@pytest.mark.parametrize(
    "method", [ssc.AFFINE, lrr.BY_SAMPLE, lsr.METHOD, rsim.METHOD], ids=lambda each: each.name
)
def test_generated_motions_are_told_apart(method):
    for each in motions(0, n_problems=2):
        task = Task("motion", "motions", *each.X.shape, len(each.class_names), 0)
        assert adjusted_rand_score(each.y, method.build(task).fit_predict(each.X)) > 0.85


def test_the_offset_keeps_rsim_from_cutting_off_stray_points(mirror):
    X, y, *_ = hopkins_sequence(mirror / "hopkins155/kanatani2_truth.mat")
    assert adjusted_rand_score(y, RSIM(2, random_state=0).fit_predict(X)) == 1
    assert adjusted_rand_score(y, RSIM(2, offset=0, random_state=0).fit_predict(X)) < 0.2


def test_lrrs_affinity_is_that_of_the_whole_representation(authors):
    factors = LRR(3, alpha=0.3, error_norm="l21").fit(authors["X"]).representation_factors_
    U, S, *_ = np.linalg.svd(np.matmul(*factors))
    rows = (U * np.sqrt(S))[:, 1e-4 * S[0] < S]
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    np.testing.assert_allclose(lrr.angular_affinity(*factors, 2), (rows @ rows.T) ** 2, atol=1e-9)


def test_lrrs_affinity_takes_a_representation_of_rank_zero(authors):
    with pytest.warns(UserWarning, match="representation is zero"):
        labels = LRR(3, alpha=1e-6, affinity_power=2).fit_predict(authors["X"])
    assert set(labels) == {0, 1, 2}


def test_rsim_refuses_too_many_pairs():
    with pytest.raises(ValueError, match="at most 10,000"):
        RSIM(2).fit(np.ones((10_001, 2)))
