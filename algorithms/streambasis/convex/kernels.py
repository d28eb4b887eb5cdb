"""The compiled steps of the online factorizations, on one exact active-set solver.

Samples and atoms are rows: D and B are k×m, and R holds the representatives, a row each.
"""

import numpy as np

from streambasis.core import compiling

kernel = compiling.kernel(fastmath=compiling.FAST_SUMS)
# Both are relative to the size of the terms, and a little above their rounding error.
_RIDGE, _TOL = 1e-13, 1e-12


@kernel
def _dot(a: np.ndarray, b: np.ndarray, n: int) -> float:
    total = 0.0
    for i in range(n):
        total += a[i] * b[i]
    return total


@kernel
def _add(target: np.ndarray, scale: float, row: np.ndarray) -> None:
    for i in range(len(target)):
        target[i] += scale * row[i]


@kernel
def _forward(L: np.ndarray, x: np.ndarray, n: int) -> None:
    """x ← L⁻¹x for the leading n×n triangle. L's diagonal holds reciprocals."""
    for i in range(n):
        x[i] = (x[i] - _dot(L[i], x, i)) * L[i, i]


@kernel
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
                g[a] = _dot(H[a], w, n) - c[a]
        for i in range(n_factored, n_free):
            a, s = free[i], anchor[sets[free[i]]]
            for j in range(i + 1):
                b, t = free[j], anchor[sets[free[j]]]
                L[i, j] = H[a, b] - H[a, t] - H[s, b] + H[s, t]
            _forward(L, L[i], i)
            # The ridge turns a flat direction into a long step, which ends at a bound.
            pivot = max(L[i, i] - _dot(L[i], L[i], i), 0.0) + _RIDGE * (H[a, a] + H[s, s])
            L[i, i] = 1 / np.sqrt(pivot) if pivot > 0 else 0.0
        n_factored = n_free

        for i in range(n_free):
            step[i] = g[anchor[sets[free[i]]]] - g[free[i]]
        _forward(L, step, n_free)
        move[:] = 0
        for i in range(n_free - 1, -1, -1):
            value = step[i] * L[i, i]
            _add(step[:i], -value, L[i])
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
                _add(g, length * move[a], H[a])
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


@kernel
def lasso(D: np.ndarray, x: np.ndarray, alpha: float, code: np.ndarray) -> bool:
    """code ← argmin ½‖x − code·D‖² + α‖code‖₁, as positive and negative parts of one set."""
    k, m = D.shape
    H, c, w = np.zeros((2 * k + 1, 2 * k + 1)), np.zeros(2 * k + 1), np.zeros(2 * k + 1)
    for i in range(k):
        product = _dot(D[i], x, m)
        c[i], c[k + i] = product - alpha, -product - alpha
        for j in range(i + 1):
            product = _dot(D[i], D[j], m)
            H[i, j] = H[j, i] = H[k + i, k + j] = H[k + j, k + i] = product
            H[i, k + j] = H[k + j, i] = H[j, k + i] = H[k + i, j] = -product
    w[2 * k] = 1e100  # an anchor that costs nothing and never runs out lifts the sum constraint
    solved = minimise(H, c, np.zeros(2 * k + 1, np.int64), w, np.ones(2 * k + 1, np.bool_))
    for i in range(k):
        code[i] = w[i] - w[k + i]
    return solved


@kernel
def _accumulate(
    x: np.ndarray, code: np.ndarray, alpha: float, A: np.ndarray, B: np.ndarray
) -> float:
    """Add a coded sample to the surrogate. Returns its constant term."""
    constant = _dot(x, x, len(x)) / 2
    for i in range(len(code)):
        _add(A[i], code[i], code)
        _add(B[i], code[i], x)
        constant += alpha * abs(code[i])
    return constant


@kernel
def _novelty(G: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Each row's squared distance from the span of the others, from their Gram matrix.

    All are taken as 0 if the rows are nearly dependent.
    """
    n = len(rows)
    L, result = np.zeros((n, n)), np.zeros(n)
    for i in range(n):
        for j in range(i):
            L[i, j] = G[rows[i], rows[j]]
        _forward(L, L[i], i)
        pivot = G[rows[i], rows[i]] - _dot(L[i], L[i], i)
        if pivot <= 1e-8 * G[rows[i], rows[i]]:
            return result
        L[i, i] = 1 / np.sqrt(pivot)
    for i in range(n):
        column = np.zeros(n)
        column[i] = 1
        _forward(L, column, n)
        result[i] = 1 / _dot(column, column, n)
    return result


@kernel
def _excess(H: np.ndarray, c: np.ndarray, w: np.ndarray, best: np.ndarray) -> float:
    """The objective at w less that at best, without the rounding error of either."""
    total = 0.0
    for a in range(len(w)):
        if w[a] != best[a]:
            slope = (_dot(H[a], w, len(w)) + _dot(H[a], best, len(w))) / 2 - c[a]
            total += (w[a] - best[a]) * slope
    return total


@kernel
def _choose_member(
    H: np.ndarray, c: np.ndarray, G: np.ndarray, A: np.ndarray, sets: np.ndarray, w: np.ndarray
) -> tuple[int, bool]:
    """Step 3. The last variable is the new sample, with weight 0, in the chosen set.

    Returns the variable to drop, whose weight in w is then 0, and whether every solve ended.
    """
    new, chosen = len(w) - 1, sets[-1]
    allowed = np.empty(len(w), np.bool_)
    for a in range(len(w)):
        allowed[a] = A[sets[a], sets[a]] > 0 and a != new
    solved = minimise(H, c, sets, w, allowed)
    members, n_members, heaviest = np.empty(len(w), np.int64), 0, new
    for a in range(len(w)):
        if sets[a] == chosen:
            members[n_members], n_members = a, n_members + 1
            heaviest = a if w[a] > w[heaviest] else heaviest
    if _dot(H[new], w, len(w)) - c[new] >= _dot(H[heaviest], w, len(w)) - c[heaviest]:
        return new, solved

    allowed[new], added = True, w.copy()
    solved &= minimise(H, c, sets, added, allowed)
    if added[new] == 0:
        return new, solved
    # Dropping a member moves its atom by at least its weight times its distance from the other
    # members' span, and no move of the other atoms undoes more than A's Schur complement allows.
    members = members[:n_members]
    bounds = _novelty(G, members)
    curvature = _novelty(A, np.arange(len(A)))[chosen]
    for j in range(n_members):
        weight = added[members[j]]
        bounds[j] = -1.0 if weight == 0 else curvature * bounds[j] * weight * weight / 2
    dropped, least = new, _excess(H, c, w, added)
    for _ in range(n_members - 1):
        j = 0
        for other in range(n_members - 1):
            j = other if bounds[other] < bounds[j] else j
        if bounds[j] >= least:
            break
        a, trial, bounds[j] = members[j], added.copy(), np.inf
        if trial[a] > 0:
            trial[new], trial[a], allowed[a] = trial[new] + trial[a], 0.0, False
            solved &= minimise(H, c, sets, trial, allowed)
            allowed[a] = True
        excess = _excess(H, c, trial, added)
        if excess < least:
            dropped, least = a, excess
            for b in range(len(w)):
                w[b] = trial[b]
        if least <= 0:
            break
    return dropped, solved


@kernel
def learn_hulls(
    X: np.ndarray,
    indices: np.ndarray,
    choices: np.ndarray,
    alpha: float,
    sums: tuple[np.ndarray, np.ndarray, np.ndarray],
    hulls: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    constant: float,
) -> tuple[float, int]:
    """Online cvxMF's steps for each row. A choice below 0 becomes the set of the largest code.

    The hulls' arrays end in a spare place for the sample at hand. G is R's Gram matrix, and c
    the product of each member with its set's row of B. Returns the surrogate's constant, and the
    number of steps in which a solve did not end.
    """
    (D, A, B), (R, G, c, w, sets, origins) = sums, hulls
    new, n_unsolved = len(R) - 1, 0
    code, H = np.empty(len(D)), np.empty_like(G)
    for t in range(len(X)):
        x = X[t]
        solved = lasso(D, x, alpha, code)
        constant += _accumulate(x, code, alpha, A, B)
        if choices[t] < 0:
            choices[t] = 0
            for i in range(len(code)):
                choices[t] = i if code[i] > code[choices[t]] else choices[t]
        sets[new], w[new] = choices[t], 0.0
        np.dot(R, x, G[new])
        G[new, new] = _dot(x, x, len(x))
        for a in range(new + 1):
            G[a, new] = G[new, a]
            c[a] += code[sets[a]] * G[new, a]
        c[new] = _dot(B[sets[new]], x, len(x))
        for a in range(new + 1):
            row, gram, sums_row = H[a], G[a], A[sets[a]]
            for b in range(new + 1):
                row[b] = sums_row[np.uint64(sets[b])] * gram[b]
        dropped, ended = _choose_member(H, c, G, A, sets, w)
        n_unsolved += not (solved and ended)
        if dropped != new:
            w[dropped], c[dropped], origins[dropped] = w[new], c[new], indices[t]
            for i in range(len(x)):
                R[dropped, i] = x[i]
            for a in range(new):
                G[dropped, a] = G[a, dropped] = G[new, new if a == dropped else a]
        D[:] = 0
        for a in range(new):
            if w[a] > 0:
                _add(D[sets[a]], w[a], R[a])
    return constant, n_unsolved


@kernel
def learn_ball(
    X: np.ndarray,
    alpha: float,
    sums: tuple[np.ndarray, np.ndarray, np.ndarray],
    radius: float,
    constant: float,
) -> tuple[float, float, int]:
    """Online MF's steps for each row: atoms stay within the largest sample norm so far."""
    D, A, B = sums
    (k, m), n_unsolved = D.shape, 0
    code, move = np.empty(k), np.empty(m)
    for t in range(len(X)):
        n_unsolved += not lasso(D, X[t], alpha, code)
        constant += _accumulate(X[t], code, alpha, A, B)
        radius = max(radius, np.sqrt(_dot(X[t], X[t], m)))
        for j in range(k):
            if A[j, j] > 0:
                np.dot(A[j], D, move)
                _add(move, -1.0, B[j])
                _add(D[j], -1 / A[j, j], move)
                length = np.sqrt(_dot(D[j], D[j], m))
                if length > radius:
                    _add(D[j], radius / length - 1, D[j])
    return radius, constant, n_unsolved
