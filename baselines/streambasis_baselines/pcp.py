"""Candès, Li, Ma, Wright. Robust Principal Component Analysis? Journal of the ACM, 2011."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

from streambasis.core import checks
from streambasis_baselines.common.batch import BatchEstimator, warn_if_unconverged
from streambasis_baselines.common.low_rank import (
    Constraint,
    remove_errors,
    scales,
    shrink_singular_values,
)
from streambasis_baselines.common.method import Method


class PCP(BatchEstimator):
    """Principal component pursuit: min ‖L‖_* + λ‖E‖₁ subject to X = L + E.

    Parameters
    ----------
    alpha : float, optional
        λ; by default 1/√max(n_samples, n_features).
    max_iter : int
        The most rounds.
    tol : float
        Stop when the relative primal and dual residuals are this small; 0 makes all rounds.
    callback : callable, optional
        Called with the estimator after every round.

    Attributes
    ----------
    low_rank_ : ndarray of shape (n_samples, n_features)
        L, the cleaned data.
    n_iter_ : int
    """

    def __init__(
        self,
        *,
        alpha: float | None = None,
        max_iter: int = 1000,
        tol: float = 1e-4,
        callback: Callable[[Any], object] | None = None,
    ) -> None:
        self.alpha = alpha
        self.max_iter = max_iter
        self.tol = tol
        self.callback = callback

    def _n_entries(self, n_samples: int, n_features: int) -> float:
        return 7 * n_samples * n_features + 8 * min(n_samples, n_features) ** 2

    def fit(self, X: Any, y: Any = None) -> Self:
        """Split X, of shape (n_samples, n_features); y is ignored."""
        checks.check_positive(self, "alpha")
        checks.check_positive(self, "tol", allow_zero=True)
        checks.check_counts(self, "max_iter")
        Z = self._dense_copy(self._begin_fit(X))
        is_wide = Z.shape[0] < Z.shape[1]
        if is_wide:  # the same problem, with the smaller Gram matrix
            Z = Z.T.copy()
        alpha = self.alpha or len(Z) ** -0.5
        entry, norm = scales(Z)
        L = np.empty_like(Z)
        self.low_rank_ = L.T if is_wide else L
        cleaned = Constraint(Z.copy(), 0.5 * alpha / entry, norm)  # L = Z − E
        for n_iter in range(1, self.max_iter + 1):
            shrink_singular_values(cleaned.x_target(), 1 / cleaned.mu, L)
            target, out = cleaned.y_target(L)
            remove_errors(Z, target, alpha / cleaned.mu, False, out)
            cleaned.close_round(L)
            self.n_iter_ = n_iter
            if self.callback:
                self.callback(self)
            if cleaned.residual < self.tol:
                break
        warn_if_unconverged(self, cleaned.residual)
        return self


METHOD = Method(
    "pcp",
    lambda task: PCP(),
    ("recovery_map", "recovery_convergence"),
    label="PCP",
    batch=True,
    dtype="float32",
)
