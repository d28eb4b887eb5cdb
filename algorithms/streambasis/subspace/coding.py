"""Step 1 for many samples under one basis.

With LLᵀ = DDᵀ + ridge·I, Q = L⁻¹D and w = vL, a round is e ← soft(z − wQ), then w ← (z − e)Qᵀ.
The products that take every entry are made here, for many rows at once.
"""

import numpy as np

from streambasis.core.compiling import FAST_SUMS, kernel
from streambasis.core.loops import add, dot
from streambasis.core.threads import Map, blocks
from streambasis.subspace.products import times
from streambasis.subspace.rounds import Rule, factor_gram
from streambasis.subspace.support import Batch, Coder, empty_support, settle_rows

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
    d, p = D.shape
    L, inverse = np.dot(D, D.T), np.zeros((d, d), D.dtype)
    factor_gram(L, ridge)
    for j in range(d):
        row = inverse[j]
        row[j] = 1
        for i in range(j):
            add(row, -L[j, i], inverse[i])
        for i in range(j + 1):
            row[i] *= L[j, j]
    columns, lengths = np.dot(D.T, inverse.T), np.empty(p, D.dtype)
    for i in range(p):
        lengths[i] = np.sqrt(dot(columns[i], columns[i], d))
    return Coder(columns, lengths, inverse)


def _code_rows(Z: np.ndarray, coder: Coder, rule: Rule, V: np.ndarray, E: np.ndarray) -> float:
    """Code a few rows into V and the zeroed E. No row's code depends on its neighbours."""
    plain = times(Z, coder.columns)
    batch = Batch(Z, plain, plain.copy(), E, np.full(len(Z), rule.max_rounds), np.zeros(len(Z)))
    rows, support = np.arange(len(Z)), empty_support(coder.columns)
    while len(rows):
        n_open = settle_rows(batch, rows, batch.W[rows] @ coder.columns.T, coder, rule, support)
        rows = rows[:n_open]
    np.matmul(batch.W, coder.inverse, out=V)
    return worst if (worst := float(batch.excess.max())) > 1 else 0.0
