"""Online cvxMF's objectives, and the best basis in the hull of all the samples."""

from typing import Any

import numpy as np

from streambasis.convex.kernels import minimise
from streambasis_bench.claims.olrsc_objectives import Solver

ALPHA = 0.1


def paper_settings(solver: Solver, steps: int, **settings: Any) -> Any:
    paper = {"alpha": ALPHA, "n_representatives": 15, "cluster_on": None, "random_state": 0}
    return solver(5, max_iter=steps, **{**paper, **settings})


def losses(model: Any, X: np.ndarray) -> np.ndarray:
    """½‖x − αD‖² + λ‖α‖₁ of each sample, at the code that the model's lasso gives."""
    codes = np.array([model._lasso(x) for x in X])
    fit = np.sum((X - codes @ model.components_) ** 2, axis=1) / 2
    return fit + model.alpha * np.abs(codes).sum(axis=1)


def basis_cost(model: Any, D: np.ndarray) -> float:
    """½·tr(DᵀAD) − tr(DᵀB): the part of t·ĝ_t that depends on D."""
    return float(np.sum(D * (model._A @ D / 2 - model._B)))


class WholeHull:
    """D*_t, the minimiser of ĝ_t when every atom may use all n samples.

    Each atom keeps a few samples, and takes in the one that its gradient favours until the
    duality gap, which bounds the excess over the optimum, is nil. Calls start from the last one.
    """

    def __init__(self, X: np.ndarray, n_atoms: int) -> None:
        self.X = X
        self.rows, self.sets = np.arange(n_atoms), np.arange(n_atoms)
        self.weights = np.ones(n_atoms)

    def minimiser(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        atoms = np.arange(len(A))
        for _ in range(2000):
            members = self.X[self.rows]
            H = A[np.ix_(self.sets, self.sets)] * (members @ members.T)
            c = np.sum(B[self.sets] * members, axis=1)
            minimise(H, c, self.sets, self.weights, np.ones(len(c), bool))
            D = (self.weights * (self.sets == atoms[:, None])) @ members
            gradient = A @ D - B
            favoured = np.argmin(gradient @ self.X.T, axis=1)
            gap = np.sum(gradient * (D - self.X[favoured]))
            if gap <= 1e-10 * abs(np.sum(D * B)):
                return D
            used = self.weights > 0
            self.rows = np.concatenate([self.rows[used], favoured])
            self.sets = np.concatenate([self.sets[used], atoms])
            self.weights = np.concatenate([self.weights[used], np.zeros(len(A))])
        raise RuntimeError(f"the best basis was not found: the duality gap is still {gap:.1e}")
