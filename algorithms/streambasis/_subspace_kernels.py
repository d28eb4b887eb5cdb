"""The compiled steps that OLRSC and ORPCA share.

Samples and atoms are rows, so D, B and M are d×p. Both papers' steps are divided through by λ1,
which leaves a ridge and a threshold for the coding, and one weight ρ for the basis.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

kernel = njit(cache=True, nogil=True, fastmath={"reassoc", "contract", "nsz"})
_BLOCK = 8  # atoms to a matrix product: few enough that BLAS need not repack D


class Rule(NamedTuple):
    """Coding minimises ½‖z − vD − e‖² + ridge/2·‖v‖² + threshold·‖e‖₁."""

    ridge: float
    threshold: float
    relative_tol: float
    absolute_tol: float
    max_rounds: int


@kernel
def _excess(change: float, size: float, rule: Rule) -> float:
    """A change in units of the tolerance, from squared norms. Up to 1, coding has settled."""
    return np.sqrt(change) / (rule.relative_tol * np.sqrt(size) + rule.absolute_tol + 1e-200)


@kernel
def _next_error(z: np.ndarray, fit: np.ndarray, e: np.ndarray, rule: Rule) -> float:
    """e ← soft(z − fit). Returns the excess of its change."""
    threshold, change, size = z.dtype.type(rule.threshold), z.dtype.type(0), z.dtype.type(0)
    for i in range(len(z)):
        residual = z[i] - fit[i]
        new = residual - min(max(residual, -threshold), threshold)
        change += (new - e[i]) * (new - e[i])
        size += new * new
        e[i] = new
    return _excess(change, size, rule)


@kernel
def _next_code(new: np.ndarray, v: np.ndarray, rule: Rule) -> float:
    """v ← new. Returns the excess of its change."""
    change, size = v.dtype.type(0), v.dtype.type(0)
    for j in range(len(v)):
        change += (new[j] - v[j]) * (new[j] - v[j])
        size += new[j] * new[j]
        v[j] = new[j]
    return _excess(change, size, rule)


@kernel
def code_rows(
    Z: np.ndarray, D: np.ndarray, K: np.ndarray, rule: Rule, V: np.ndarray, E: np.ndarray
) -> float:
    """Step 1 for many rows, into the zeroed V and E, with K = Dᵀ(DDᵀ + ridge·I)⁻¹.

    Each row stops by itself, so its code does not depend on its neighbours. Returns the
    largest excess at which a row ran out of rounds, or 0.
    """
    d, p = D.shape
    first = np.dot(Z, K)
    codes, fits = first.copy(), np.empty_like(Z)
    rows, n_open = np.arange(len(Z)), len(Z)
    support = np.empty(p, np.uint32)
    for _ in range(rule.max_rounds):
        np.dot(codes[:n_open], D, fits[:n_open])
        n_kept, worst = 0, 0.0
        for slot in range(n_open):
            row = rows[slot]
            e, v = E[row], codes[n_kept]
            excess = _next_code(codes[slot], V[row], rule)
            excess = max(excess, _next_error(Z[row], fits[slot], e, rule))
            if excess <= 1:
                continue
            n_errors, worst = 0, max(worst, excess)
            for i in range(p):
                support[n_errors] = i
                n_errors += e[i] != 0
            for j in range(d):
                v[j] = first[row, j]
            for i in support[:n_errors]:
                error, column = e[i], K[i]
                for j in range(d):
                    v[j] -= error * column[j]
            rows[n_kept] = row
            n_kept += 1
        n_open = n_kept
        if n_open == 0:
            break
    return worst


@kernel
def _code_row(z: np.ndarray, D: np.ndarray, rule: Rule, v: np.ndarray, e: np.ndarray) -> float:
    """Step 1 for one row, where forming K would cost more than all the rounds."""
    d, p = D.shape
    G = np.dot(D, D.T)
    for j in range(d):
        G[j, j] += rule.ridge
    L = np.linalg.cholesky(G).T  # LAPACK's order, so rows of this are the factor's columns
    clean, fit, new = z.copy(), np.empty_like(z), np.empty_like(v)
    for _ in range(rule.max_rounds):
        np.dot(D, clean, new)
        for j in range(d):
            new[j] /= L[j, j]
            pivot, rest, column = new[j], new[j + 1 :], L[j, j + 1 :]
            for i in range(len(rest)):
                rest[i] -= pivot * column[i]
        for j in range(d - 1, -1, -1):
            total, rest, column = new[j], new[j + 1 :], L[j, j + 1 :]
            for i in range(len(rest)):
                total -= rest[i] * column[i]
            new[j] = total / L[j, j]
        np.dot(new, D, fit)
        excess = max(_next_code(new, v, rule), _next_error(z, fit, e, rule))
        if excess <= 1:
            break
        for i in range(p):
            clean[i] = z[i] - e[i]
    return excess


@kernel
def sweep(
    D: np.ndarray, A: np.ndarray, B: np.ndarray, M: np.ndarray, rho: float, clip: bool
) -> None:
    """Step 4: one Gauss–Seidel sweep on (A + ρI)D = B + ρM, with atoms in the unit ball if clip."""
    (d, p), real = D.shape, D.dtype.type
    weights, others = np.empty((_BLOCK, d), D.dtype), np.empty((_BLOCK, p), D.dtype)
    for start in range(0, d, _BLOCK):
        size = min(_BLOCK, d - start)
        # One product takes every atom that is up to date; the block's own follow one by one.
        for j in range(size):
            for i in range(d):
                weights[j, i] = 0 if start <= i <= start + j else A[start + j, i]
        np.dot(weights[:size], D, others[:size])
        for j in range(start, start + size):
            atom, total, b = D[j], others[j - start], B[j]
            for earlier in range(start, j):
                weight, other = A[j, earlier], D[earlier]
                for i in range(p):
                    total[i] += weight * other[i]
            scale, pull, squares = real(1 / (A[j, j] + rho)), real(rho), real(0)
            if len(M):
                m = M[j]
                for i in range(p):
                    total[i] -= pull * m[i]
            for i in range(p):
                atom[i] = (b[i] - total[i]) * scale
                squares += atom[i] * atom[i]
            if clip and squares > 1:
                scale = real(1 / np.sqrt(squares))
                for i in range(p):
                    atom[i] *= scale


@kernel
def learn_rows(
    Z: np.ndarray,
    Y: np.ndarray,
    state: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    rule: Rule,
    lambda3: np.ndarray,
    rho: np.ndarray,
    clip: bool,
    out: tuple[np.ndarray, np.ndarray, np.ndarray],
) -> float:
    """Steps 1 to 4 for each row in turn; an M with no rows leaves out step 2, as ORPCA does.

    Returns the largest excess at which a row's coding ended.
    """
    (D, A, B, M), (V, E, U) = state, out
    (d, p), real = D.shape, D.dtype.type
    worst = 0.0
    for t in range(len(Z)):
        z, y, v, e = Z[t], Y[t], V[t], E[t]
        worst = max(worst, _code_row(z, D, rule, v, e))
        squares = np.dot(y, y)
        for j in range(len(M)):
            atom, m, total = D[j], M[j], real(0)
            for i in range(p):
                total += (atom[i] - m[i]) * y[i]
            u = U[t, j] = real(total / (squares + 1 / lambda3[t]))
            for i in range(p):
                m[i] += u * y[i]
        for j in range(d):
            code, a, b = v[j], A[j], B[j]
            for i in range(d):
                a[i] += code * v[i]
            for i in range(p):
                b[i] += code * (z[i] - e[i])
        sweep(D, A, B, M, rho[t], clip)
    return worst
