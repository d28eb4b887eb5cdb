"""OLRSC's step 2 for a mini-batch."""

import numpy as np
from scipy.linalg import get_blas_funcs

from streambasis.core.compiling import FAST_SUMS, kernel
from streambasis.core.threads import blocks
from streambasis.subspace.products import Entries, entries, is_sparse

ROWS = 64  # rows to a triangular system


def pursue(Y: np.ndarray, D: np.ndarray, M: np.ndarray, lambda3: np.ndarray) -> np.ndarray:
    """Return U and add UᵀY to M, as if row by row. A few rows at a time are a triangular system."""
    U = np.empty((len(Y), len(D)), D.dtype)
    if is_sparse(Y):
        _pursue_entries(entries(Y), D, M, np.einsum("ij,ij->i", Y, Y) + 1 / lambda3, U)
        return U
    solve = get_blas_funcs("trsm", (D,))
    for rows in blocks(len(Y), ROWS):
        y = Y[rows]
        gram = y @ y.T
        gram.flat[:: len(y) + 1] += 1 / lambda3[rows]
        U[rows] = solve(1, gram.T, (y @ (D - M).T).T, side=1).T  # transposed, as BLAS has them
        M += U[rows].T @ y
    return U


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
