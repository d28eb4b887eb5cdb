"""Chi, Eldar, Calderbank. PETRELS: Parallel Subspace Estimation and Tracking by Recursive Least
Squares from Partial Observations. IEEE Transactions on Signal Processing, 2013.
"""

from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils import check_scalar

from streambasis.core import checks
from streambasis.core.compiling import FAST_SUMS, kernel
from streambasis.core.loops import add
from streambasis.core.stored import Stored
from streambasis_baselines.common.method import Method
from streambasis_baselines.common.tracker import Tracker
from streambasis_baselines.common.tracking_steps import fill_gaps, observed_span, take_out

# Where no row brings news, fading alone would let an inverse grow until it overflows.
LARGEST_INVERSE = 1e8


@kernel(fastmath=FAST_SUMS)
def _steps(U: np.ndarray, P: np.ndarray, Z: np.ndarray, discount: float) -> None:
    """P[:, :, i] is feature i's R⁻¹, of which only the lower triangle is kept.

    The features come last, so that each loop runs over all of them at once. One R serves all
    features if P has only one.
    """
    (d, p), m = U.shape, P.shape[2]
    seen, L, w, r = np.empty((d, p)), np.empty((d, d)), np.empty(d), np.empty(p)
    Pw, fading, weight = np.empty((d, m)), np.empty(m), np.empty(m)
    for t in range(len(Z)):
        fill_gaps(Z[t], r)
        if not observed_span(U, Z[t], seen, L):
            continue
        take_out(seen, L, r, w)

        # R ← λR + [observed]·wwᵀ, by the formula of Sherman and Morrison
        Pw[:], fading[:], weight[:] = 0.0, 0.0, 0.0
        for j in range(d):
            add(fading, 1.0, P[j, j])
            add(Pw[j], w[j], P[j, j])
            for k in range(j):
                add(Pw[j], w[k], P[j, k])
                add(Pw[k], w[j], P[j, k])
        for j in range(d):
            add(weight, w[j], Pw[j])
        for i in range(m):
            fading[i] = 1 / discount if fading[i] < LARGEST_INVERSE else 1.0
            weight[i] = 0.0 if np.isnan(Z[t, i]) else 1 / (1 / fading[i] + weight[i])
        for j in range(d):
            for k in range(j + 1):
                for i in range(m):
                    P[j, k, i] = fading[i] * (P[j, k, i] - weight[i] * Pw[j, i] * Pw[k, i])

        # u_i += r_i·R⁻¹w, with the new R
        for j in range(d):
            if m == 1:
                add(U[j], weight[0] * Pw[j, 0], r)
            else:
                for i in range(p):
                    U[j, i] += weight[i] * Pw[j, i] * r[i]


class PETRELS(Tracker):
    """Fits each feature's part of the basis to the rows' codes, by recursive least squares.

    Parameters
    ----------
    n_components : int
        The subspace's dimension.
    discount : float
        λ, the factor by which each row fades the earlier ones. 1 forgets nothing.
    ridge : float
        Each feature's matrix R starts as this multiple of the identity.
    random_state : int, RandomState or None
        Draws the first basis.
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        discount: float = 0.998,
        ridge: float = 0.1,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.discount = discount
        self.ridge = ridge
        self.random_state = random_state

    def _check_settings(self) -> None:
        checks.check_positive(self, "discount", "ridge")
        check_scalar(self.discount, "discount", Real, max_val=1)

    def _start(self) -> None:
        self.inverses_ = np.eye(self.n_components)[:, :, None] / self.ridge

    def _check_stored(self, file: Stored) -> None:
        is_shared = file.of_type("inverses_", np.ndarray).shape[-1] == 1
        file.array("inverses_", ("d", "d", 1 if is_shared else "p"), np.float64)

    def _learn(self, Z: np.ndarray) -> None:
        # The features' matrices are equal until the first gap.
        if self.inverses_.shape[2] == 1 and (has_gap := np.isnan(Z).any(axis=1)).any():
            complete, Z = np.split(Z, [has_gap.argmax()])
            _steps(self.components_, self.inverses_, complete, float(self.discount))
            self.inverses_ = self.inverses_.repeat(Z.shape[1], axis=2)
        _steps(self.components_, self.inverses_, Z, float(self.discount))


METHOD = Method(
    "petrels",
    lambda task: PETRELS(random_state=task.seed),
    ("tracking",),
    label="PETRELS",
    takes_gaps=True,
)
