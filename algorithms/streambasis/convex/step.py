"""Online cvxMF's step, after Peng, Milenkovic and Agarwal. Samples and atoms are rows."""

from typing import NamedTuple

import numpy as np

from streambasis.convex.active_set import minimise_with
from streambasis.convex.bounds import excess_over, members_of, removal_bounds, would_help
from streambasis.convex.coding import accumulate, fade, lasso
from streambasis.convex.factor import Factor, clear, empty_factor
from streambasis.convex.hulls import Hulls, hessian, offer, replace_member, weighted_means
from streambasis.convex.state import State
from streambasis.core.compiling import FAST_SUMS, kernel
from streambasis.core.loops import add, copy


class Computed(NamedTuple):
    codes: np.ndarray  # each sample's α
    chosen: np.ndarray  # the set that it was offered to
    n_unsolved: int  # the steps in which a solve ran out of rounds


def step(
    state: State,
    X: np.ndarray,
    origins: np.ndarray,
    chosen: np.ndarray | None = None,
    kept: float = 1.0,
    codes: np.ndarray | None = None,
) -> Computed:
    """A step for each row of X in turn. Each goes to its chosen set (Ru), or to its own (Rr).

    Each step keeps the share `kept` of the sums. Given `codes` take the place of the lasso's.
    """
    g, is_coded = state.surrogate, codes is not None
    codes = np.empty((len(X), len(g.D))) if codes is None else codes
    chosen = np.full(len(X), -1, np.int64) if chosen is None else chosen.astype(np.int64)
    batch = X, origins.astype(np.int64), codes, is_coded, chosen
    g.constant, n_unsolved = _steps((g.D, g.A, g.B), state.hulls, g.alpha, kept, g.constant, batch)
    g.t += len(X)
    return Computed(codes, chosen, n_unsolved)


@kernel(fastmath=FAST_SUMS)
def _steps(
    sums: tuple, hulls: Hulls, alpha: float, kept: float, constant: float, batch: tuple
) -> tuple[float, int]:
    (D, A, B), (X, origins, codes, is_coded, chosen) = sums, batch
    H, factor, n_unsolved = np.empty_like(hulls.gram), empty_factor(len(hulls.gram)), 0
    for t in range(len(X)):
        if kept < 1:
            fade(A, B, kept)
            add(hulls.linear, kept - 1, hulls.linear)
            constant *= kept

        # 1. α = argmin ½‖x − αD‖² + λ‖α‖₁, then A += αᵀα and B += αᵀx
        solved = is_coded or lasso(D, X[t], alpha, codes[t])
        constant += accumulate(X[t], codes[t], alpha, A, B)

        # 2. The set of the largest signed code, unless one was drawn
        if chosen[t] < 0:
            chosen[t] = codes[t].argmax()

        # 3. Keep that set, or replace one member by x: whichever allows the least surrogate
        offer(hulls, X[t], codes[t], chosen[t], B)
        hessian(hulls, A, H)
        dropped, ended = best_candidate(H, hulls, A, factor)
        if dropped != len(H) - 1:
            replace_member(hulls, dropped, X[t], origins[t])
        weighted_means(hulls, D)
        n_unsolved += not (solved and ended)
    return constant, n_unsolved


@kernel(fastmath=FAST_SUMS)
def best_candidate(H: np.ndarray, hulls: Hulls, A: np.ndarray, factor: Factor) -> tuple[int, bool]:
    """Step 3: minimise ½wᵀHw − cᵀw, with each set's weights on its simplex, over the candidates.

    The last place holds x. Returns the place to drop, and whether every solve ended.
    """
    c, w, sets, new = hulls.linear, hulls.weights, hulls.sets, len(H) - 1
    allowed = np.empty(len(w), np.bool_)
    for a in range(len(w)):
        allowed[a] = A[sets[a], sets[a]] > 0 and a != new  # an unused atom keeps its weights

    # The set as it is. It wins a tie. All the solves share one Cholesky factor.
    clear(factor)
    solved = minimise_with(factor, H, c, sets, w, allowed)
    members = members_of(hulls, sets[new])
    if not would_help(H, c, w, members):
        return new, solved

    # The set with x added is no candidate, but none can be better.
    allowed[new], added = True, w.copy()
    solved &= minimise_with(factor, H, c, sets, added, allowed)
    if added[new] == 0:
        return new, solved

    # Drop each member in turn, the most promising first, until a lower bound rules out the rest.
    bounds = removal_bounds(hulls, A, members, added)
    dropped, least = new, excess_over(H, c, w, added)
    for _ in range(len(bounds)):
        j = bounds.argmin()
        if bounds[j] >= least:
            break
        a, trial, bounds[j] = members[j], added.copy(), np.inf
        if trial[a] > 0:
            trial[new], trial[a], allowed[a] = trial[new] + trial[a], 0.0, False
            solved &= minimise_with(factor, H, c, sets, trial, allowed)
            allowed[a] = True
        excess = excess_over(H, c, trial, added)
        if excess < least:
            dropped, least = a, excess
            copy(trial, w)
        if least <= 0:
            break
    return dropped, solved
