"""OLRSC's step 2 for a mini-batch."""

import numpy as np

from streambasis.core.compiling import FAST_SUMS, kernel
from streambasis.core.loops import add, aligned, copy
from streambasis.subspace.coding import ROWS


@kernel(fastmath=FAST_SUMS)
def pursue(Y: np.ndarray, D: np.ndarray, M: np.ndarray, lambda3: np.ndarray) -> np.ndarray:
    """Return U and add UᵀY to M, as if row by row. A few rows at a time are a triangular system."""
    U = np.empty((len(Y), len(D)), D.dtype)
    gap, change = aligned(D), aligned(D)
    copy(D.ravel(), gap.ravel())
    add(gap.ravel(), D.dtype.type(-1), M.ravel())
    for start in range(0, len(Y), ROWS):
        y, u = Y[start : start + ROWS], U[start : start + ROWS]
        gram = np.dot(y, y.T)
        np.dot(y, gap.T, u)
        for t in range(len(y)):
            for earlier in range(t):
                add(u[t], -gram[t, earlier], u[earlier])
            for j in range(len(D)):
                u[t, j] /= gram[t, t] + 1 / lambda3[start + t]
        np.dot(u.T, y, change)
        add(gap.ravel(), D.dtype.type(-1), change.ravel())
        add(M.ravel(), D.dtype.type(1), change.ravel())
    return U
