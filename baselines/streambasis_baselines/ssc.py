"""Elhamifar, Vidal. Sparse Subspace Clustering: Algorithm, Theory, and Applications.
IEEE Transactions on Pattern Analysis and Machine Intelligence, 2013.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from streambasis.core import checks
from streambasis.core.threads import threaded_map
from streambasis_baselines.common.method import Method
from streambasis_baselines.common.sparse_coding import (
    BLOCK_ENTRIES,
    SparseExpressive,
    correlations,
    sample_blocks,
    within_unit_ball,
)
from streambasis_baselines.common.ssc_rounds import Rounds


class SSC(SparseExpressive):
    """Sparse subspace clustering: min ‖C‖₁ + γ‖Z − ZC‖₁ with diag C = 0 (samples as columns).

    Parameters
    ----------
    n_clusters : int
    alpha : float
        Sets γ, as a multiple of the value below which a sample may get no coefficient.
    form : {"outliers", "noise"}
        "noise" has γ/2·‖Z − ZC‖² as its second term: a lasso for each sample.
    max_iter : int
        The most rounds. The authors' 149 end about 2% above the optimum.
    tol : float
        Stop when no entry of a constraint's residual, or of the change in C, is larger, with the
        longest sample scaled to length 1; 0 makes all rounds.
    normalize : bool
        Scale the samples to unit length first.
    assign_labels : {"spectral", None}
        None leaves out the labels.
    callback : callable, optional
        Called with the estimator after each block of samples has made all of its rounds.
    random_state : int, RandomState or None
        Seeds the spectral step.

    Attributes
    ----------
    representation_ : sparse array of shape (n_samples, n_samples)
        C, whose column j expresses sample j.
    gamma_ : float
    labels_ : ndarray of shape (n_samples,)
    n_iter_ : int
        The most rounds that a block made.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        alpha: float = 20.0,
        form: str = "outliers",
        max_iter: int = 149,
        tol: float = 1e-2,
        normalize: bool = True,
        assign_labels: str | None = "spectral",
        callback: Callable[[Any], object] | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.alpha = alpha
        self.form = form
        self.max_iter = max_iter
        self.tol = tol
        self.normalize = normalize
        self.assign_labels = assign_labels
        self.callback = callback
        self.random_state = random_state

    def _check_settings(self) -> None:
        checks.check_positive(self, "alpha")
        checks.check_positive(self, "tol", allow_zero=True)
        checks.check_counts(self, "max_iter")
        checks.check_choice(self, "form", ("outliers", "noise"))

    def _n_entries(self, n_samples: int, n_features: int) -> float:
        lists = min(n_samples * (n_samples + n_features), BLOCK_ENTRIES)
        return 8 * (n_samples + n_features) * n_features + 4 * lists

    def _represent(self, Z: np.ndarray) -> sparse.csc_array:
        rounds = self._rounds(Z)
        return self._by_blocks(
            lambda rows: rounds.run(rows, self.max_iter, self.tol), len(Z), sum(Z.shape)
        )

    def _rounds(self, Z: np.ndarray) -> Rounds:
        n, is_noisy = len(Z), self.form == "noise"
        Z, length = within_unit_ball(Z)
        P = Z = np.pad(Z, [(0, 0), (0, -Z.shape[1] % 8)])  # whole SIMD registers
        if not is_noisy:  # the errors are coefficients of further atoms
            gamma = self.alpha / (float(np.abs(Z).sum(axis=1).max()) or 1.0)
            P = np.vstack([Z, np.eye(Z.shape[1], dtype=Z.dtype) / gamma])
        with threaded_map() as run:
            blocks = sample_blocks(n, len(P))
            parts = run(lambda rows: correlations(P[rows], P, rows).max(axis=1), blocks)
            nearest = np.concatenate(list(parts))
            # A sample that is orthogonal to every atom gets no coefficient, whatever μ1 is.
            rho = float(min(nearest[nearest > 1e-6], default=1))
            rounds = Rounds(P, n, rho, 1 / self.alpha)
        self.gamma_ = self.alpha / rho / length**2 if is_noisy else gamma / length
        return rounds


METHOD = Method(
    "ssc",
    lambda task: SSC(task.n_clusters, tol=0, random_state=task.seed),
    label="SSC",
    batch=True,
    dtype="float32",
)
