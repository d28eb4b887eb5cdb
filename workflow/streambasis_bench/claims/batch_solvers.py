"""The batch methods, run to convergence, against cvxpy. The error is recomputed from the data.

The tables run most of them in float32, which compiles to other kernels, so both types are checked.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from streambasis_baselines import LRR, PCP, SSC, EnSC
from streambasis_baselines.lsr import ridge_factors
from streambasis_bench.claims import optima
from streambasis_bench.claims.problems import unit_subspaces
from streambasis_bench.claims.verdicts import (
    EXACT,
    ITERATIVE,
    Finding,
    agrees,
    relative_error,
    together,
)

# An estimator's class, or in tests a deliberately wrong one.
Solver = Callable[..., Any]
TOLERANCES = {"float64": 1e-7, "float32": 1e-5}


def _in_both_types(
    Z: np.ndarray,
    objective: Callable[[np.ndarray, float], float],
    optimum: float,
    name: str = "gap",
    limit: float = ITERATIVE,
) -> Finding:
    """`objective` fits the given rows to the given tolerance."""
    parts = []
    for dtype, tol in TOLERANCES.items():
        gap = relative_error(objective(Z.astype(dtype), tol), optimum)
        parts.append(agrees(f"{name} in {dtype}", gap, limit))
    return together(*parts)


def lrr_optimum(solver: Solver = LRR) -> Finding:
    Z = unit_subspaces(40, n_features=20)
    alpha = 1 / np.sqrt(max(Z.shape))

    def with_norm(norm: str, alpha: float) -> Finding:
        def objective(rows: np.ndarray, tol: float) -> float:
            model = solver(
                4, alpha=alpha, error_norm=norm, tol=tol, max_iter=5000, assign_labels=None
            )
            X = np.matmul(*model.fit(rows).representation_factors_).T
            E = Z - X @ Z
            error = np.abs(E) if norm == "l1" else np.linalg.norm(E, axis=1)
            return np.linalg.norm(X, "nuc") + alpha * error.sum()

        return _in_both_types(Z, objective, optima.lrr(Z, alpha, norm), f"{norm} gap")

    return together(with_norm("l1", alpha), with_norm("l21", 0.5))


def pcp_optimum(solver: Solver = PCP) -> Finding:
    Z = unit_subspaces(40, n_features=20)
    alpha = 1 / np.sqrt(max(Z.shape))

    def objective(rows: np.ndarray, tol: float) -> float:
        L = solver(alpha=alpha, tol=tol, max_iter=5000).fit(rows).low_rank_
        return np.linalg.norm(L, "nuc") + alpha * np.abs(Z - L).sum()

    return _in_both_types(Z, objective, optima.pcp(Z, alpha))


def ssc_optimum(solver: Solver = SSC) -> Finding:
    Z = unit_subspaces(40, n_features=20)
    gamma = 20 / np.abs(Z).sum(axis=1).max()

    def objective(rows: np.ndarray, tol: float) -> float:
        model = solver(4, alpha=20, tol=tol, max_iter=100_000, assign_labels=None).fit(rows)
        C = model.representation_.toarray().T
        return np.abs(C).sum() + gamma * np.abs(Z - C @ Z).sum()

    return _in_both_types(Z, objective, optima.ssc(Z, gamma))


def ssc_affine_optimum(solver: Solver = SSC) -> Finding:
    Z = unit_subspaces(40, n_features=20)
    products = np.abs(Z @ Z.T - np.eye(len(Z)))
    gamma, sums = 20 / products.max(axis=0).min(), []

    def objective(rows: np.ndarray, tol: float) -> float:
        settings = {"form": "noise", "affine": True, "alpha": 20, "max_iter": 20_000}
        model = solver(4, tol=tol, assign_labels=None, **settings).fit(rows)
        C = model.representation_.toarray().T
        sums.append(np.abs(C.sum(axis=1) - 1).max())
        return np.abs(C).sum() + gamma / 2 * np.sum((Z - C @ Z) ** 2)

    gaps = _in_both_types(Z, objective, optima.ssc(Z, gamma, "noise", affine=True))
    return together(gaps, agrees("sums off 1 by", sums, ITERATIVE))


def ensc_optimum(solver: Solver = EnSC) -> Finding:
    Z, alpha, share = unit_subspaces(40, n_features=20), 20, 0.9
    gammas = alpha * share / np.abs(Z @ Z.T - np.eye(len(Z))).max(axis=1)

    def objective(rows: np.ndarray, tol: float) -> float:
        model = solver(4, alpha=alpha, l1_ratio=share, tol=tol, assign_labels=None).fit(rows)
        C = model.representation_.toarray().T.astype(np.float64)
        penalty = share * np.abs(C).sum() + (1 - share) / 2 * np.sum(C**2)
        return penalty + gammas / 2 @ np.sum((Z - C @ Z) ** 2, axis=1)

    return _in_both_types(Z, objective, optima.ensc(Z, gammas, share), limit=EXACT)


def lsr_optimum(solver: Solver = ridge_factors) -> Finding:
    Z, alpha = unit_subspaces(40, n_features=20), 0.1

    def objective(rows: np.ndarray, tol: float) -> float:
        C = np.matmul(*solver(rows, alpha), dtype=np.float64).T
        return np.sum((Z - C @ Z) ** 2) + alpha * np.sum(C**2)

    return _in_both_types(Z, objective, optima.lsr(Z, alpha), limit=EXACT)
