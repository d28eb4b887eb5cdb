"""A small elastic net, solved exactly by an active set (Lawson and Hanson's, with signs)."""

import numpy as np

from streambasis.core.compiling import kernel


@kernel(fastmath=True)
def solve_elastic_net(
    gram: np.ndarray, target: np.ndarray, l1: float, l2: float, c: np.ndarray
) -> None:
    """Minimise ½·cᵀ(gram + l2·I)c − targetᵀc + l1·‖c‖₁ in place, starting from c; l2 > 0."""
    m = len(c)
    active, signs = np.empty(m, np.int64), np.sign(c)
    factor, optimum = np.empty((m, m)), np.empty(m)  # the active atoms' Cholesky factor
    size = n_factored = 0
    for i in range(m):
        active[size] = i
        size += c[i] != 0
    for _ in range(20 * m):
        for a in range(n_factored, size):
            for b in range(a + 1):
                rest = np.float64(gram[active[a], active[b]])
                for k in range(b):
                    rest -= factor[a, k] * factor[b, k]
                factor[a, b] = rest / factor[b, b] if b < a else np.sqrt(max(rest, 0) + l2)
        n_factored = size
        for a in range(size):
            rest = target[active[a]] - l1 * signs[active[a]]
            for b in range(a):
                rest -= factor[a, b] * optimum[b]
            optimum[a] = rest / factor[a, a]
        for a in range(size - 1, -1, -1):
            optimum[a] /= factor[a, a]
            for b in range(a):
                optimum[b] -= factor[a, b] * optimum[a]

        # Move towards the optimum for these signs, as far as the first coefficient to reach 0.
        step, leaving = 1.0, -1
        for a in range(size):
            now = c[active[a]]
            if optimum[a] * signs[active[a]] < 0 and now / (now - optimum[a]) < step:
                step, leaving = now / (now - optimum[a]), a
        for a in range(size):
            c[active[a]] += step * (optimum[a] - c[active[a]])
        if leaving >= 0:
            c[active[leaving]] = signs[active[leaving]] = 0
            size, n_factored = size - 1, leaving
            for a in range(leaving, size):
                active[a] = active[a + 1]
            continue

        pull = target.astype(np.float64)
        for a in range(size):
            atom, value = active[a], c[active[a]]
            for i in range(m):
                pull[i] -= value * gram[atom, i]
        entering, strongest = -1, l1 * (1 + 1e-10)
        for i in range(m):
            if signs[i] == 0 and abs(pull[i]) > strongest:
                entering, strongest = i, abs(pull[i])
        if entering < 0:
            return
        active[size], signs[entering] = entering, np.sign(pull[entering])
        size += 1
