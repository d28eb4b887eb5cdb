"""Step 4, divided through by λ1: move D towards the solution of (A + ρI)·D = B + ρM."""

import numpy as np
from scipy.linalg import solve

from streambasis.core.compiling import FAST_SUMS, kernel
from streambasis.core.loops import add, aligned, copy
from streambasis.core.threads import blocks
from streambasis.subspace.rounds import BLOCK
from streambasis.subspace.state import State

_PIECE = 640  # columns that are swept together in wide rows, so that they stay in the cache


def update_basis(state: State, rho: float, *, exact: bool = False, clip: bool = False) -> None:
    """One sweep, or if `exact` the solution. With `clip`, atoms stay in the unit ball."""
    D, A, B, M, rho = state.D, state.A, state.B, state.M, float(rho)
    if not exact and (clip or D.shape[1] <= 2 * _PIECE):
        sweep(D, A, B, M, rho, clip)
    elif not exact:  # each column is a problem of its own
        for part in blocks(D.shape[1], _PIECE):
            atoms = D[:, part].copy()
            sweep(atoms, A, B[:, part].copy(), M[:, part].copy(), rho, clip)
            D[:, part] = atoms
    elif A.any():
        D[:] = solve(A + rho * np.eye(len(D)), B + rho * M if len(M) else B, assume_a="pos")
        if clip:
            D /= np.maximum(np.linalg.norm(D, axis=1, keepdims=True), 1)


@kernel(fastmath=FAST_SUMS)
def sweep(
    D: np.ndarray, A: np.ndarray, B: np.ndarray, M: np.ndarray, rho: float, clip: bool
) -> None:
    """One Gauss–Seidel sweep: each atom in turn is solved for, with the others as they are."""
    (d, p), real = D.shape, D.dtype.type
    used = False
    for j in range(d):
        used |= A[j, j] > 0
    if not used:
        return  # Only zero rows so far. The solution is D = 0, from which no step leads away.
    # Entries for a feature that is always 0 decay, and subnormal numbers are very slow.
    tiny = real(np.sqrt(np.finfo(D.dtype).tiny))
    weights, others = np.empty((BLOCK, d), D.dtype), aligned(D[:BLOCK])
    for start in range(0, d, BLOCK):
        size = min(BLOCK, d - start)
        # One product takes every atom that is up to date; the block's own follow one by one.
        for j in range(size):
            copy(A[start + j], weights[j])
            weights[j, start : start + j + 1] = 0
        np.dot(weights[:size], D, others[:size])
        for j in range(start, start + size):
            atom, total, b = D[j], others[j - start], B[j]
            if j > start:
                np.dot(A[j, start:j], D[start:j], atom)
            else:
                atom[:] = 0
            if len(M):
                add(total, real(-rho), M[j])
            scale, squares = real(1 / (A[j, j] + rho)), real(0)
            for i in range(p):
                value = (b[i] - total[i] - atom[i]) * scale
                atom[i] = value if abs(value) > tiny else real(0)
                squares += atom[i] * atom[i]
            if clip and squares > 1:
                scale = real(1 / np.sqrt(squares))
                for i in range(p):
                    atom[i] *= scale
