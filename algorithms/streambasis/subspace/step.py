"""OLRSC's step: Algorithm 1 of Shen, Li and Xu. Samples and atoms are rows.

It minimises λ1/2·‖Z − VD − E‖² + ½‖U‖² + ½‖V‖² + λ2‖E‖₁ + λ3/2·‖D − UᵀY‖².
"""

from typing import NamedTuple

import numpy as np

from streambasis.core.threads import Map
from streambasis.subspace.basis import update_basis
from streambasis.subspace.gaps import code_and_fill
from streambasis.subspace.per_sample import learn_each
from streambasis.subspace.pursuit import pursue
from streambasis.subspace.revival import revive
from streambasis.subspace.rounds import Rule
from streambasis.subspace.state import Computed, State


class OLRSCSettings(NamedTuple):
    lambda1: float
    lambda2: float
    lambda3: float  # λ3 is lambda3·√t
    tol: float = 1e-3
    max_rounds: int = 1000
    exact: bool = False  # whether step 4 solves for D, in place of one sweep
    cleans_atoms: bool = False  # whether a sample's own atom is z − e, in place of the paper's z

    @property
    def coding(self) -> Rule:
        """Step 1's problem, divided through by λ1."""
        return Rule(1 / self.lambda1, self.lambda2 / self.lambda1, self.tol, 0.0, self.max_rounds)


def step(
    state: State,
    settings: OLRSCSettings,
    Z: np.ndarray,
    Y: np.ndarray | None = None,
    *,
    run: Map = map,
) -> Computed:
    """Learn from the samples Z, whose atoms Y are by default themselves, with one update of D."""
    lambda3 = settings.lambda3 * np.sqrt(state.next_times(len(Z)))
    revive(state, Z)  # not in the paper, and idle unless D has died on a sample's columns

    # 1. v, e = argmin λ1/2·‖z − vD − e‖² + ½‖v‖² + λ2‖e‖₁, and vD stands in for z's gaps
    Z, V, E, excess = code_and_fill(Z, state.D, settings.coding, run)

    # 2. u = y(D − M)ᵀ / (‖y‖² + 1/λ3), then M += uᵀy, for each atom y in turn
    cleaned = Z - E
    if Y is None:
        Y = cleaned if settings.cleans_atoms else Z
    U = pursue(Y, state.D, state.M, lambda3)

    # 3. A += vᵀv and B += vᵀ(z − e)
    state.A += V.T @ V
    state.B += V.T @ cleaned

    # 4. One sweep over the atoms, towards (λ1·A + λ3·I)·D = λ1·B + λ3·M
    update_basis(state, lambda3[-1] / settings.lambda1, exact=settings.exact)

    state.advance(len(Z))
    return Computed(V, E, U, excess)


def step_each(
    state: State, settings: OLRSCSettings, Z: np.ndarray, Y: np.ndarray | None = None
) -> Computed:
    """The paper's own form: `step` for each row in turn, in one compiled loop. It takes no gaps."""
    lambda3 = settings.lambda3 * np.sqrt(state.next_times(len(Z)))
    rho = lambda3 / settings.lambda1
    if Y is None:
        Y = Z[:0] if settings.cleans_atoms else Z
    return learn_each(state, Z, Y, settings.coding, lambda3, rho, clip=False)


def representation(state: State, U: np.ndarray, V: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The factors of X = UVᵀ, on which the spectral step runs."""
    return U, V.T
