"""What lets step 3 rank its candidates, and skip most of them."""

import numpy as np

from streambasis.convex.hulls import Hulls
from streambasis.core.compiling import FAST_SUMS, kernel
from streambasis.core.loops import dot, forward


@kernel(fastmath=FAST_SUMS)
def members_of(hulls: Hulls, chosen: int) -> np.ndarray:
    """The places of a set, the spare one last."""
    members, n_members = np.empty(len(hulls.sets), np.int64), 0
    for a in range(len(members)):
        if hulls.sets[a] == chosen:
            members[n_members], n_members = a, n_members + 1
    return members[:n_members]


@kernel(fastmath=FAST_SUMS)
def would_help(H: np.ndarray, c: np.ndarray, w: np.ndarray, members: np.ndarray) -> bool:
    """Whether the surrogate falls as weight moves to the last member, from the optimum w."""
    new = heaviest = members[-1]
    for a in members:
        heaviest = a if w[a] > w[heaviest] else heaviest
    return dot(H[new], w, len(w)) - c[new] < dot(H[heaviest], w, len(w)) - c[heaviest]


@kernel(fastmath=FAST_SUMS)
def removal_bounds(hulls: Hulls, A: np.ndarray, members: np.ndarray, w: np.ndarray) -> np.ndarray:
    """For each old member, the least by which dropping it raises the surrogate above that at w.

    It moves its atom by at least its weight times its distance from the other members' span, and
    no move of the other atoms undoes more than A's Schur complement allows.
    """
    bounds = _novelty(hulls.gram, members)
    curvature = _novelty(A, np.arange(len(A)))[hulls.sets[-1]]
    for j in range(len(members)):
        weight = w[members[j]]
        bounds[j] = -1.0 if weight == 0 else curvature * bounds[j] * weight * weight / 2
    return bounds[:-1]


@kernel(fastmath=FAST_SUMS)
def _novelty(G: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Each row's squared distance from the span of the others, from their Gram matrix.

    All are taken as 0 if the rows are nearly dependent.
    """
    n = len(rows)
    L, result = np.zeros((n, n)), np.zeros(n)
    for i in range(n):
        for j in range(i):
            L[i, j] = G[rows[i], rows[j]]
        forward(L, L[i], i)
        pivot = G[rows[i], rows[i]] - dot(L[i], L[i], i)
        if pivot <= 1e-8 * G[rows[i], rows[i]]:
            return result
        L[i, i] = 1 / np.sqrt(pivot)
    for i in range(n):
        column = np.zeros(n)
        column[i] = 1
        forward(L, column, n)
        result[i] = 1 / dot(column, column, n)
    return result


@kernel(fastmath=FAST_SUMS)
def excess_over(H: np.ndarray, c: np.ndarray, w: np.ndarray, best: np.ndarray) -> float:
    """The objective at w less that at best, without the rounding error of either."""
    total = 0.0
    for a in range(len(w)):
        if w[a] != best[a]:
            slope = (dot(H[a], w, len(w)) + dot(H[a], best, len(w))) / 2 - c[a]
            total += (w[a] - best[a]) * slope
    return total
