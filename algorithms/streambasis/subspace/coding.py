"""Step 1 for many samples under one basis.

With LLᵀ = DDᵀ + ridge·I, Q = L⁻¹D and w = vL, a round is e ← soft(z − wQ), then w ← (z − e)Qᵀ.
The products that take every entry are made here, for many rows at once.
"""

import numpy as np

from streambasis.core.compiling import FAST_SUMS, kernel
from streambasis.core.loops import add, aligned, copy, dot
from streambasis.core.threads import Map, blocks
from streambasis.subspace.products import times
from streambasis.subspace.rounds import Rule, factor_gram
from streambasis.subspace.support import Coder, code_row, empty_support

ROWS = 64  # rows to a matrix product


def code(
    Z: np.ndarray, coder: Coder, rule: Rule, run: Map = map
) -> tuple[np.ndarray, np.ndarray, float]:
    """The codes V, the errors E, and the largest excess at which a row ran out of rounds, or 0."""
    V, E = np.empty((len(Z), len(coder.inverse)), Z.dtype), np.zeros(Z.shape, Z.dtype)
    parts = blocks(len(Z), ROWS)
    return V, E, max(run(lambda rows: _code_rows(Z[rows], coder, rule, V[rows], E[rows]), parts))


@kernel(fastmath=FAST_SUMS)
def make_coder(D: np.ndarray, ridge: float) -> Coder:
    (d, p), columns = D.shape, aligned(D.T)
    L, inverse = np.dot(D, D.T), np.zeros((d, d), D.dtype)
    factor_gram(L, ridge)
    for j in range(d):
        row = inverse[j]
        row[j] = 1
        for i in range(j):
            add(row, -L[j, i], inverse[i])
        for i in range(j + 1):
            row[i] *= L[j, j]
    np.dot(D.T, inverse.T, columns)
    lengths = np.empty(p, D.dtype)
    for i in range(p):
        lengths[i] = np.sqrt(dot(columns[i], columns[i], d))
    return Coder(columns, lengths, inverse)


@kernel(fastmath=FAST_SUMS)
def _code_rows(Z: np.ndarray, coder: Coder, rule: Rule, V: np.ndarray, E: np.ndarray) -> float:
    """Code a few rows into V and the zeroed E. No row's code depends on its neighbours."""
    n, columns = len(Z), coder.columns
    support = empty_support(columns)
    plain = times(Z, columns)  # w if there were no error
    W, open_codes, fits = plain.copy(), plain.copy(), aligned(Z)
    rows, rounds_left, n_open, worst = np.arange(n), np.full(n, rule.max_rounds), n, 0.0
    while n_open:
        np.dot(open_codes[:n_open], columns.T, fits[:n_open])
        n_kept = 0
        for slot in range(n_open):
            row = rows[slot]
            sample = Z[row], plain[row], W[row], E[row]
            is_done, excess, rounds_left[row] = code_row(
                sample, fits[slot], coder, rule, support, rounds_left[row]
            )
            if not is_done:
                copy(W[row], open_codes[n_kept])
                rows[n_kept], n_kept = row, n_kept + 1
            elif excess > 1:
                worst = max(worst, excess)
        n_open = n_kept
    np.dot(W, coder.inverse, V)
    return worst
