"""The shortcuts of the mini-batch step and of the active-set solver, against the plain formulas."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from streambasis.convex.factor import arrange, empty_factor
from streambasis.core.loops import list_true
from streambasis.subspace.basis import sweep, update_basis
from streambasis.subspace.coding import code, make_coder
from streambasis.subspace.products import is_sparse
from streambasis.subspace.pursuit import pursue
from streambasis.subspace.rounds import Rule
from streambasis.subspace.state import State


@pytest.mark.parametrize("length", [1, 63, 64, 65, 1000])
@pytest.mark.parametrize("share", [0, 0.03, 1])
def test_true_flags_are_listed(length, share):
    flags, places = np.random.default_rng(0).random(length) < share, np.empty(length, np.uint32)
    assert_array_equal(places[: list_true(flags, places)], np.flatnonzero(flags))


def counts_and_basis(filled):
    """Three classes, each with half of its entries in columns of its own."""
    random, width = np.random.default_rng(0), 1500
    own = np.kron(np.eye(3), np.ones(int(filled * width)))
    own = np.pad(own, ((0, 0), (0, width - own.shape[1])))
    Z = random.random((70, width)) < own[random.integers(3, size=70)] / 2 + filled / 2
    D = np.vstack([own, np.zeros((4, width))]) + 0.03 * random.normal(size=(7, width))
    return Z / np.linalg.norm(Z, axis=1, keepdims=True), D


@pytest.mark.parametrize("filled", [0.02, 0.3])
def test_no_entry_that_coding_passed_over_should_have_had_an_error(filled):
    (Z, D), threshold = counts_and_basis(filled), 0.01
    V, E, excess = code(Z, make_coder(D, 1.0), Rule(1.0, threshold, 1e-11, 0.0, 5000))
    residuals = Z - V @ D
    assert excess == 0 and is_sparse(Z) == (filled < 0.1)
    assert E[Z == 0].any() and not E[Z == 0].all()
    assert_allclose(E, residuals - residuals.clip(-threshold, threshold), atol=1e-10)
    assert_allclose(V, (residuals - E) @ D.T, atol=1e-10)


@pytest.mark.parametrize("filled", [0.02, 0.3])
def test_pursuit_is_that_of_one_row_after_another(filled):
    (Y, D), lambda3 = counts_and_basis(filled), np.linspace(0.1, 1, 70)
    M, plain = D / 3, D / 3
    for y, u, weight in zip(Y, pursue(Y, D, M, lambda3), lambda3, strict=True):
        assert_allclose(u, (D - plain) @ y / (y @ y + 1 / weight), atol=1e-12)
        plain += np.outer(u, y)
    assert_allclose(M, plain, atol=1e-12)


@pytest.mark.parametrize("with_M", [True, False])
def test_the_sweep_in_pieces_is_the_sweep(with_M):
    Z, D = counts_and_basis(0.3)
    V = Z @ D.T
    state = State(D.copy(), V.T @ V, V.T @ Z, D[: 7 * with_M] / 3)
    sweep(D, state.A, state.B, state.M, 0.2, False)
    update_basis(state, 0.2)
    assert_allclose(state.D, D, atol=1e-10)


@pytest.mark.parametrize("rank", [200, 40])
def test_the_factor_follows_weights_and_anchors_as_they_come_and_go(rank):
    random, sets = np.random.default_rng(0), np.arange(120) % 6
    rows, factor = random.normal(size=(120, rank)), empty_factor(120)
    for share in 1, 0.9, 0.5, 0.9:
        w = random.random(120) * (random.random(120) < share)
        arrange(factor, rows @ rows.T, sets, w, np.ones(120, bool))
        free = factor.free[: factor.size[0]]
        assert sorted([*free, *factor.anchors[:6]]) == list(np.flatnonzero(w))
        L = np.tril(factor.L[: len(free), : len(free)])
        np.fill_diagonal(L, 1 / L.diagonal())
        moves = rows[free] - rows[factor.anchors[sets[free]]]
        assert_allclose(L @ L.T, moves @ moves.T, atol=1e-7)
