"""Optimal values from cvxpy, written from the problem statements; no solver's code is used.

As in the estimators, samples and atoms are rows, so the papers' DVᵀ is ``V @ D`` here.
"""

from collections.abc import Sequence
from typing import Any

import cvxpy as cp
import numpy as np


def _minimum(cost: Any, constraints: Sequence[Any] = ()) -> float:
    problem = cp.Problem(cp.Minimize(cost), list(constraints))
    if cp.normNuc in problem.atoms():
        # An interior point method takes minutes on the semidefinite cone.
        problem.solve(solver=cp.SCS, eps=1e-6)
    else:
        problem.solve(solver=cp.CLARABEL)
    if problem.status != cp.OPTIMAL:
        raise RuntimeError(f"cvxpy found no optimum to compare with: {problem.status}")
    return float(np.asarray(problem.value))


def _error_norm(E: Any, name: str) -> Any:
    return cp.sum({"l1": cp.abs(E), "l21": cp.norm(E, axis=1)}[name])


def olrsc_codes(
    Z: np.ndarray, D: np.ndarray, lambda1: float, lambda2: float
) -> tuple[float, np.ndarray, np.ndarray]:
    """min over V, E of λ1/2·‖Z − VD − E‖² + ½‖V‖² + λ2‖E‖₁, and that V and E."""
    V, E = cp.Variable((len(Z), len(D))), cp.Variable(Z.shape)
    fit = lambda1 / 2 * cp.sum_squares(Z - V @ D - E)
    value = _minimum(fit + cp.sum_squares(V) / 2 + lambda2 * _error_norm(E, "l1"))
    return value, np.asarray(V.value), np.asarray(E.value)


def olrsc_coding(Z: np.ndarray, D: np.ndarray, lambda1: float, lambda2: float) -> float:
    return olrsc_codes(Z, D, lambda1, lambda2)[0]


def olrsc_coefficients(Y: np.ndarray, D: np.ndarray, lambda3: float) -> tuple[float, np.ndarray]:
    """h(Y, D) = min over U of ½‖U‖² + λ3/2·‖D − UᵀY‖², and the minimiser U*.

    Step 2 is the same problem for one atom y, with D − M in the place of D.
    """
    U = cp.Variable((len(Y), len(D)))
    value = _minimum(cp.sum_squares(U) / 2 + lambda3 / 2 * cp.sum_squares(D - U.T @ Y))
    return value, np.asarray(U.value)


def olrsc_basis(
    cleaned: np.ndarray, V: np.ndarray, M: np.ndarray, lambda1: float, lambda3: float
) -> float:
    """min over D of λ1/2·‖(Z − E) − VD‖² + λ3/2·‖D − M‖²: the surrogate's terms in D."""
    D = cp.Variable(M.shape)
    fit = lambda1 / 2 * cp.sum_squares(cleaned - V @ D)
    return _minimum(fit + lambda3 / 2 * cp.sum_squares(D - M))


def lrr(Z: np.ndarray, alpha: float, error_norm: str = "l1", Y: np.ndarray | None = None) -> float:
    """min over X of ‖X‖_* + λ‖Z − XY‖, with Y = Z unless given."""
    Y = Z if Y is None else Y
    X = cp.Variable((len(Z), len(Y)))
    return _minimum(cp.normNuc(X) + alpha * _error_norm(Z - X @ Y, error_norm))


def pcp(Z: np.ndarray, alpha: float) -> float:
    """min over L of ‖L‖_* + λ‖Z − L‖₁."""
    L = cp.Variable(Z.shape)
    return _minimum(cp.normNuc(L) + alpha * _error_norm(Z - L, "l1"))


def ssc(Z: np.ndarray, gamma: float, form: str = "outliers", affine: bool = False) -> float:
    """min over C with diag C = 0 of ‖C‖₁ + γ‖Z − CZ‖₁, or ‖C‖₁ + γ/2·‖Z − CZ‖² for "noise".

    If `affine`, each sample's coefficients sum to 1.
    """
    C = cp.Variable((len(Z), len(Z)))
    E = Z - C @ Z
    error = {"outliers": _error_norm(E, "l1"), "noise": cp.sum_squares(E) / 2}[form]
    constraints = [cp.diag(C) == 0] + [cp.sum(C, axis=1) == 1] * affine
    return _minimum(_error_norm(C, "l1") + gamma * error, constraints)


def ensc(Z: np.ndarray, gammas: np.ndarray, share: float) -> float:
    """min over C with diag C = 0 of λ‖C‖₁ + (1 − λ)/2·‖C‖² + Σ γ_i/2·‖z_i − c_i·Z‖²."""
    C = cp.Variable((len(Z), len(Z)))
    penalty = share * _error_norm(C, "l1") + (1 - share) / 2 * cp.sum_squares(C)
    fit = cp.sum_squares(np.diag(np.sqrt(gammas)) @ (Z - C @ Z)) / 2
    return _minimum(penalty + fit, [cp.diag(C) == 0])


def lsr(Z: np.ndarray, alpha: float) -> float:
    """min over C of ‖Z − CZ‖² + λ‖C‖²."""
    C = cp.Variable((len(Z), len(Z)))
    return _minimum(cp.sum_squares(Z - C @ Z) + alpha * cp.sum_squares(C))


def lasso(X: np.ndarray, D: np.ndarray, alpha: float, ridge: float = 0.0) -> float:
    """min over the codes C of ½‖X − CD‖² + λ‖C‖₁ + ridge/2·‖C‖², an elastic net if ridge > 0."""
    C = cp.Variable((len(X), len(D)))
    penalty = alpha * _error_norm(C, "l1") + ridge / 2 * cp.sum_squares(C)
    return _minimum(cp.sum_squares(X - C @ D) / 2 + penalty)


def hull_basis(
    hulls: Sequence[np.ndarray], A: np.ndarray, B: np.ndarray
) -> tuple[float, np.ndarray]:
    """min ½·tr(DᵀAD) − tr(DᵀB) with atom i in the hull of the rows of hulls[i], and that D.

    It is solved as the least-squares problem ½‖R·D − G‖² with RᵀR = A and RᵀG = B, whose value
    is small, so that the solver's relative tolerance is not spent on a large constant.
    """
    values, vectors = np.linalg.eigh(A)
    used = values > 1e-12 * values.max()
    roots = np.sqrt(values[used, None])
    R, G = roots * vectors.T[used], vectors.T[used] @ B / roots
    weights = [cp.Variable(len(rows), nonneg=True) for rows in hulls]
    D = cp.vstack([w @ rows for w, rows in zip(weights, hulls, strict=True)])
    value = _minimum(cp.sum_squares(R @ D - G) / 2, [cp.sum(w) == 1 for w in weights])
    return value - float(np.sum(G**2)) / 2, np.asarray(D.value)


def cvxmf_step(
    sets: Sequence[np.ndarray], chosen: int, x: np.ndarray, A: np.ndarray, B: np.ndarray
) -> float:
    """Step 3: the least `hull_basis` value over set `chosen` as it is, or with a member now x."""
    members = sets[chosen]
    swaps = [np.vstack([np.delete(members, j, axis=0), x]) for j in range(len(members))]
    return min(
        hull_basis([*sets[:chosen], candidate, *sets[chosen + 1 :]], A, B)[0]
        for candidate in [members, *swaps]
    )
