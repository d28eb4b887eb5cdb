"""Rows with missing entries, which are NaN. Each is coded on the entries that it has."""

from typing import Any

import numpy as np

from streambasis.core.checks import chunks, dense_rows
from streambasis.core.compiling import FAST_SUMS, kernel
from streambasis.core.threads import Map, blocks
from streambasis.subspace.coding import code, make_coder
from streambasis.subspace.rounds import Rule
from streambasis.subspace.support import Batch, Coder, Support, empty_support, settle_rows

ROWS = 32  # rows to a thread's job


@kernel(fastmath=FAST_SUMS)
def has_gaps(Z: np.ndarray) -> bool:
    total = Z.dtype.type(0)
    for t in range(len(Z)):
        for i in range(Z.shape[1]):
            total += abs(Z[t, i])
    return np.isnan(total)


def observed_rows(X: Any) -> np.ndarray:
    """The places of the rows that have at least one entry."""
    is_empty = np.zeros(X.shape[0], bool)
    for part in chunks(*X.shape):
        if np.isnan(dense_rows(X[part, :1])).any():  # Most data need no look at the other columns.
            is_empty[part] = np.isnan(dense_rows(X, part)).all(axis=1)
    return np.flatnonzero(~is_empty)


def code_and_fill(
    Z: np.ndarray, D: np.ndarray, rule: Rule, run: Map = map, coder: Coder | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """Z with VD in its gaps, and then as `coding.code`. `coder` is D's, if one is at hand."""
    if not has_gaps(Z):
        return Z, *code(Z, coder or make_coder(D, rule.ridge), rule, run)
    gaps = np.isnan(Z)
    V, E, excess = np.zeros((len(Z), len(D)), Z.dtype), np.zeros_like(Z), 0.0
    if (whole := ~gaps.any(axis=1)).any():
        V[whole], E[whole], excess = code(Z[whole], coder or make_coder(D, rule.ridge), rule, run)
    rows = np.flatnonzero(~whole & ~gaps.all(axis=1))

    def code_part(part: slice) -> float:
        return _code_observed(Z, rows[part], D, rule, empty_support(D.T), V, E)

    excess = max([excess, *run(code_part, blocks(len(rows), ROWS))])
    return np.where(gaps, V @ D, Z), V, E, excess


@kernel(fastmath=FAST_SUMS)
def _code_observed(
    Z: np.ndarray,
    rows: np.ndarray,
    D: np.ndarray,
    rule: Rule,
    room: Support,
    V: np.ndarray,
    E: np.ndarray,
) -> float:
    """Step 1 for each of these rows under the basis's columns that it has, into V and E."""
    seen, only, worst = np.empty(Z.shape[1], np.int64), np.zeros(1, np.int64), 0.0
    for row in rows:
        size = 0
        for i in range(Z.shape[1]):
            seen[size] = i
            size += not np.isnan(Z[row, i])
        z, atoms = np.empty((1, size), Z.dtype), np.empty((len(D), size), Z.dtype)
        for i in range(size):
            z[0, i] = Z[row, seen[i]]
            for j in range(len(D)):
                atoms[j, i] = D[j, seen[i]]
        coder = make_coder(atoms, rule.ridge)
        plain, rounds = np.dot(z, coder.columns), np.full(1, rule.max_rounds)
        batch = Batch(z, plain, plain.copy(), np.zeros_like(z), rounds, np.zeros(1))
        support = Support(
            room.places, room.flags[:size], room.z, room.e, room.columns, room.vectors
        )
        while settle_rows(batch, only, np.dot(batch.W, coder.columns.T), coder, rule, support):
            pass
        np.dot(batch.W[0], coder.inverse, V[row])
        for i in range(size):
            E[row, seen[i]] = batch.E[0, i]
        worst = max(worst, batch.excess[0])
    return worst if worst > 1 else 0.0
