"""The parts of step 1 that are the same for one sample and for many."""

from typing import NamedTuple

import numpy as np

from streambasis.core.compiling import FAST_SUMS, kernel
from streambasis.core.loops import copy, dot, forward

BLOCK = 12  # atoms to a matrix product: few enough that BLAS need not repack D
_ROUNDING = 8  # a residual is uncertain by this many units in the last place of its row's length


class Rule(NamedTuple):
    """Coding minimises ½‖z − vD − e‖² + ridge/2·‖v‖² + threshold·‖e‖₁."""

    ridge: float
    threshold: float
    relative_tol: float
    absolute_tol: float
    max_rounds: int


@kernel(fastmath=FAST_SUMS)
def in_tolerances(change: float, size: float, rule: Rule) -> float:
    """A change in units of the tolerance, from squared norms. Up to 1, coding has settled."""
    return np.sqrt(change) / (rule.relative_tol * np.sqrt(size) + rule.absolute_tol + 1e-200)


@kernel(fastmath=FAST_SUMS)
def rounding(z: np.ndarray) -> float:
    """The squared change that rounding alone can make, and which would never settle."""
    return (_ROUNDING * np.finfo(z.dtype).eps) ** 2 * dot(z, z, len(z))


@kernel(fastmath=FAST_SUMS)
def next_error(z: np.ndarray, fit: np.ndarray, e: np.ndarray, rule: Rule) -> float:
    """e ← soft(z − fit). Returns the excess of its change."""
    threshold, zero = z.dtype.type(rule.threshold), z.dtype.type(0)
    change, size = zero, zero
    for i in range(len(z)):
        residual = z[i] - fit[i]
        new = residual - min(max(residual, -threshold), threshold)
        change += (new - e[i]) * (new - e[i])
        size += new * new
        e[i] = new
    return in_tolerances(max(change - rounding(z), 0.0), size, rule)


@kernel(fastmath=FAST_SUMS)
def next_code(new: np.ndarray, v: np.ndarray, rule: Rule) -> float:
    """v ← new. Returns the excess of its change."""
    change, size = v.dtype.type(0), v.dtype.type(0)
    for j in range(len(v)):
        change += (new[j] - v[j]) * (new[j] - v[j])
        size += new[j] * new[j]
        v[j] = new[j]
    return in_tolerances(change, size, rule)


@kernel(fastmath=FAST_SUMS)
def factor(D: np.ndarray, ridge: float, L: np.ndarray, products: np.ndarray) -> None:
    """L ← the Cholesky factor of DDᵀ + ridge·I, with reciprocals on its diagonal."""
    for start in range(0, len(D), BLOCK):
        stop = min(start + BLOCK, len(D))
        gram = products[: (stop - start) * stop].reshape(stop - start, stop)
        np.dot(D[start:stop], D[:stop].T, gram)
        for j in range(start, stop):
            copy(gram[j - start], L[j])
    factor_gram(L, ridge)


@kernel(fastmath=FAST_SUMS)
def factor_gram(L: np.ndarray, ridge: float) -> None:
    """As `factor`, where L's lower triangle holds that of DDᵀ."""
    for j in range(len(L)):
        row = L[j]
        forward(L, row, j)
        pivot = row[j] + ridge - dot(row, row, j)
        if not pivot > 0:
            raise np.linalg.LinAlgError("The basis's Gram matrix is not positive definite.")
        row[j] = 1 / np.sqrt(pivot)
