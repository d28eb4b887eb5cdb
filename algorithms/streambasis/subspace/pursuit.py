"""OLRSC's step 2 for a mini-batch."""

import numpy as np

from streambasis.core.compiling import FAST_SUMS, kernel
from streambasis.core.loops import add, aligned
from streambasis.subspace.products import Entries, entries, is_sparse

ROWS = 64  # rows to a triangular system


@kernel(fastmath=FAST_SUMS)
def pursue(Y: np.ndarray, D: np.ndarray, M: np.ndarray, lambda3: np.ndarray) -> np.ndarray:
    """Return U and add UᵀY to M, as if row by row. A few rows at a time are a triangular system."""
    U = np.empty((len(Y), len(D)), D.dtype)
    if is_sparse(Y):
        _pursue_entries(entries(Y), D, M, lambda3, U)
        return U
    gap = change = aligned(D)  # they are needed in turn
    for start in range(0, len(Y), ROWS):
        y, u = Y[start : start + ROWS], U[start : start + ROWS]
        _subtract(D.ravel(), M.ravel(), gap.ravel())
        gram = np.dot(y, y.T)
        np.dot(y, gap.T, u)
        for t in range(len(y)):
            for earlier in range(t):
                add(u[t], -gram[t, earlier], u[earlier])
            scale = D.dtype.type(1 / (gram[t, t] + 1 / lambda3[start + t]))
            for j in range(len(D)):
                u[t, j] *= scale
        np.dot(u.T, y, change)
        add(M.ravel(), D.dtype.type(1), change.ravel())
    return U


@kernel(fastmath=FAST_SUMS)
def _pursue_entries(
    Y: Entries, D: np.ndarray, M: np.ndarray, lambda3: np.ndarray, U: np.ndarray
) -> None:
    """An atom at a time, as they do not meet in this step, and one fits the cache."""
    (starts, columns, values), real = Y, D.dtype.type
    gap, divisors = np.empty_like(D[0]), 1 / lambda3
    for t in range(len(U)):
        divisors[t] += np.sum(values[starts[t] : starts[t + 1]] ** 2)
    for j in range(len(D)):
        _subtract(D[j], M[j], gap)
        for t in range(len(U)):
            total = real(0)
            for place in range(starts[t], starts[t + 1]):
                total += gap[columns[place]] * values[place]
            u = U[t, j] = real(total / divisors[t])
            for place in range(starts[t], starts[t + 1]):
                gap[columns[place]] -= u * values[place]
        _subtract(D[j], gap, M[j])


@kernel(fastmath=FAST_SUMS)
def _subtract(a: np.ndarray, b: np.ndarray, result: np.ndarray) -> None:
    for i in range(len(a)):
        result[i] = a[i] - b[i]
