"""The trackers' compiled steps. The basis U is d×p, so its rows are the papers' columns."""

import numpy as np

from streambasis.core.compiling import FAST_SUMS, kernel
from streambasis.core.loops import add, dot, forward

# A turn keeps U orthonormal but for rounding, which is taken out after so many rows.
ROWS_BETWEEN_REPAIRS = 256
# An atom counts as dependent on the earlier ones if they explain all but this share of its square.
DEPENDENT = 1e-12


@kernel(fastmath=FAST_SUMS)
def observed_span(U: np.ndarray, z: np.ndarray, seen: np.ndarray, L: np.ndarray) -> bool:
    """Write U with zeros in z's gaps to `seen`, and the Cholesky factor of its Gram matrix to L.

    L's diagonal holds reciprocals. Returns False if the observed entries do not fix a code.
    """
    d, p = U.shape
    for j in range(d):
        for i in range(p):
            seen[j, i] = 0.0 if np.isnan(z[i]) else U[j, i]
        for k in range(j):
            L[j, k] = dot(seen[j], seen[k], p)
        forward(L, L[j], j)
        square = dot(seen[j], seen[j], p)
        rest = square - dot(L[j], L[j], j)
        if not rest > DEPENDENT * square:
            return False
        L[j, j] = 1 / np.sqrt(rest)
    return True


@kernel(fastmath=FAST_SUMS)
def solve(L: np.ndarray, w: np.ndarray) -> None:
    """w ← (LLᵀ)⁻¹w"""
    forward(L, w, len(w))
    for j in range(len(w) - 1, -1, -1):
        w[j] *= L[j, j]
        for k in range(j):
            w[k] -= L[j, k] * w[j]


@kernel(fastmath=FAST_SUMS)
def fill_gaps(z: np.ndarray, filled: np.ndarray) -> int:
    """Copy z with zeros in its gaps, and return their number."""
    n_gaps = 0
    for i in range(len(z)):
        n_gaps += np.isnan(z[i])
        filled[i] = 0.0 if np.isnan(z[i]) else z[i]
    return n_gaps


@kernel(fastmath=FAST_SUMS)
def take_out(U: np.ndarray, L: np.ndarray | None, r: np.ndarray, w: np.ndarray) -> None:
    """Write r's least-squares code to w, and leave its residual in r. No L if U is orthonormal."""
    for j in range(len(U)):
        w[j] = dot(U[j], r, len(r))
    if L is not None:
        solve(L, w)
    for j in range(len(U)):
        add(r, -w[j], U[j])


@kernel(fastmath=FAST_SUMS)
def turn(U: np.ndarray, w: np.ndarray, r: np.ndarray, angle: float, move: np.ndarray) -> None:
    """U += ŵ((cos θ − 1)·ŵU + sin θ·r̂), a geodesic of the Grassmannian. Neither w nor r is 0."""
    d, p = U.shape
    w_length, r_length = np.sqrt(dot(w, w, d)), np.sqrt(dot(r, r, p))
    along, across = (np.cos(angle) - 1) / w_length, np.sin(angle) / r_length
    for i in range(p):
        move[i] = across * r[i]
    for j in range(d):
        add(move, along * w[j], U[j])
    for j in range(d):
        add(U[j], w[j] / w_length, move)


@kernel(fastmath=FAST_SUMS)
def orthonormalize(U: np.ndarray) -> None:
    """Gram and Schmidt's method, in place."""
    d, p = U.shape
    for j in range(d):
        for k in range(j):
            add(U[j], -dot(U[j], U[k], p), U[k])
        add(U[j], 1 / np.sqrt(dot(U[j], U[j], p)) - 1, U[j])
