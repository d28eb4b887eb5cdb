"""Online cvxMF's objectives, and the best basis in a convex body or a hull of samples."""

from collections.abc import Callable

import numpy as np
from sklearn.utils.random import sample_without_replacement

from streambasis.convex.active_set import minimise
from streambasis.convex.coding import lasso
from streambasis.convex.state import State, Surrogate, split
from streambasis.core.streaming import generators

ALPHA, N_ATOMS, N_REPRESENTATIVES = 0.1, 5, 15


def paper_start(
    X: np.ndarray,
    n_steps: int,
    seed: int = 0,
    alpha: float = ALPHA,
    n_representatives: int = N_REPRESENTATIVES,
) -> tuple[State, np.ndarray]:
    """The start, and the row that each step visits: those of the estimator with this seed."""
    random, _, kmeans_seed = generators(seed)
    first = sample_without_replacement(len(X), N_ATOMS * n_representatives, random_state=random)
    state = State.start(X[first], first, split(X[first], N_ATOMS, kmeans_seed), alpha)
    return state, random.randint(len(X), size=n_steps)


def losses(g: Surrogate, X: np.ndarray) -> np.ndarray:
    """½‖x − αD‖² + λ‖α‖₁ of each sample, at the code that step 1 gives."""
    codes = np.empty((len(X), len(g.D)))
    for x, code in zip(X, codes, strict=True):
        lasso(g.D, x, g.alpha, code)
    return np.sum((X - codes @ g.D) ** 2, axis=1) / 2 + g.alpha * np.abs(codes).sum(axis=1)


def basis_cost(g: Surrogate, D: np.ndarray) -> float:
    """½·tr(DᵀAD) − tr(DᵀB): the part of t·ĝ_t that depends on D."""
    return float(np.sum(D * (g.A @ D / 2 - g.B)))


def best_in_body(
    project: Callable[[np.ndarray], np.ndarray], start: np.ndarray, A: np.ndarray, B: np.ndarray
) -> np.ndarray:
    """D*_t, the minimiser of ĝ_t with its atoms anywhere in a convex body, one atom at a time."""
    D = start.copy()
    for _ in range(100_000):
        before = D.copy()
        for i in np.flatnonzero(A.diagonal()):
            D[i] = project(D[i] + (B[i] - A[i] @ D) / A[i, i])
        if np.abs(D - before).max() <= 1e-11:
            return D
    raise RuntimeError("the best basis was not found: its atoms still move")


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
