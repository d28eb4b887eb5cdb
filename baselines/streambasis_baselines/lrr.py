"""Liu, Lin, Yan, Sun, Yu, Ma. Robust Recovery of Subspace Structures by Low-Rank
Representation. IEEE Transactions on Pattern Analysis and Machine Intelligence, 2013.
"""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from streambasis.core import checks
from streambasis_baselines.common.batch import SelfExpressive, warn_if_unconverged
from streambasis_baselines.common.low_rank import (
    Constraint,
    remove_errors,
    right_singular,
    scales,
    shrink_singular_values,
)
from streambasis_baselines.common.method import MEMORY, Method


def angular_affinity(left: np.ndarray, right: np.ndarray, power: float) -> np.ndarray:
    """The authors' affinity for X = left @ right = U·S·Vᵀ: powers of the cosines of U·√S's rows."""
    Q, R = np.linalg.qr(left)
    U, S, _ = np.linalg.svd(R @ right, full_matrices=False)
    kept = 1e-4 * S.max(initial=0) < S
    rows = checks.unit_rows(Q @ (U[:, kept] * np.sqrt(S[kept])))
    return np.abs(rows @ rows.T) ** power


class LRR(SelfExpressive):
    """Low-rank representation: min ‖X‖_* + λ‖E‖ subject to Z = ZX + E (samples as columns).

    Parameters
    ----------
    n_clusters : int
    alpha : float, optional
        λ; by default 1/√max(n_samples, n_features).
    error_norm : {"l1", "l21"}
        The norm of E: the sum of its absolute entries, or of the lengths of the samples' errors.
    max_iter : int
        The most rounds.
    tol : float
        Stop when the relative primal and dual residuals are this small; 0 makes all rounds.
    normalize : bool
        Scale the samples to unit length first.
    assign_labels : {"spectral", None}
        None leaves out the labels.
    affinity_power : float, optional
        If given, the spectral step runs on the authors' n×n `angular_affinity` with this power,
        which is 2 in their paper. By default it runs on the representation itself.
    callback : callable, optional
        Called with the estimator after every round.
    random_state : int, RandomState or None
        Seeds the spectral step.

    Attributes
    ----------
    representation_factors_ : ndarrays of shapes (n_samples, rank) and (rank, n_samples)
        Their product is X, whose column j expresses sample j.
    low_rank_ : ndarray of shape (n_samples, n_features)
        The cleaned data.
    labels_ : ndarray of shape (n_samples,)
    n_iter_ : int
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        alpha: float | None = None,
        error_norm: str = "l1",
        max_iter: int = 1000,
        tol: float = 1e-4,
        normalize: bool = True,
        assign_labels: str | None = "spectral",
        affinity_power: float | None = None,
        callback: Callable[[Any], object] | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.alpha = alpha
        self.error_norm = error_norm
        self.max_iter = max_iter
        self.tol = tol
        self.normalize = normalize
        self.assign_labels = assign_labels
        self.affinity_power = affinity_power
        self.callback = callback
        self.random_state = random_state

    def _check_settings(self) -> None:
        checks.check_positive(self, "alpha", "affinity_power")
        checks.check_positive(self, "tol", allow_zero=True)
        checks.check_counts(self, "max_iter")
        checks.check_choice(self, "error_norm", ("l1", "l21"))

    def _n_entries(self, n_samples: int, n_features: int) -> float:
        rank = min(n_samples, n_features)
        pairs = 5 * n_samples**2 if self.affinity_power else 0
        return n_samples * (7 * n_features + 7 * rank) + 8 * rank**2 + pairs

    def _atoms(self, Z: np.ndarray) -> np.ndarray:
        return Z

    def _represent(self, Z: np.ndarray) -> Any:
        # With the atoms Y = Q·S·Pᵀ as rows, X = Q·Wᵀ for a thin W, and the cleaned data is W·S·Pᵀ.
        Y = self._atoms(Z)
        S, Pt = right_singular(Y)
        S, Pt = S[1e-6 * S[0] < S, None], Pt[1e-6 * S[0] < S]
        Q, SPt = (Y @ (Pt / S).T).astype(Z.dtype), (S * Pt).astype(Z.dtype)

        alpha, by_row = self.alpha or max(Z.shape) ** -0.5, self.error_norm == "l21"
        entry, norm = scales(Z)
        J, cleaned = np.zeros_like(Q), np.empty_like(Z)
        copy = Constraint(J.copy(), 2.0, max(len(S), 1) ** 0.5, balance=10.0)  # J = W
        fit = Constraint(np.zeros_like(Z), 0.2 * alpha / entry, norm)  # Z − E = W·S·Pᵀ
        for n_iter in range(1, self.max_iter + 1):
            # W's singular values are near 1, so the data's own precision resolves them.
            kept = shrink_singular_values(copy.x_target(), 1 / copy.mu, J, Z.dtype)
            remove_errors(Z, fit.x_target(), alpha / fit.mu, by_row, cleaned)
            (J_target, W), (Z_target, fitted) = copy.y_target(J), fit.y_target(cleaned)
            weight = fit.mu / copy.mu
            np.matmul(Z_target, weight * SPt.T, out=W)
            W += J_target
            W /= (1 + weight * S.T**2).astype(Z.dtype)
            np.matmul(W, SPt, out=fitted)
            copy.close_round(J)
            fit.close_round(cleaned)

            residual = max(copy.residual, fit.residual)
            is_last = residual < self.tol or n_iter == self.max_iter
            if is_last or self.callback:
                self.n_iter_, self.low_rank_ = n_iter, J @ SPt
                self.representation_factors_ = Q @ kept.T, kept @ J.T
            if self.callback:
                self.callback(self)
            if is_last:
                break
        warn_if_unconverged(self, residual)
        if len(S) and not len(kept):
            warnings.warn(
                f"The representation is zero: with alpha={alpha:.3g} all of the data counts as "
                "error. Raise alpha.",
                stacklevel=3,
            )
        if self.affinity_power and self.assign_labels:
            return angular_affinity(*self.representation_factors_, self.affinity_power)
        return self.representation_factors_


METHOD = Method(
    "lrr",
    lambda task: LRR(task.n_clusters, random_state=task.seed),
    ("subspace_clustering", "recovery_map", "recovery_convergence", "benchmarks", *MEMORY),
    label="LRR",
    batch=True,
    dtype="float32",
)
BY_SAMPLE = Method(
    "lrr-l21",
    lambda task: LRR(
        task.n_clusters,
        alpha=4,
        error_norm="l21",
        normalize=False,
        affinity_power=2,
        random_state=task.seed,
    ),
    ("motion",),
    label="LRR (l21)",
    batch=True,
)
