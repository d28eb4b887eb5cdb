"""The papers' loop, with a sweep for every sample, compiled as a whole. ORPCA shares it."""

import numpy as np

from streambasis.core.compiling import FAST_SUMS, kernel
from streambasis.core.loops import add, aligned, copy, dot, forward
from streambasis.subspace.basis import sweep
from streambasis.subspace.revival import is_unseen, revive
from streambasis.subspace.rounds import BLOCK, Rule, factor, next_code, next_error
from streambasis.subspace.state import Computed, State


def learn_each(
    state: State,
    Z: np.ndarray,
    Y: np.ndarray,
    rule: Rule,
    lambda3: np.ndarray,
    rho: np.ndarray,
    clip: bool,
) -> Computed:
    """Steps 1 to 4 for each row in turn.

    An M with no rows leaves out step 2, and a Y with no rows stands for Z − E.
    """
    (V, U), E = np.zeros((2, len(Z), len(state.D)), Z.dtype), np.zeros_like(Z)
    sums, done, worst = (state.D, state.A, state.B, state.M), 0, 0.0
    while done < len(Z):
        revive(state, Z[done : done + 1])
        rest = Z[done:], Y[done:], V[done:], E[done:], U[done:]
        count, excess = _learn(sums, rest, rule, lambda3[done:], rho[done:], clip, state.n_seen)
        state.advance(count)
        done, worst = done + count, max(worst, excess)
    return Computed(V, E, U, worst)


@kernel(fastmath=FAST_SUMS)
def _learn(
    sums: tuple[np.ndarray, ...],
    rows: tuple[np.ndarray, ...],
    rule: Rule,
    lambda3: np.ndarray,
    rho: np.ndarray,
    clip: bool,
    n_seen: int,
) -> tuple[int, float]:
    """Go on until a row needs `revive`. Returns the rows done, and their largest excess."""
    (basis, A, B, M), (Z, Y, V, E, U) = sums, rows
    (d, p), real, D = basis.shape, basis.dtype.type, aligned(basis)
    L, products, clean = np.empty_like(A), np.empty(BLOCK * d, D.dtype), np.empty(p, D.dtype)
    copy(basis.ravel(), D.ravel())
    t, worst = 0, 0.0
    while t < len(Z) and not (t and is_unseen(Z[t], D, n_seen + t)):
        z, y, v, e = Z[t], Y[t] if len(Y) else clean, V[t], E[t]
        # 1. v and e
        factor(D, rule.ridge, L, products)
        worst = max(worst, _code_row(z, D, L, rule, v, e))
        for i in range(p):
            clean[i] = z[i] - e[i]
        # 2. u = y(D − M)ᵀ / (‖y‖² + 1/λ3), and M += uᵀy
        squares = dot(y, y, p)
        for j in range(len(M)):
            atom, m, total = D[j], M[j], real(0)
            for i in range(p):
                total += (atom[i] - m[i]) * y[i]
            U[t, j] = total / (squares + 1 / lambda3[t])
            add(m, U[t, j], y)
        # 3. A += vᵀv and B += vᵀ(z − e)
        for j in range(d):
            add(A[j], v[j], v)
            add(B[j], v[j], clean)
        # 4. D
        sweep(D, A, B, M, rho[t], clip)
        t += 1
    copy(D.ravel(), basis.ravel())
    return t, worst


@kernel(fastmath=FAST_SUMS)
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
        copy(whole, new)
        for i in range(p):
            if e[i] == 0:
                continue
            if places[i] == 0:
                if n_gathered == len(columns):
                    for j in range(d):
                        new[j] = whole[j] - dot(D[j], e, p)
                    break
                for j in range(d):
                    columns[n_gathered, j] = D[j, i]
                n_gathered += 1
                places[i] = n_gathered
            add(new, -e[i], columns[places[i] - 1])
        forward(L, new, d)
        for j in range(d - 1, -1, -1):
            new[j] *= L[j, j]
            add(new[:j], -new[j], L[j])
        np.dot(new, D, fit)
        excess = max(next_code(new, v, rule), next_error(z, fit, e, rule))
        if excess <= 1:
            break
    return excess
