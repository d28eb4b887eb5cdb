"""One exact solver for the quadratic programs of steps 1 and 3."""

import numpy as np

from streambasis.convex.factor import Factor, append, arrange, empty_factor
from streambasis.core.compiling import FAST_SUMS, kernel
from streambasis.core.loops import add, dot, forward

_TOL = 1e-12  # relative to the size of the terms, and a little above their rounding error


def minimise(
    H: np.ndarray, c: np.ndarray, sets: np.ndarray, w: np.ndarray, allowed: np.ndarray
) -> bool:
    """Minimise ½wᵀHw − cᵀw in place over the allowed w ≥ 0, keeping the sum of each set.

    Returns whether the optimum was reached.
    """
    return minimise_with(empty_factor(len(w)), H, c, sets, w, allowed)


@kernel(fastmath=FAST_SUMS)
def minimise_with(
    factor: Factor,
    H: np.ndarray,
    c: np.ndarray,
    sets: np.ndarray,
    w: np.ndarray,
    allowed: np.ndarray,
) -> bool:
    """`minimise` by Newton steps on the free weights, with the factor of an earlier call on H."""
    n, (L, free, anchors, n_free) = len(w), factor
    work, entered = np.empty((3, n)), -1
    g, step, move = work[0], work[1], work[2]
    arrange(factor, H, sets, w, allowed)
    for a in range(n):
        g[a] = dot(H[a], w, n) - c[a]
    for _ in range(50 * n + 100):
        for i in range(n_free[0]):
            step[i] = g[anchors[sets[free[i]]]] - g[free[i]]
        forward(L, step, n_free[0])
        move[:] = 0
        for i in range(n_free[0] - 1, -1, -1):
            value = step[i] * L[i, i]
            add(step[:i], -value, L[i])
            move[free[i]] = value
            move[anchors[sets[free[i]]]] -= value

        length, blocker = 1.0, -1
        for a in range(n):
            if w[a] + length * move[a] < 0:
                length, blocker = -w[a] / move[a], a
        if length == 0 and blocker == entered:
            return True  # the steepest way in was rounding noise
        for a in range(n):
            if move[a] != 0:
                w[a] = 0.0 if a == blocker else max(w[a] + length * move[a], 0.0)
                add(g, length * move[a], H[a])
        if blocker >= 0:
            entered = -1
            arrange(factor, H, sets, w, allowed)
            continue

        size, steepest, entered = 0.0, 0.0, -1
        for a in range(n):
            if w[a] > 0:
                size += w[a] * np.sqrt(H[a, a])
        for a in range(n):
            if allowed[a] and w[a] == 0 and move[a] == 0:
                s = anchors[sets[a]]
                slope = g[a] - g[s]
                if slope < steepest and -slope > _TOL * size * np.sqrt(H[a, a] + H[s, s]):
                    steepest, entered = slope, a
        if entered < 0 or n_free[0] == n:
            return entered < 0
        append(factor, H, sets, np.int64(entered))  # as a literal it would be compiled twice
    return False
