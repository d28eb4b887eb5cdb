"""Elhamifar, Vidal. Sparse Subspace Clustering: Algorithm, Theory, and Applications.
IEEE Transactions on Pattern Analysis and Machine Intelligence, 2013.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from streambasis.core import checks
from streambasis.core.threads import threaded_map
from streambasis_baselines.common.method import MEMORY, Method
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
    affine : bool
        Make each sample's coefficients sum to 1, for affine subspaces. Use it with
        ``normalize=False``.
    keep_mass : float
        The spectral step sees only each sample's largest coefficients, up to this share of their
        absolute sum.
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
        affine: bool = False,
        keep_mass: float = 1.0,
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
        self.affine = affine
        self.keep_mass = keep_mass
        self.max_iter = max_iter
        self.tol = tol
        self.normalize = normalize
        self.assign_labels = assign_labels
        self.callback = callback
        self.random_state = random_state

    def _check_settings(self) -> None:
        checks.check_positive(self, "alpha", "keep_mass")
        if self.keep_mass > 1:
            raise ValueError(f"keep_mass is a share, at most 1, not {self.keep_mass}.")
        checks.check_positive(self, "tol", allow_zero=True)
        checks.check_counts(self, "max_iter")
        checks.check_choice(self, "form", ("outliers", "noise"))

    def _n_entries(self, n_samples: int, n_features: int) -> float:
        lists = min(n_samples * (n_samples + n_features), BLOCK_ENTRIES)
        return 8 * (n_samples + n_features) * n_features + 4 * lists

    def _represent(self, Z: np.ndarray) -> sparse.csc_array:
        rounds = self.rounds(Z)
        C = self._by_blocks(
            lambda rows: rounds.run(rows, self.max_iter, self.tol), len(Z), sum(Z.shape)
        )
        return C if self.keep_mass == 1 else largest_by_mass(C, self.keep_mass)

    def rounds(self, Z: np.ndarray) -> Rounds:
        """The solver for the rows of Z, before its first round. It sets `gamma_`."""
        n, is_noisy = len(Z), self.form == "noise"
        Z, length = within_unit_ball(Z)
        width = Z.shape[1] + self.affine
        width += -width % 8  # whole SIMD registers
        P = Z = np.pad(Z, [(0, 0), (0, width - Z.shape[1])])
        if not is_noisy:  # the errors are coefficients of further atoms
            gamma = self.alpha / (float(np.abs(Z).sum(axis=1).max()) or 1.0)
            P = np.vstack([Z, np.eye(width - self.affine, width, dtype=Z.dtype) / gamma])
        with threaded_map() as run:
            blocks = sample_blocks(n, len(P))
            parts = run(lambda rows: correlations(P[rows], P, rows).max(axis=1), blocks)
            nearest = np.concatenate(list(parts))
            # A sample that is orthogonal to every atom gets no coefficient, whatever μ1 is.
            rho = float(min(nearest[nearest > 1e-6], default=1))
            if self.affine:  # √ρ gives this constraint the penalty μ2, as in the authors' code
                P[:n, -1] = rho**0.5
            rounds = Rounds(P, n, rho, 1 / self.alpha, self.affine)
        self.gamma_ = self.alpha / rho / length**2 if is_noisy else gamma / length
        return rounds


def largest_by_mass(C: sparse.csc_array, share: float) -> sparse.csc_array:
    """|C| with each column's largest entries, up to the one with which they reach `share` of it."""
    kept = abs(sparse.csc_array(C, copy=True))
    for column in np.split(kept.data, kept.indptr[1:-1]):
        order = np.argsort(-column, kind="stable")
        before = np.cumsum(column[order]) - column[order]
        column[order[before >= share * column.sum()]] = 0
    kept.eliminate_zeros()
    return kept


METHOD = Method(
    "ssc",
    lambda task: SSC(task.n_clusters, tol=0, random_state=task.seed),
    ("subspace_clustering", "benchmarks", *MEMORY),
    label="SSC",
    batch=True,
    dtype="float32",
)
# The settings of the authors' script for Hopkins155.
AFFINE = Method(
    "ssc-affine",
    lambda task: SSC(
        task.n_clusters,
        alpha=800,
        form="noise",
        affine=True,
        keep_mass=0.7,
        max_iter=200,
        tol=0,
        normalize=False,
        random_state=task.seed,
    ),
    ("motion",),
    label="SSC (affine)",
    batch=True,
)
