"""The compiled steps that OLRSC and ORPCA share.

Samples and atoms are rows, so D, B and M are d×p. Both papers' steps are divided through by λ1,
which leaves a ridge and a threshold for the coding, and one weight ρ for the basis.
"""

from typing import NamedTuple

import numpy as np

from streambasis.core import compiling

kernel = compiling.kernel(fastmath=compiling.FAST_SUMS)
_BLOCK = 12  # atoms to a matrix product: few enough that BLAS need not repack D
ROWS = 16  # rows to a matrix product, for the same reason
_SPARSE = 8  # an error with at most one entry in this many is cheaper to visit entry by entry
_SUPPORT_ROUNDS = 30
_ROUNDING = 8  # a residual is uncertain by this many units in the last place of its row's length


class Rule(NamedTuple):
    """Coding minimises ½‖z − vD − e‖² + ridge/2·‖v‖² + threshold·‖e‖₁."""

    ridge: float
    threshold: float
    relative_tol: float
    absolute_tol: float
    max_rounds: int


class Coder(NamedTuple):
    """A basis made ready for many rows. K = Dᵀ(DDᵀ + ridge·I)⁻¹ takes a cleaned row to its code."""

    D: np.ndarray
    columns: np.ndarray  # Dᵀ
    K: np.ndarray


@kernel
def _dot(a: np.ndarray, b: np.ndarray, n: int) -> float:
    total = a.dtype.type(0)
    for i in range(n):
        total += a[i] * b[i]
    return total


@kernel
def _add(target: np.ndarray, scale: float, row: np.ndarray) -> None:
    for i in range(len(target)):
        target[i] += scale * row[i]


@kernel
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for i in range(len(source)):
        target[i] = source[i]


@kernel
def _aligned(like: np.ndarray) -> np.ndarray:
    """An empty matrix that starts on a cache line, where small products run much faster."""
    space = np.empty(like.size + 16, like.dtype)
    start = (64 - np.int64(space.ctypes.data) % 64) % 64 // like.itemsize
    return space[start : start + like.size].reshape(like.shape)


@kernel
def _excess(change: float, size: float, rule: Rule) -> float:
    """A change in units of the tolerance, from squared norms. Up to 1, coding has settled."""
    return np.sqrt(change) / (rule.relative_tol * np.sqrt(size) + rule.absolute_tol + 1e-200)


@kernel
def _next_error(z: np.ndarray, fit: np.ndarray, e: np.ndarray, rule: Rule) -> float:
    """e ← soft(z − fit). Returns the excess of its change."""
    threshold, zero = z.dtype.type(rule.threshold), z.dtype.type(0)
    change, size, length = zero, zero, zero
    for i in range(len(z)):
        residual = z[i] - fit[i]
        new = residual - min(max(residual, -threshold), threshold)
        change += (new - e[i]) * (new - e[i])
        size += new * new
        length += z[i] * z[i]
        e[i] = new
    # An error that barely passes the threshold is mostly rounding, and would never settle.
    rounding = (_ROUNDING * np.finfo(z.dtype).eps) ** 2 * length
    return _excess(max(change - rounding, 0.0), size, rule)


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
def make_coder(basis: np.ndarray, ridge: float) -> Coder:
    (d, p), D, columns, K = basis.shape, _aligned(basis), _aligned(basis.T), _aligned(basis.T)
    L, inverse = np.empty((d, d), D.dtype), np.zeros((d, d), D.dtype)
    _copy(basis.ravel(), D.ravel())
    for i in range(p):
        for j in range(d):
            columns[i, j] = D[j, i]
    _factor(D, ridge, L, np.empty(_BLOCK * d, D.dtype))
    for j in range(d):
        row = inverse[j]
        row[j] = 1
        for i in range(j):
            _add(row, -L[j, i], inverse[i])
        for i in range(j + 1):
            row[i] *= L[j, j]
    np.dot(columns, np.dot(inverse.T, inverse), K)
    return Coder(D, columns, K)


@kernel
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
        _copy(new, v)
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
        if _excess(change, squares, rule) <= 1:
            break
    return True


@kernel
def code_rows(Z: np.ndarray, coder: Coder, rule: Rule, V: np.ndarray, E: np.ndarray) -> float:
    """Step 1 for many rows, into the zeroed V and E.

    Each row stops by itself, after a round on all its entries, so its code does not depend on
    its neighbours. Returns the largest excess at which a row ran out of rounds, or 0.
    """
    first = np.dot(Z, coder.K)
    codes, work = first.copy(), _aligned(Z)
    rows, dense_slots, n_open = np.arange(len(Z)), np.arange(len(Z)), len(Z)
    for _ in range(rule.max_rounds):
        np.dot(codes[:n_open], coder.D, work[:n_open])
        n_kept, n_dense, worst = 0, 0, 0.0
        for slot in range(n_open):
            row = rows[slot]
            excess = _next_code(codes[slot], V[row], rule)
            excess = max(excess, _next_error(Z[row], work[slot], E[row], rule))
            if excess <= 1:
                continue
            _copy(first[row], codes[n_kept])
            if not _settle_support(Z[row], E[row], coder, rule, V[row], codes[n_kept]):
                _copy(E[row], work[n_dense])
                dense_slots[n_dense], n_dense = n_kept, n_dense + 1
            rows[n_kept], n_kept, worst = row, n_kept + 1, max(worst, excess)
        n_open = n_kept
        if n_open == 0:
            break
        if n_dense:
            removed = np.dot(work[:n_dense], coder.K)
            for place in range(n_dense):
                _add(codes[dense_slots[place]], Z.dtype.type(-1), removed[place])
    return worst


@kernel
def pursue_rows(
    Y: np.ndarray, D: np.ndarray, M: np.ndarray, lambda3: np.ndarray, U: np.ndarray
) -> None:
    """Step 2 for each row in order, into U and M. A few rows at a time are a triangular system."""
    gap, change = _aligned(D), _aligned(D)
    _copy(D.ravel(), gap.ravel())
    _add(gap.ravel(), D.dtype.type(-1), M.ravel())
    for start in range(0, len(Y), ROWS):
        y, u = Y[start : start + ROWS], U[start : start + ROWS]
        gram = np.dot(y, y.T)
        np.dot(y, gap.T, u)
        for t in range(len(y)):
            for earlier in range(t):
                _add(u[t], -gram[t, earlier], u[earlier])
            for j in range(len(D)):
                u[t, j] /= gram[t, t] + 1 / lambda3[start + t]
        np.dot(u.T, y, change)
        _add(gap.ravel(), D.dtype.type(-1), change.ravel())
        _add(M.ravel(), D.dtype.type(1), change.ravel())


@kernel
def _factor(D: np.ndarray, ridge: float, L: np.ndarray, products: np.ndarray) -> None:
    """L ← the Cholesky factor of DDᵀ + ridge·I, with reciprocals on its diagonal."""
    for start in range(0, len(D), _BLOCK):
        stop = min(start + _BLOCK, len(D))
        gram = products[: (stop - start) * stop].reshape(stop - start, stop)
        np.dot(D[start:stop], D[:stop].T, gram)
        for j in range(start, stop):
            row = L[j]
            _copy(gram[j - start], row)
            _forward(L, row, j)
            pivot = row[j] + ridge - _dot(row, row, j)
            if not pivot > 0:
                raise np.linalg.LinAlgError("The basis's Gram matrix is not positive definite.")
            row[j] = 1 / np.sqrt(pivot)


@kernel
def _forward(L: np.ndarray, x: np.ndarray, n: int) -> None:
    for i in range(n):
        x[i] = (x[i] - _dot(L[i], x, i)) * L[i, i]


@kernel
def _code_row(
    z: np.ndarray, D: np.ndarray, L: np.ndarray, rule: Rule, v: np.ndarray, e: np.ndarray
) -> float:
    """Step 1 for one row, where forming K would cost more than all the rounds."""
    d, p = D.shape
    whole, excess = np.dot(D, z), 0.0
    fit, new = np.empty_like(z), np.empty_like(v)
    # e is usually sparse and keeps its support, so D's columns there are gathered once.
    columns, places, n_gathered = np.empty((p // 4, d), D.dtype), np.zeros(p, np.int32), 0
    for _ in range(rule.max_rounds):
        _copy(whole, new)
        for i in range(p):
            if e[i] == 0:
                continue
            if places[i] == 0:
                if n_gathered == len(columns):
                    for j in range(d):
                        new[j] = whole[j] - _dot(D[j], e, p)
                    break
                for j in range(d):
                    columns[n_gathered, j] = D[j, i]
                n_gathered += 1
                places[i] = n_gathered
            _add(new, -e[i], columns[places[i] - 1])
        _forward(L, new, d)
        for j in range(d - 1, -1, -1):
            new[j] *= L[j, j]
            _add(new[:j], -new[j], L[j])
        np.dot(new, D, fit)
        excess = max(_next_code(new, v, rule), _next_error(z, fit, e, rule))
        if excess <= 1:
            break
    return excess


@kernel
def sweep(
    D: np.ndarray, A: np.ndarray, B: np.ndarray, M: np.ndarray, rho: float, clip: bool
) -> None:
    """Step 4: one Gauss–Seidel sweep on (A + ρI)D = B + ρM, with atoms in the unit ball if clip."""
    (d, p), real = D.shape, D.dtype.type
    # Entries for a feature that is always 0 decay, and subnormal numbers are very slow.
    tiny = real(np.sqrt(np.finfo(D.dtype).tiny))
    weights, others = np.empty((_BLOCK, d), D.dtype), _aligned(D[:_BLOCK])
    for start in range(0, d, _BLOCK):
        size = min(_BLOCK, d - start)
        # One product takes every atom that is up to date; the block's own follow one by one.
        for j in range(size):
            _copy(A[start + j], weights[j])
            weights[j, start : start + j + 1] = 0
        np.dot(weights[:size], D, others[:size])
        for j in range(start, start + size):
            atom, total, b = D[j], others[j - start], B[j]
            if j > start:
                np.dot(A[j, start:j], D[start:j], atom)
            else:
                atom[:] = 0
            if len(M):
                _add(total, real(-rho), M[j])
            scale, squares = real(1 / (A[j, j] + rho)), real(0)
            for i in range(p):
                value = (b[i] - total[i] - atom[i]) * scale
                atom[i] = value if abs(value) > tiny else real(0)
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
    (basis, A, B, M), (V, E, U) = state, out
    (d, p), real, D = basis.shape, basis.dtype.type, _aligned(basis)
    L, products, clean = np.empty_like(A), np.empty(_BLOCK * d, D.dtype), np.empty(p, D.dtype)
    _copy(basis.ravel(), D.ravel())
    worst = 0.0
    for t in range(len(Z)):
        z, y, v, e = Z[t], Y[t], V[t], E[t]
        _factor(D, rule.ridge, L, products)
        worst = max(worst, _code_row(z, D, L, rule, v, e))
        squares = _dot(y, y, p)
        for j in range(len(M)):
            atom, m, total = D[j], M[j], real(0)
            for i in range(p):
                total += (atom[i] - m[i]) * y[i]
            U[t, j] = total / (squares + 1 / lambda3[t])
            _add(m, U[t, j], y)
        for i in range(p):
            clean[i] = z[i] - e[i]
        for j in range(d):
            _add(A[j], v[j], v)
            _add(B[j], v[j], clean)
        sweep(D, A, B, M, rho[t], clip)
    _copy(D.ravel(), basis.ravel())
    return worst
