"""Mairal, Bach, Ponce, Sapiro. Online Learning for Matrix Factorization and Sparse Coding.

JMLR 11, 2010.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from streambasis.convex.estimator import OnlineFactorizer
from streambasis.convex.kernels import learn_ball
from streambasis_baselines.common.method import Method


class OnlineMF(OnlineFactorizer):
    """Online dictionary learning, with atoms no longer than the longest sample so far.

    It has the start, the lasso and the parameters of `streambasis.OnlineConvexMF`, but its atoms
    are free: each step makes one sweep over them. `n_representatives` only sizes the start.

    Attributes
    ----------
    components_ : array of shape (n_clusters, n_features)
    labels_ : array of shape (n_samples,)
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        n_representatives: int = 15,
        alpha: float | None = None,
        max_iter: int | None = None,
        cluster_on: str | None = "reconstruction",
        reservoir_size: int = 4096,
        callback: Callable[[Any], Any] | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_representatives = n_representatives
        self.alpha = alpha
        self.max_iter = max_iter
        self.cluster_on = cluster_on
        self.reservoir_size = reservoir_size
        self.callback = callback
        self.random_state = random_state

    def _start(self, rows: np.ndarray, indices: np.ndarray) -> np.ndarray:
        self._radius = float(np.linalg.norm(rows, axis=1).max())
        return super()._start(rows, indices)

    def _steps(self, block: np.ndarray, indices: np.ndarray) -> int:
        self._radius, self._constant, n_unsolved = learn_ball(
            block, self.alpha_, (self._D, self._A, self._B), self._radius, self._constant
        )
        return n_unsolved


ONLINE_MF = Method(
    "online-mf",
    lambda task: OnlineMF(
        task.n_clusters, alpha=0.1, max_iter=1200, cluster_on="codes", random_state=task.seed
    ),
    experiments=(
        "matrix_factorization",
        "mixture_embedding",
        "factorization_time",
        "factorization_convergence",
        "mnist_atoms",
        "pbmc_embedding",
    ),
    label="Online MF",
)
