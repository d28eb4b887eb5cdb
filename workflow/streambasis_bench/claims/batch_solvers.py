"""The batch methods, run to convergence, against cvxpy. The error is recomputed from the data.

The tables run most of them in float32, which compiles to other kernels, so both types are checked.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from streambasis_baselines import LRR, PCP, SSC
from streambasis_bench.claims import optima
from streambasis_bench.claims.problems import unit_subspaces
from streambasis_bench.claims.verdicts import ITERATIVE, Finding, agrees, relative_error, together

# An estimator's class, or in tests a deliberately wrong one.
Solver = Callable[..., Any]
TOLERANCES = {"float64": 1e-7, "float32": 1e-5}


def _in_both_types(
    Z: np.ndarray,
    objective: Callable[[np.ndarray, float], float],
    optimum: float,
    name: str = "gap",
) -> Finding:
    """`objective` fits the given rows to the given tolerance."""
    return together(
        *(
            agrees(
                f"{name} in {dtype}",
                relative_error(objective(Z.astype(dtype), tol), optimum),
                ITERATIVE,
            )
            for dtype, tol in TOLERANCES.items()
        )
    )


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
