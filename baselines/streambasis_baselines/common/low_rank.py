"""The steps of the augmented Lagrangian method (ADMM) that LRR and PCP share.

Samples are rows. Each problem is split by constraints x = y, with x and y updated in turn.
"""

from typing import Any

import numpy as np

from streambasis.core.compiling import kernel
from streambasis.core.threads import blocks

RELAXATION = 1.3
# The objective settles soonest when the dual residual is about this multiple of the primal one.
BALANCE = 30.0


class Constraint:
    """x = y, with its penalty μ and its multiplier divided by μ.

    A μ that only grows drives x − y to 0 by freezing the iterates, which can be far from the
    optimum. So μ balances the two residuals (He, Yang, Wang 2000), and both count in `residual`.
    """

    def __init__(self, y: np.ndarray, mu: float, norm: float, balance: float = BALANCE) -> None:
        self.y, self.mu, self.residual = y, mu, np.inf
        self._multiplier, self._spare = np.zeros_like(y), np.empty_like(y)
        self._norm, self._balance, self._rounds = norm, balance, 0

    def x_target(self) -> np.ndarray:
        """The point that the penalty draws x to."""
        return np.subtract(self.y, self._multiplier, out=self._spare)

    def y_target(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The point that the penalty draws y to, and a free array for the new y."""
        _relax(x, self.y, self._multiplier)
        return self._multiplier, self._spare

    def close_round(self, x: np.ndarray) -> None:
        """Take the new y from the array that `y_target` gave, and update the multiplier and μ."""
        self.y, self._spare = self._spare, self.y
        gap, step, size = _ascend(x, self.y, self._spare, self._multiplier)
        primal = gap / self._norm
        dual = step / max(size, 1e-4 * self._norm) / self._balance
        self.residual = max(primal, dual)
        self._rounds += 1
        if self.residual > 2 * min(primal, dual):
            # Changes that die away keep the guarantee of convergence.
            change = (1 + 0.5 / (1 + self._rounds / 100) ** 2) ** (1 if primal > dual else -1)
            self.mu *= change
            self._multiplier /= change


@kernel(fastmath=True)
def _relax(x: np.ndarray, y: np.ndarray, u: np.ndarray) -> None:
    for i in range(x.shape[0]):
        for j in range(x.shape[1]):
            u[i, j] += y[i, j] + RELAXATION * (x[i, j] - y[i, j])


@kernel(fastmath=True)
def _ascend(
    x: np.ndarray, y: np.ndarray, y_old: np.ndarray, u: np.ndarray
) -> tuple[float, float, float]:
    """u −= y, and the norms of x − y, y − y_old and u."""
    gap = step = size = 0.0
    for i in range(x.shape[0]):
        for j in range(x.shape[1]):
            u[i, j] -= y[i, j]
            gap += (x[i, j] - y[i, j]) ** 2
            step += (y[i, j] - y_old[i, j]) ** 2
            size += u[i, j] ** 2
    return gap**0.5, step**0.5, size**0.5


@kernel(fastmath=True)
def remove_errors(
    Z: np.ndarray, target: np.ndarray, threshold: float, by_row: bool, out: np.ndarray
) -> None:
    """out = Z − E, where E is Z − target shrunk by the threshold, by entry or by row."""
    for i in range(Z.shape[0]):
        if by_row:
            squares = 0.0
            for j in range(Z.shape[1]):
                squares += (Z[i, j] - target[i, j]) ** 2
            share = threshold / max(squares**0.5, threshold)
            for j in range(Z.shape[1]):
                out[i, j] = target[i, j] + share * (Z[i, j] - target[i, j])
        else:
            for j in range(Z.shape[1]):
                out[i, j] = target[i, j] + min(max(Z[i, j] - target[i, j], -threshold), threshold)


def right_singular(A: np.ndarray, precision: Any = np.float64) -> tuple[np.ndarray, np.ndarray]:
    """Singular values, largest first, and right vectors as rows; of a tall A by its Gram matrix.

    That resolves values down to the square root of the precision, relative to the largest.
    """
    if A.shape[0] < A.shape[1]:
        return np.linalg.svd(A.astype(np.float64), full_matrices=False)[1:]
    gram = np.zeros((A.shape[1], A.shape[1]))
    for rows in blocks(len(A), 2048):
        block = A[rows].astype(precision, copy=False)
        gram += block.T @ block
    squares, vectors = np.linalg.eigh(gram)
    return np.sqrt(np.maximum(squares[::-1], 0)), vectors.T[::-1]


def shrink_singular_values(
    A: np.ndarray, threshold: float, out: np.ndarray, precision: Any = np.float64
) -> np.ndarray:
    """Write the shrunk A to `out`, and return the right singular vectors that are left."""
    values, vectors = right_singular(A, precision)
    kept = values > threshold
    vectors = vectors[kept].astype(A.dtype)
    # Rounding in an empty column would fade to subnormal numbers, which slow some processors.
    vectors[np.abs(vectors) < np.finfo(A.dtype).eps ** 2] = 0
    shrunk = (1 - threshold / values[kept, None]).astype(A.dtype) * vectors
    if 2 * len(vectors) < A.shape[1]:
        np.matmul(A @ vectors.T, shrunk, out=out)
    else:
        np.matmul(A, vectors.T @ shrunk, out=out)
    return vectors


def scales(Z: np.ndarray) -> tuple[float, float]:
    """The mean absolute entry and the norm of Z, or ones if Z is zero."""
    squares = np.einsum("ij,ij->", Z, Z, dtype=np.float64)
    return float(np.abs(Z).mean(dtype=np.float64)) or 1.0, float(squares) ** 0.5 or 1.0
