"""The Cholesky factor of the active-set solver's Newton system, kept up as weights come and go.

Each set's anchor balances the moves of its other weights, so the system has an entry
H[a, b] − H[a, t] − H[s, b] + H[s, t] for free weights a and b with the anchors s and t.
"""

from typing import NamedTuple

import numpy as np

from streambasis.core.compiling import FAST_SUMS, kernel
from streambasis.core.loops import add, copy, dot, forward

_RIDGE = 1e-13  # relative to the size of the terms, and a little above their rounding error
_PANEL = 24  # columns to a matrix product


class Factor(NamedTuple):
    L: np.ndarray  # its diagonal holds reciprocals
    free: np.ndarray  # the weight that each row belongs to
    anchors: np.ndarray  # each set's, or −1
    size: np.ndarray  # the rows in use, as its one entry


@kernel(fastmath=FAST_SUMS)
def empty_factor(n: int) -> Factor:
    return Factor(np.empty((n, n)), np.empty(n, np.int64), np.full(n, -1), np.zeros(1, np.int64))


@kernel(fastmath=FAST_SUMS)
def clear(factor: Factor) -> None:
    """For another H."""
    factor.anchors[:], factor.size[0] = -1, 0


@kernel(fastmath=FAST_SUMS)
def arrange(
    factor: Factor, H: np.ndarray, sets: np.ndarray, w: np.ndarray, allowed: np.ndarray
) -> None:
    """Make the positive weights the free ones. A set that needs an anchor gets its heaviest.

    New rows are ordered heaviest first, since those that reach 0 are cheapest to remove if late.
    """
    _, free, anchors, size = factor
    is_missing, new_anchors = np.zeros(len(w), np.bool_), np.full(len(w), -1)
    for a in range(len(w)):
        own, is_missing[a] = sets[a], allowed[a] and w[a] > 0
        if anchors[own] == a and not is_missing[a]:
            anchors[own] = -1
        if allowed[a] and (new_anchors[own] < 0 or w[a] > w[new_anchors[own]]):
            new_anchors[own] = a
    for row in range(size[0] - 1, -1, -1):
        if is_missing[free[row]] and anchors[sets[free[row]]] >= 0:
            is_missing[free[row]] = False
        else:
            remove(factor, row)
    end = size[0]
    for a in range(len(w)):
        if anchors[sets[a]] < 0:
            anchors[sets[a]] = new_anchors[sets[a]]
        if is_missing[a] and a != anchors[sets[a]]:
            place, end = end, end + 1
            while place > size[0] and w[free[place - 1]] < w[a]:
                free[place] = free[place - 1]
                place -= 1
            free[place] = a
    if size[0] == 0 and end > 2 * _PANEL:
        _factor_by_panels(factor, H, sets, end)
    for row in range(size[0], end):
        append(factor, H, sets, free[row])


@kernel(fastmath=FAST_SUMS)
def append(factor: Factor, H: np.ndarray, sets: np.ndarray, a: int) -> None:
    L, free, anchors, size = factor
    i, s = size[0], anchors[sets[a]]
    free[i], size[0] = a, i + 1
    for j in range(i + 1):
        b, t = free[j], anchors[sets[free[j]]]
        L[i, j] = H[a, b] - H[a, t] - H[s, b] + H[s, t]
    forward(L, L[i], i)
    L[i, i] = _reciprocal(L[i, i] - dot(L[i], L[i], i), H[a, a] + H[s, s])


@kernel(fastmath=FAST_SUMS)
def remove(factor: Factor, row: int) -> None:
    """Plane rotations fold its column into the later ones."""
    L, free, _, size = factor
    size[0] -= 1
    cosines, sines = np.empty(size[0]), np.empty(size[0])
    for i in range(row, size[0]):
        old, new, free[i] = L[i + 1], L[i], free[i + 1]
        copy(old[:row], new)
        rest = old[row]
        for j in range(np.uint64(row), np.uint64(i)):
            value = old[j + np.uint64(1)]
            new[j], rest = (
                cosines[j] * value + sines[j] * rest,
                cosines[j] * rest - sines[j] * value,
            )
        diagonal = 1 / old[i + 1] if old[i + 1] else 0.0
        new[i] = _reciprocal(diagonal * diagonal + rest * rest, 0.0)
        cosines[i], sines[i] = diagonal * new[i] if new[i] else 1.0, rest * new[i]


@kernel(fastmath=FAST_SUMS)
def _reciprocal(pivot: float, scale: float) -> float:
    """The ridge turns a flat direction into a long step, which ends at a bound."""
    pivot = max(pivot, 0.0) + _RIDGE * scale
    return 1 / np.sqrt(pivot) if pivot > 0 else 0.0


@kernel(fastmath=FAST_SUMS)
def _factor_by_panels(factor: Factor, H: np.ndarray, sets: np.ndarray, n: int) -> None:
    """The first n rows at once. LAPACK would stop at a flat direction."""
    L, free, anchors, size = factor
    weights, balances, size[0] = np.empty(n, np.uint32), np.empty(n, np.uint32), n
    for i in range(n):
        weights[i], balances[i] = free[i], anchors[sets[free[i]]]
    room, difference = np.empty(n * n // 4 + 1), np.empty(len(H))
    for start in range(0, n, _PANEL):
        width, height = min(_PANEL, n - start), n - start
        left = room[: height * start].reshape(height, start)
        for i in range(height):
            copy(L[start + i, :start], left[i])
        panel = np.dot(left[:width], left.T)  # a row for each of L's columns
        later, their_balances = weights[start:], balances[start:]
        for j in range(width):
            a, s, column = later[j], their_balances[j], panel[j]
            for b in range(len(H)):
                difference[b] = H[a, b] - H[s, b]
            for i in range(height):
                column[i] = difference[later[i]] - difference[their_balances[i]] - column[i]
            for earlier in range(j):
                add(column, -panel[earlier, j], panel[earlier])
            scale = _reciprocal(column[j], H[a, a] + H[s, s])
            for i in range(height):
                column[i] = column[i] * scale if i > j else 0.0
            column[j] = scale
        for i in range(height):
            row = L[start + i, start:]
            for j in range(width):
                row[j] = panel[j, i]
