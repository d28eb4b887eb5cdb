"""Bring back a basis that has died on some columns.

Where the samples so far are 0, each sweep shrinks D. A later sample that lies on those columns
alone gets v = 0 and u = 0, so the papers' steps would never learn from it.
"""

import numpy as np

from streambasis.core.compiling import FAST_SUMS, kernel
from streambasis.core.loops import dot
from streambasis.subspace.gaps import has_gaps
from streambasis.subspace.state import State

_FAINT = 1e-2  # an atom's mean square on a sample's columns, as a share of that on all columns


@kernel(fastmath=FAST_SUMS)
def is_unseen(z: np.ndarray, D: np.ndarray, n_seen: int) -> bool:
    """Whether every atom is faint wherever z is not 0. That is natural in the first d steps."""
    if n_seen < len(D):
        return False
    for atom in D:
        overlap, atom_squares, squares = 0.0, 0.0, 0.0
        for i in range(len(z)):
            a, b = np.float64(atom[i]) * atom[i], np.float64(z[i]) * z[i]
            overlap, atom_squares, squares = overlap + a * b, atom_squares + a, squares + b
        if squares == 0 or overlap * len(z) > _FAINT * atom_squares * squares:
            return False
    return True


@kernel(fastmath=FAST_SUMS)
def _first_unseen(Z: np.ndarray, D: np.ndarray, n_seen: int) -> int:
    # Nearly every row is plainly seen by the first atom, which is quick to show.
    shares = np.empty_like(D[0])
    scale = len(shares) / (np.float64(dot(D[0], D[0], len(shares))) + 1e-300)
    for i in range(len(shares)):
        shares[i] = scale * D[0, i] * D[0, i]
    for row in range(len(Z)):
        z, overlap, squares = Z[row], Z.dtype.type(0), Z.dtype.type(0)
        for i in range(len(z)):
            overlap, squares = overlap + shares[i] * z[i] * z[i], squares + z[i] * z[i]
        if not 2 * _FAINT * squares < overlap < np.inf and is_unseen(z, D, n_seen):
            return row
    return -1


def revive(state: State, Z: np.ndarray) -> None:
    """Give the columns of the first unseen sample, if there is one, a new random start.

    It lies in the directions that the codes so far use least, so other samples hardly notice.
    """
    Z = np.where(np.isnan(Z), 0, Z) if has_gaps(Z) else Z
    if (row := _first_unseen(Z, state.D, state.n_seen)) < 0:
        return
    columns, A = np.flatnonzero(Z[row]), state.A.astype(np.float64)
    z = Z[row, columns].astype(np.float64)
    draws = np.random.RandomState(state.n_seen % 2**32).standard_normal((len(A), len(z)))
    start = np.linalg.solve(A / (np.trace(A) or 1) + 1e-5 * np.eye(len(A)), draws)
    state.D[:, columns] += start / np.linalg.norm(start, axis=0) * np.abs(z) / np.linalg.norm(z)
