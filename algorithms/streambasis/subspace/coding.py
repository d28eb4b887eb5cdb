"""Step 1 for many samples under one basis: v ← (z − e)K and e ← soft(z − vD), in turn."""

from typing import NamedTuple

import numpy as np

from streambasis.core.compiling import FAST_SUMS, kernel
from streambasis.core.loops import add, aligned, copy
from streambasis.core.threads import Map, blocks
from streambasis.subspace.rounds import BLOCK, Rule, factor, in_tolerances, next_code, next_error

ROWS = 16  # rows to a matrix product: few enough that BLAS need not repack D
_SPARSE = 8  # an error with at most one entry in this many is cheaper to visit entry by entry
_SUPPORT_ROUNDS = 30


class Coder(NamedTuple):
    """A basis made ready for many rows. K = Dᵀ(DDᵀ + ridge·I)⁻¹ takes a cleaned row to its code."""

    D: np.ndarray
    columns: np.ndarray  # Dᵀ
    K: np.ndarray


def code(
    Z: np.ndarray, coder: Coder, rule: Rule, run: Map = map
) -> tuple[np.ndarray, np.ndarray, float]:
    """The codes V, the errors E, and the largest excess at which a row ran out of rounds, or 0."""
    V, E = np.zeros((len(Z), len(coder.D)), Z.dtype), np.zeros_like(Z)
    parts = blocks(len(Z), ROWS)
    return V, E, max(run(lambda rows: _code_rows(Z[rows], coder, rule, V[rows], E[rows]), parts))


@kernel(fastmath=FAST_SUMS)
def make_coder(basis: np.ndarray, ridge: float) -> Coder:
    (d, p), D, columns, K = basis.shape, aligned(basis), aligned(basis.T), aligned(basis.T)
    L, inverse = np.empty((d, d), D.dtype), np.zeros((d, d), D.dtype)
    copy(basis.ravel(), D.ravel())
    for i in range(p):
        for j in range(d):
            columns[i, j] = D[j, i]
    factor(D, ridge, L, np.empty(BLOCK * d, D.dtype))
    for j in range(d):
        row = inverse[j]
        row[j] = 1
        for i in range(j):
            add(row, -L[j, i], inverse[i])
        for i in range(j + 1):
            row[i] *= L[j, j]
    np.dot(columns, np.dot(inverse.T, inverse), K)
    return Coder(D, columns, K)


@kernel(fastmath=FAST_SUMS)
def _settle_support(
    z: np.ndarray, e: np.ndarray, coder: Coder, rule: Rule, v: np.ndarray, new: np.ndarray
) -> bool:
    """Rounds on the nonzero entries of e alone, unless they are many.

    `new` enters as the code of z itself. It leaves as the next code, and v as the one before.
    """
    support, size = np.empty(len(e), np.uint32), 0
    for i in range(len(e)):
        support[size] = i
        size += e[i] != 0
    if size * _SPARSE > len(e):
        return False
    threshold, columns, K = z.dtype.type(rule.threshold), coder.columns, coder.K
    for i in support[:size]:  # written out, since views of such short rows cost more than the sums
        value = e[i]
        for j in range(len(new)):
            new[j] -= value * K[i, j]
    for _ in range(_SUPPORT_ROUNDS):
        copy(new, v)
        change, squares = z.dtype.type(0), z.dtype.type(0)
        for i in support[:size]:
            residual = z[i]
            for j in range(len(new)):
                residual -= v[j] * columns[i, j]
            value = residual - min(max(residual, -threshold), threshold)
            step, e[i] = value - e[i], value
            change, squares = change + step * step, squares + value * value
            for j in range(len(new)):
                new[j] -= step * K[i, j]
        if in_tolerances(change, squares, rule) <= 1:
            break
    return True


@kernel(fastmath=FAST_SUMS)
def _code_rows(Z: np.ndarray, coder: Coder, rule: Rule, V: np.ndarray, E: np.ndarray) -> float:
    """Code a few rows into the zeroed V and E.

    Each row stops by itself, after a round on all its entries, so its code does not depend on
    its neighbours.
    """
    first = np.dot(Z, coder.K)
    codes, work = first.copy(), aligned(Z)
    rows, dense_slots, n_open = np.arange(len(Z)), np.arange(len(Z)), len(Z)
    for _ in range(rule.max_rounds):
        np.dot(codes[:n_open], coder.D, work[:n_open])
        n_kept, n_dense, worst = 0, 0, 0.0
        for slot in range(n_open):
            row = rows[slot]
            excess = next_code(codes[slot], V[row], rule)
            excess = max(excess, next_error(Z[row], work[slot], E[row], rule))
            if excess <= 1:
                continue
            copy(first[row], codes[n_kept])
            if not _settle_support(Z[row], E[row], coder, rule, V[row], codes[n_kept]):
                copy(E[row], work[n_dense])
                dense_slots[n_dense], n_dense = n_kept, n_dense + 1
            rows[n_kept], n_kept, worst = row, n_kept + 1, max(worst, excess)
        n_open = n_kept
        if n_open == 0:
            break
        if n_dense:
            removed = np.dot(work[:n_dense], coder.K)
            for place in range(n_dense):
                add(codes[dense_slots[place]], Z.dtype.type(-1), removed[place])
    return worst
