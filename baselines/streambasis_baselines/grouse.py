"""Balzano, Nowak, Recht. Online Identification and Tracking of Subspaces from Highly Incomplete
Information. Allerton 2010.
"""

from typing import Any

import numpy as np

from streambasis.core import checks
from streambasis.core.compiling import FAST_SUMS, kernel
from streambasis.core.loops import dot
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


@kernel(fastmath=FAST_SUMS)
def _steps(U: np.ndarray, Z: np.ndarray, n_seen: int, step: float) -> None:
    d, p = U.shape
    seen, L, w, r, move = np.empty((d, p)), np.empty((d, d)), np.empty(d), np.empty(p), np.empty(p)
    for t in range(len(Z)):
        if (n_seen + t) % ROWS_BETWEEN_REPAIRS == 0:
            orthonormalize(U)
        if not fill_gaps(Z[t], r):
            take_out(U, None, r, w)
        elif observed_span(U, Z[t], seen, L):
            take_out(seen, L, r, w)
        else:
            continue
        w_length, r_length = np.sqrt(dot(w, w, d)), np.sqrt(dot(r, r, p))
        if w_length > 0 and r_length > 0:
            # This angle takes the row into the subspace, and a larger one would pass it.
            greedy = np.arctan(r_length / w_length)
            turn(U, w, r, min(step * r_length * w_length, greedy), move)


class GROUSE(Tracker):
    """Turns an orthonormal basis towards each row, by gradient descent on the Grassmannian.

    Parameters
    ----------
    n_components : int
        The subspace's dimension.
    step : float, optional
        η in the angle θ = η‖r‖‖w‖, for a row with the code w and the residual r. θ is at most
        arctan(‖r‖/‖w‖), which fits the row exactly, and which None always takes.
    random_state : int, RandomState or None
        Draws the first basis.
    """

    def __init__(
        self, n_components: int = 2, *, step: float | None = None, random_state: Any = None
    ) -> None:
        self.n_components = n_components
        self.step = step
        self.random_state = random_state

    def _check_settings(self) -> None:
        checks.check_positive(self, "step")

    def _learn(self, Z: np.ndarray) -> None:
        _steps(self.components_, Z, self.n_samples_seen_, float(self.step or np.inf))


METHOD = Method(
    "grouse",
    lambda task: GROUSE(random_state=task.seed),
    ("tracking",),
    label="GROUSE",
    takes_gaps=True,
)
