"""OLRSC's step 2 for a mini-batch."""

import numpy as np

from streambasis.core.compiling import FAST_SUMS, kernel
from streambasis.subspace.products import Entries, entries, is_sparse

ROWS = 32  # rows to a triangular system


def pursue(Y: np.ndarray, D: np.ndarray, M: np.ndarray, lambda3: np.ndarray) -> np.ndarray:
    """Return U and add UᵀY to M, as if row by row."""
    U = np.empty((len(Y), len(D)), D.dtype)
    if is_sparse(Y):
        _pursue_entries(entries(Y), D, M, np.einsum("ij,ij->i", Y, Y) + 1 / lambda3, U)
    else:
        _pursue_blocks(np.ascontiguousarray(Y, D.dtype), D, M, lambda3, U)
    return U


@kernel(fastmath=FAST_SUMS)
def _pursue_blocks(
    Y: np.ndarray, D: np.ndarray, M: np.ndarray, lambda3: np.ndarray, U: np.ndarray
) -> None:
    """A few rows at a time are a triangular system, whose matrix is their Gram matrix."""
    (d, p), real = D.shape, D.dtype.type
    # D − M stands above the rows, so that one product gives both sides of the system.
    stack, change = np.empty((d + ROWS, p), D.dtype), np.empty_like(M)
    for j in range(d):
        for i in range(p):
            stack[j, i] = D[j, i] - M[j, i]
    for start in range(0, len(Y), ROWS):
        y, u = Y[start : start + ROWS], U[start : start + ROWS]
        for t in range(len(y)):
            for i in range(p):
                stack[d + t, i] = y[t, i]
        products = np.dot(y, stack[: d + len(y)].T)
        for t in range(len(y)):
            row = products[t]
            for earlier in range(t):
                weight = row[d + earlier]
                for j in range(d):
                    row[j] -= weight * u[earlier, j]
            scale = real(1 / (row[d + t] + 1 / lambda3[start + t]))
            for j in range(d):
                u[t, j] = scale * row[j]
        np.dot(u.T, y, change)
        for j in range(d):
            for i in range(p):
                stack[j, i] -= change[j, i]
    for j in range(d):
        for i in range(p):
            M[j, i] = D[j, i] - stack[j, i]


@kernel(fastmath=FAST_SUMS)
def _pursue_entries(
    Y: Entries, D: np.ndarray, M: np.ndarray, divisors: np.ndarray, U: np.ndarray
) -> None:
    """An atom at a time, as they do not meet in this step, and one fits the cache."""
    (starts, columns, values), real, gap = Y, D.dtype.type, np.empty_like(D[0])
    for j in range(len(D)):
        for i in range(len(gap)):
            gap[i] = D[j, i] - M[j, i]
        for t in range(len(U)):
            total = real(0)
            for place in range(starts[t], starts[t + 1]):
                total += gap[columns[place]] * values[place]
            u = U[t, j] = real(total / divisors[t])
            for place in range(starts[t], starts[t + 1]):
                gap[columns[place]] -= u * values[place]
        for i in range(len(gap)):
            M[j, i] = D[j, i] - gap[i]
