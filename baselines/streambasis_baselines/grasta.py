"""He, Balzano, Szlam. Incremental Gradient on the Grassmannian for Online Foreground and
Background Separation in Subsampled Video. CVPR 2012.
"""

from typing import Any

import numpy as np

from streambasis.core import checks
from streambasis.core.compiling import FAST_SUMS, kernel
from streambasis.core.loops import add, copy, dot
from streambasis.core.stored import Stored
from streambasis_baselines.common.method import Method
from streambasis_baselines.common.tracker import Tracker
from streambasis_baselines.common.tracking_steps import (
    ROWS_BETWEEN_REPAIRS,
    fill_gaps,
    observed_span,
    orthonormalize,
    take_out,
    turn,
)

LARGEST_ANGLE = np.pi / 3
# A step that went on halving in a still stream could not grow back in time for a change.
SMALLEST_STEP = 2.0**-20


@kernel(fastmath=FAST_SUMS)
def least_deviations(
    U: np.ndarray, z: np.ndarray, rho: float, max_rounds: int, tol: float
) -> tuple[np.ndarray, np.ndarray]:
    """w = argmin ‖z − wU‖₁ on the observed entries, by ADMM, and the dual's part off U.

    The latter is scaled to a length of at most 1. Both are 0 if the entries do not fix a code.
    The row is coded at a mean absolute entry of 1, so that ρ and tol suit data of any scale.
    """
    d, p = U.shape
    Q, L, x, target = np.empty((d, p)), np.empty((d, d)), np.empty(p), np.empty(p)
    w, s, y = np.zeros(d), np.zeros(p), np.zeros(p)
    n_observed = p - fill_gaps(z, x)
    scale = np.abs(x).sum() / max(n_observed, 1)
    if scale == 0 or not observed_span(U, z, Q, L):
        return w, y
    x /= scale
    # With an orthonormal Q = L⁻¹U on the observed entries, a round needs no solve.
    for j in range(d):
        for k in range(j):
            add(Q[j], -L[j, k], Q[k])
        add(Q[j], L[j, j] - 1, Q[j])

    # min ‖s‖₁ subject to wU + s = x, where y is the multiplier over ρ
    for _ in range(max_rounds):
        for i in range(p):
            target[i] = x[i] - s[i] + y[i]
        take_out(Q, None, target, w)
        change = 0.0
        for i in range(p):
            unshrunk = target[i] + s[i]  # x − wU + y
            dual = min(max(unshrunk, -1 / rho), 1 / rho)
            change += (dual - y[i]) ** 2 + (unshrunk - dual - s[i]) ** 2
            s[i], y[i] = unshrunk - dual, dual
        if change < tol**2 * n_observed:
            break

    take_out(Q, None, y, x[:d])
    for j in range(d - 1, -1, -1):  # From Q's coordinates back to U's
        w[j] *= L[j, j]
        for k in range(j):
            w[k] -= L[j, k] * w[j]
    return scale * w, rho / np.sqrt(n_observed) * y


@kernel(fastmath=FAST_SUMS)
def _steps(
    U: np.ndarray,
    gradient: tuple[np.ndarray, np.ndarray],
    step: float,
    agreement: float,
    Z: np.ndarray,
    n_seen: int,
    coding: tuple[float, int, float],
    patience: float,
) -> tuple[float, float]:
    """The last gradient has rank 1, and is kept as its two factors."""
    (d, p), (last_w, last_r), (rho, max_rounds, tol) = U.shape, gradient, coding
    move = np.empty(p)
    for t in range(len(Z)):
        if (n_seen + t) % ROWS_BETWEEN_REPAIRS == 0:
            orthonormalize(U)
        w, r = least_deviations(U, Z[t], rho, max_rounds, tol)
        w_length, r_length = np.sqrt(dot(w, w, d)), np.sqrt(dot(r, r, p))
        if w_length == 0 or r_length == 0:
            continue
        w /= w_length
        agreement += dot(w, last_w, d) * dot(r, last_r, p)
        if abs(agreement) > patience:
            step = min(2 * step, LARGEST_ANGLE) if agreement > 0 else max(step / 2, SMALLEST_STEP)
            agreement = 0.0
        copy(w, last_w)
        copy(r, last_r)
        turn(U, w, r, step * r_length, move)
    return step, agreement


class GRASTA(Tracker):
    """GROUSE for rows with gross errors: it descends the ℓ₁ norm of the residual.

    Parameters
    ----------
    n_components : int
        The subspace's dimension.
    step : float
        At first a row turns the basis by at most this angle. No angle is larger than π/3.
    adapts : bool
        Whether the step changes.
    patience : float
        The products of successive gradients are summed. When the sum passes this the step doubles,
        when it passes the negative the step halves, and the sum starts anew.
    rho : float
        The ADMM's penalty, for a row that is scaled to a mean absolute entry of 1.
    max_coding_iter : int
        The ADMM's most rounds for one row.
    tol : float
        The ADMM stops when its variables change by less than this, in the root mean square.
    random_state : int, RandomState or None
        Draws the first basis.
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        step: float = 0.2,
        adapts: bool = True,
        patience: float = 0.5,
        rho: float = 1.8,
        max_coding_iter: int = 60,
        tol: float = 1e-7,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.step = step
        self.adapts = adapts
        self.patience = patience
        self.rho = rho
        self.max_coding_iter = max_coding_iter
        self.tol = tol
        self.random_state = random_state

    def _check_settings(self) -> None:
        checks.check_positive(self, "step", "patience", "rho", "tol")
        checks.check_counts(self, "max_coding_iter")

    def _start(self) -> None:
        self.step_, self.agreement_ = float(min(self.step, LARGEST_ANGLE)), 0.0
        self.gradient_ = np.zeros(self.n_components), np.zeros(self.n_features_in_)

    def _check_stored(self, file: Stored) -> None:
        for place, length in enumerate("dp"):
            file.items("gradient_", 2).array(f"gradient_.{place}", (length,), np.float64)

    def _learn(self, Z: np.ndarray) -> None:
        state = self.components_, self.gradient_, self.step_, self.agreement_
        coding = float(self.rho), int(self.max_coding_iter), float(self.tol)
        self.step_, self.agreement_ = _steps(
            *state, Z, self.n_samples_seen_, coding, float(self.patience if self.adapts else np.inf)
        )


METHOD = Method(
    "grasta",
    lambda task: GRASTA(random_state=task.seed),
    ("tracking",),
    label="GRASTA",
    takes_gaps=True,
)
