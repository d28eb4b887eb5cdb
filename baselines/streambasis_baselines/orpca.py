"""Feng, Xu, Yan. Online Robust PCA via Stochastic Optimization. NeurIPS 2013."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.linalg import orth

from streambasis.core.kmeans import code_metric
from streambasis.subspace.estimator import SubspaceClusterer
from streambasis.subspace.kernels import Rule
from streambasis_baselines.common.method import Method, Task


class ORPCA(SubspaceClusterer):
    """Online robust PCA: min ½‖Z − LRᵀ − E‖² + λ1/2·(‖L‖² + ‖R‖²) + λ2‖E‖₁.

    Its parameters and attributes are those of `streambasis.OLRSC`, but for these.

    Parameters
    ----------
    assign_labels : {"quadratic", "kmeans", "spectral", None}
        The spectral step runs on QQᵀ, where Q is an orthonormal basis of LRᵀ's row space.
    lambda1, lambda2 : float, optional
        Each is 1/√n_features by default.
    tol : float
        A sample's coding stops when its code and error change by less than tol·n_features.
    """

    _pursues_atoms, _clips = False, True

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        n_components: int | None = None,
        n_epochs: int = 2,
        batch_size: int = 64,
        shuffle: bool = True,
        normalize: bool = True,
        dict_init: Any = None,
        assign_labels: str | None = "quadratic",
        lambda1: float | None = None,
        lambda2: float | None = None,
        basis_update: str = "sweep",
        tol: float = 1e-6,
        max_coding_iter: int = 1000,
        reservoir_size: int = 4096,
        callback: Callable[[Any], Any] | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_components = n_components
        self.n_epochs = n_epochs
        self.batch_size = batch_size
        self.shuffle = shuffle
        self.normalize = normalize
        self.dict_init = dict_init
        self.assign_labels = assign_labels
        self.lambda1 = lambda1
        self.lambda2 = lambda2
        self.basis_update = basis_update
        self.tol = tol
        self.max_coding_iter = max_coding_iter
        self.reservoir_size = reservoir_size
        self.callback = callback
        self.random_state = random_state

    def _rule(self) -> Rule:
        p = self._B.shape[1]
        ridge, threshold = float(self.lambda1 or p**-0.5), float(self.lambda2 or p**-0.5)
        return Rule(ridge, threshold, 0.0, float(self.tol * p), int(self.max_coding_iter))

    def _weights(self, t: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.zeros(len(t)), np.full(len(t), self._rule().ridge)

    def _factors(self, U: np.ndarray, V: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        Q = orth(V @ code_metric(self.components_, "reconstruction"))
        return Q, Q.T


def _as_published(task: Task, assign_labels: str) -> ORPCA:
    return ORPCA(task.n_clusters, batch_size=1, assign_labels=assign_labels, random_state=task.seed)


ORPCA_SPECTRAL = Method(
    "orpca",
    lambda task: _as_published(task, "spectral"),
    experiments=("subspace_clustering", "recovery_map", "recovery_convergence"),
    label="ORPCA",
)
ORPCA_KMEANS = Method(
    "orpca-kmeans",
    lambda task: _as_published(task, "kmeans"),
    experiments=("controls",),
    label="ORPCA + k-means",
)
