"""The representative sets, and the bookkeeping that step 3 needs of them."""

from typing import NamedTuple

import numpy as np

from streambasis.core.compiling import FAST_SUMS, kernel
from streambasis.core.loops import add, copy, dot


class Hulls(NamedTuple):
    """An entry for each member of any set, and last a spare place for the sample at hand."""

    rows: np.ndarray  # the members
    gram: np.ndarray  # their products with each other
    linear: np.ndarray  # the product of each with its set's row of B
    weights: np.ndarray  # on the simplex within each set
    sets: np.ndarray  # the atom that each belongs to
    origins: np.ndarray  # their rows in the input


def equal_hulls(rows: np.ndarray, origins: np.ndarray, sets: np.ndarray) -> Hulls:
    """The given sets, each with equal weights."""
    order = np.argsort(sets, kind="stable")
    members = np.vstack([rows[order], np.zeros(rows.shape[1])])
    return Hulls(
        members,
        members @ members.T,
        np.zeros(len(members)),
        np.append(1 / np.bincount(sets)[sets[order]], 0),
        np.append(sets[order], 0).astype(np.int64),
        np.append(origins[order], 0).astype(np.int64),
    )


@kernel(fastmath=FAST_SUMS)
def offer(hulls: Hulls, x: np.ndarray, code: np.ndarray, chosen: int, B: np.ndarray) -> None:
    """Put x in the spare place, in the chosen set with weight 0. B already holds its share."""
    R, G, c, w, sets, _ = hulls
    new = len(R) - 1
    sets[new], w[new] = chosen, 0.0
    np.dot(R, x, G[new])
    G[new, new] = dot(x, x, len(x))
    for a in range(new + 1):
        G[a, new] = G[new, a]
        c[a] += code[sets[a]] * G[new, a]
    c[new] = dot(B[chosen], x, len(x))


@kernel(fastmath=FAST_SUMS)
def hessian(hulls: Hulls, A: np.ndarray, H: np.ndarray) -> None:
    """H[a, b] ← A[set(a), set(b)]·(s_a·s_b). In weights, t·ĝ_t is ½wᵀHw − linear·w + constant."""
    G, sets = hulls.gram, hulls.sets
    for a in range(len(G)):
        row, gram, sums_row = H[a], G[a], A[sets[a]]
        for b in range(len(G)):
            row[b] = sums_row[np.uint64(sets[b])] * gram[b]


@kernel(fastmath=FAST_SUMS)
def replace_member(hulls: Hulls, dropped: int, x: np.ndarray, origin: int) -> None:
    """Move x from the spare place into that of a member."""
    R, G, c, w, _, origins = hulls
    new = len(R) - 1
    w[dropped], c[dropped], origins[dropped] = w[new], c[new], origin
    copy(x, R[dropped])
    for a in range(new):
        G[dropped, a] = G[a, dropped] = G[new, new if a == dropped else a]


@kernel(fastmath=FAST_SUMS)
def weighted_means(hulls: Hulls, D: np.ndarray) -> None:
    """D ← the atoms that the weights make."""
    R, w, sets = hulls.rows, hulls.weights, hulls.sets
    D[:] = 0
    for a in range(len(R) - 1):
        if w[a] > 0:
            add(D[sets[a]], w[a], R[a])
