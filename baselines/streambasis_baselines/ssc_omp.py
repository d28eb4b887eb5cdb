"""You, Robinson, Vidal. Scalable Sparse Subspace Clustering by Orthogonal Matching Pursuit.
CVPR 2016.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from streambasis.core import checks
from streambasis_baselines.common.method import Method
from streambasis_baselines.common.sparse_coding import (
    SparseExpressive,
    correlations,
    within_unit_ball,
)


class SSCOMP(SparseExpressive):
    """Sparse subspace clustering by orthogonal matching pursuit over the other samples.

    Parameters
    ----------
    n_clusters : int
    n_nonzero_coefs : int
        The most samples that express one sample; fewer are taken if they leave nothing to explain.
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
        The most atoms that a sample took.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        n_nonzero_coefs: int = 10,
        normalize: bool = True,
        assign_labels: str | None = "spectral",
        callback: Callable[[Any], object] | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_nonzero_coefs = n_nonzero_coefs
        self.normalize = normalize
        self.assign_labels = assign_labels
        self.callback = callback
        self.random_state = random_state

    def _check_settings(self) -> None:
        checks.check_counts(self, "n_nonzero_coefs")

    def _n_entries(self, n_samples: int, n_features: int) -> float:
        bases = min(n_samples, 1024) * min(self.n_nonzero_coefs, n_features) * n_features
        return super()._n_entries(n_samples, n_features) + bases

    def _represent(self, Z: np.ndarray) -> sparse.csc_array:
        Z, _ = within_unit_ball(Z)
        return self._by_blocks(lambda rows: self._express(Z, rows), len(Z), len(Z))

    def _express(self, Z: np.ndarray, rows: slice) -> tuple[sparse.csr_array, int, float]:
        """Pursue a block of samples at once, each with a QR factorization of its own atoms."""
        residuals, depth = Z[rows].copy(), min(self.n_nonzero_coefs, *Z.shape)
        size, every = len(residuals), np.arange(len(residuals))
        noise = 100 * np.finfo(Z.dtype).eps * np.linalg.norm(residuals, axis=1)
        chosen, projections = np.zeros((size, depth), np.int64), np.zeros((size, depth, 1))
        Q = np.zeros((size, depth, Z.shape[1]), Z.dtype)
        R = np.tile(np.eye(depth), (size, 1, 1))
        live = every
        for t in range(depth):
            pulls = correlations(residuals[live], Z, live + rows.start)
            best = pulls.argmax(axis=1)
            goes_on = pulls[every[: len(live)], best] > noise[live]
            live, best = live[goes_on], best[goes_on]
            atoms, basis = Z[best], Q[live, :t]
            for _ in range(2):  # the second round removes the rounding errors of the first
                overlaps = np.einsum("jtf,jf->jt", basis, atoms)
                atoms -= np.einsum("jtf,jt->jf", basis, overlaps)
                R[live, :t, t] += overlaps
            R[live, t, t] = np.linalg.norm(atoms, axis=1)
            chosen[live, t], Q[live, t] = best, checks.unit_rows(atoms)
            projections[live, t, 0] = along = np.einsum("jf,jf->j", atoms, residuals[live])
            residuals[live] -= along[:, None] * atoms
        values = np.linalg.solve(R, projections).astype(Z.dtype).ravel()
        part = sparse.csr_array((values, (np.repeat(every, depth), chosen.ravel())), (size, len(Z)))
        part.eliminate_zeros()
        return part, int(np.diff(part.indptr).max()), 0.0


METHOD = Method(
    "ssc-omp",
    lambda task: SSCOMP(task.n_clusters, random_state=task.seed),
    ("controls", "benchmarks"),
    label="SSC-OMP",
    batch=True,
    dtype="float32",
)
