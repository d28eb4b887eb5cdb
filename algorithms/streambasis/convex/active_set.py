"""One exact solver for the quadratic programs of steps 1 and 3."""

import numpy as np

from streambasis.core.compiling import FAST_SUMS, kernel
from streambasis.core.loops import add, dot, forward

# Both are relative to the size of the terms, and a little above their rounding error.
_RIDGE, _TOL = 1e-13, 1e-12


@kernel(fastmath=FAST_SUMS)
def minimise(
    H: np.ndarray, c: np.ndarray, sets: np.ndarray, w: np.ndarray, allowed: np.ndarray
) -> bool:
    """Minimise ½wᵀHw − cᵀw in place over the allowed w ≥ 0, keeping the sum of each set.

    Each set's heaviest weight is its anchor and balances the moves of the others, which leaves
    unconstrained Newton steps on the free weights. These are ordered heaviest first, so the one
    that reaches 0 is usually late in the Cholesky factor, and little of that is redone.
    Returns whether the optimum was reached.
    """
    n = len(w)
    L, work, index = np.empty((n, n)), np.empty((3, n)), np.empty((2, n), np.int64)
    g, step, move, free, anchor = work[0], work[1], work[2], index[0], index[1]
    n_free, n_factored, entered, arrange = 0, 0, -1, True
    for _ in range(50 * n + 100):
        if arrange:
            anchor[:] = -1
            for a in range(n):
                if allowed[a] and (anchor[sets[a]] < 0 or w[a] > w[anchor[sets[a]]]):
                    anchor[sets[a]] = a
            n_free, n_factored, arrange = 0, 0, False
            for a in range(n):
                if allowed[a] and w[a] > 0 and a != anchor[sets[a]]:
                    place = n_free
                    while place > 0 and w[free[place - 1]] < w[a]:
                        free[place] = free[place - 1]
                        place -= 1
                    free[place] = a
                    n_free += 1
            for a in range(n):
                g[a] = dot(H[a], w, n) - c[a]
        for i in range(n_factored, n_free):
            a, s = free[i], anchor[sets[free[i]]]
            for j in range(i + 1):
                b, t = free[j], anchor[sets[free[j]]]
                L[i, j] = H[a, b] - H[a, t] - H[s, b] + H[s, t]
            forward(L, L[i], i)
            # The ridge turns a flat direction into a long step, which ends at a bound.
            pivot = max(L[i, i] - dot(L[i], L[i], i), 0.0) + _RIDGE * (H[a, a] + H[s, s])
            L[i, i] = 1 / np.sqrt(pivot) if pivot > 0 else 0.0
        n_factored = n_free

        for i in range(n_free):
            step[i] = g[anchor[sets[free[i]]]] - g[free[i]]
        forward(L, step, n_free)
        move[:] = 0
        for i in range(n_free - 1, -1, -1):
            value = step[i] * L[i, i]
            add(step[:i], -value, L[i])
            move[free[i]] = value
            move[anchor[sets[free[i]]]] -= value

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
        entered = -1
        if blocker >= 0:
            arrange = blocker == anchor[sets[blocker]]
            if not arrange:
                n_factored, n_free = 0, n_free - 1
                while free[n_factored] != blocker:
                    n_factored += 1
                for i in range(n_factored, n_free):
                    free[i] = free[i + 1]
            continue

        size, steepest = 0.0, 0.0
        for a in range(n):
            if w[a] > 0:
                size += w[a] * np.sqrt(H[a, a])
        for a in range(n):
            if allowed[a] and w[a] == 0 and move[a] == 0:
                s = anchor[sets[a]]
                slope = g[a] - g[s]
                if slope < steepest and -slope > _TOL * size * np.sqrt(H[a, a] + H[s, s]):
                    steepest, entered = slope, a
        if entered < 0 or n_free == n:
            return entered < 0
        free[n_free] = entered
        n_free += 1
    return False
