"""You, Li, Robinson, Vidal. Oracle Based Active Set Algorithm for Scalable Elastic Net Subspace
Clustering. CVPR 2016.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from streambasis.core import checks
from streambasis_baselines.common.elastic_net import solve_elastic_net
from streambasis_baselines.common.method import Method
from streambasis_baselines.common.sparse_coding import (
    SparseExpressive,
    correlations,
    within_unit_ball,
)

_NEWCOMERS = 64  # atoms that may join a sample's active set in a round


class EnSC(SparseExpressive):
    """Elastic net subspace clustering: min λ‖c‖₁ + (1 − λ)/2·‖c‖² + γ/2·‖z − Zc‖² per sample.

    Parameters
    ----------
    n_clusters : int
    alpha : float
        Above 1. Each sample's γ is this multiple of the value up to which its c is 0.
    l1_ratio : float
        λ, between 0 and 1.
    max_iter : int
        The most rounds, each of which solves on an active set and then lets it grow.
    tol : float
        Stop when no other atom breaks the condition of optimality by more than this share.
    normalize : bool
        Scale the samples to unit length first.
    assign_labels : {"spectral", None}
        None leaves out the labels.
    callback : callable, optional
        Called with the estimator after each block of samples.
    random_state : int, RandomState or None
        Seeds the spectral step.

    Attributes
    ----------
    representation_ : sparse array of shape (n_samples, n_samples)
        Its column j expresses sample j.
    labels_ : ndarray of shape (n_samples,)
    n_iter_ : int
        The most rounds that a sample needed.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        alpha: float = 20.0,
        l1_ratio: float = 0.9,
        max_iter: int = 100,
        tol: float = 1e-3,
        normalize: bool = True,
        assign_labels: str | None = "spectral",
        callback: Callable[[Any], object] | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.alpha = alpha
        self.l1_ratio = l1_ratio
        self.max_iter = max_iter
        self.tol = tol
        self.normalize = normalize
        self.assign_labels = assign_labels
        self.callback = callback
        self.random_state = random_state

    def _check_settings(self) -> None:
        checks.check_positive(self, "alpha", "l1_ratio")
        checks.check_positive(self, "tol", allow_zero=True)
        checks.check_counts(self, "max_iter")
        if self.alpha <= 1:
            raise ValueError(f"alpha must be above 1, or every coefficient is 0; got {self.alpha}.")
        if self.l1_ratio >= 1:
            raise ValueError(f"l1_ratio must be below 1, not {self.l1_ratio}; SSC has no ridge.")

    def _represent(self, Z: np.ndarray) -> sparse.csc_array:
        Z, _ = within_unit_ball(Z)
        return self._by_blocks(lambda rows: self._express(Z, rows), len(Z), len(Z))

    def _express(self, Z: np.ndarray, rows: slice) -> tuple[sparse.csr_array, int, float]:
        samples = np.arange(len(Z))[rows]
        supports = [np.empty(0, np.int64)] * len(samples)
        coefficients = [np.empty(0)] * len(samples)
        residuals, pending = Z[rows].copy(), np.arange(len(samples))
        pulls = correlations(residuals, Z, rows)
        l1 = pulls.max(axis=1).astype(np.float64) / self.alpha  # λ/γ
        l1[l1 < 1e-6 / self.alpha] = np.inf  # orthogonal to all others
        l2 = l1 * (1 - self.l1_ratio) / self.l1_ratio
        for n_iter in range(self.max_iter + 1):
            for j, pull in zip(pending, pulls, strict=True):
                pull[supports[j]] = 0
            excess = pulls.max(axis=1) / l1[pending] - 1
            if n_iter == self.max_iter or excess.max() <= self.tol:
                break
            for row in np.flatnonzero(excess > self.tol):
                j, pull = pending[row], pulls[row]
                new = np.flatnonzero(pull > float(l1[j]))
                if len(new) > _NEWCOMERS:
                    new = new[np.argpartition(pull[new], -_NEWCOMERS)[-_NEWCOMERS:]]
                active = np.concatenate([supports[j], new])
                c = np.concatenate([coefficients[j], np.zeros(len(new))])
                atoms, z = Z[active], Z[samples[j]]
                solve_elastic_net(atoms @ atoms.T, atoms @ z, l1[j], l2[j], c)
                supports[j], coefficients[j] = active[c != 0], c[c != 0]
                residuals[j] = z - c.astype(Z.dtype) @ atoms
            pending = pending[excess > self.tol]
            pulls = correlations(residuals[pending], Z, samples[pending])
        starts = np.cumsum([0, *map(len, supports)])
        entries = np.concatenate(coefficients).astype(Z.dtype), np.concatenate(supports), starts
        return sparse.csr_array(entries, (len(samples), len(Z))), n_iter, float(excess.max())


METHOD = Method(
    "ensc",
    lambda task: EnSC(task.n_clusters, random_state=task.seed),
    ("controls", "benchmarks"),
    label="EnSC",
    batch=True,
    dtype="float32",
)
