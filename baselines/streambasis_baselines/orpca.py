"""Feng, Xu, Yan. Online Robust PCA via Stochastic Optimization. NeurIPS 2013."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import orth

from streambasis.core.kmeans import code_metric
from streambasis.core.threads import Map
from streambasis.subspace.basis import update_basis
from streambasis.subspace.estimator import SubspaceClusterer
from streambasis.subspace.gaps import code_and_fill
from streambasis.subspace.passes import Algorithm
from streambasis.subspace.per_sample import learn_each
from streambasis.subspace.revival import revive
from streambasis.subspace.rounds import Rule
from streambasis.subspace.state import Computed, State
from streambasis_baselines.common.method import MEMORY, Method, Task


class ORPCASettings(NamedTuple):
    lambda1: float
    lambda2: float
    tol: float  # absolute
    max_rounds: int = 1000
    exact: bool = False

    @property
    def coding(self) -> Rule:
        return Rule(self.lambda1, self.lambda2, 0.0, self.tol, self.max_rounds)


def step(state: State, settings: ORPCASettings, Z: np.ndarray, *, run: Map = map) -> Computed:
    """Algorithm 1 with one update for all of Z. The paper's L is the state's D, and it has no M."""
    revive(state, Z)  # not in the paper, and idle unless L has died on a sample's columns

    # 1. r, e = argmin ½‖z − rL − e‖² + λ1/2·‖r‖² + λ2‖e‖₁, and rL stands in for z's gaps
    Z, R, E, excess = code_and_fill(Z, state.D, settings.coding, run)

    # 2. A += rᵀr and B += rᵀ(z − e)
    state.A += R.T @ R
    state.B += R.T @ (Z - E)

    # 3. One sweep towards (A + λ1·I)·L = B, which holds each atom in the unit ball
    update_basis(state, settings.lambda1, exact=settings.exact, clip=True)

    state.advance(len(Z))
    return Computed(R, E, np.zeros_like(R), excess)


def step_each(state: State, settings: ORPCASettings, Z: np.ndarray) -> Computed:
    """The paper's own form: `step` for each row in turn, in one compiled loop. It takes no gaps."""
    rho = np.full(len(Z), settings.lambda1)
    return learn_each(state, Z, Z, settings.coding, np.zeros(len(Z)), rho, clip=True)


def representation(state: State, U: np.ndarray, R: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The factors of QQᵀ, where Q is an orthonormal basis of the columns of RL."""
    Q = orth(R @ code_metric(state.D, "reconstruction"))
    return Q, Q.T


class ORPCA(SubspaceClusterer):
    """Online robust PCA: min ½‖Z − LRᵀ − E‖² + λ1/2·(‖L‖² + ‖R‖²) + λ2‖E‖₁.

    Its parameters and attributes are those of `streambasis.OLRSC`, but for these.

    Parameters
    ----------
    assign_labels : {"neighbors", "quadratic", "kmeans", "spectral", None}
        The spectral step runs on QQᵀ, where Q is an orthonormal basis of LRᵀ's row space.
    lambda1, lambda2 : float, optional
        The paper has 1/√n_features for both. By default `lambda2` follows the data.
    tol : float
        A sample's coding stops when its code and error change by less than tol·n_features.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        n_components: int | None = None,
        n_epochs: int | None = None,
        half_life: float | None = None,
        batch_size: int = 64,
        shuffle: bool = True,
        normalize: bool = True,
        dict_init: Any = None,
        assign_labels: str | None = "neighbors",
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
        self.half_life = half_life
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

    def _algorithm(self) -> Algorithm:
        p = self.n_features_in_
        by_default = self._scale.share * p**-0.5
        settings = ORPCASettings(
            float(self.lambda1 or p**-0.5),
            float(self.lambda2 or by_default),
            float(self.tol) * p,
            int(self.max_coding_iter),
            exact=self.basis_update == "exact",
        )
        return Algorithm(settings, step, step_each, representation, with_M=False)


def _as_published(task: Task, assign_labels: str) -> ORPCA:
    return ORPCA(
        task.n_clusters,
        n_epochs=2,
        batch_size=1,
        assign_labels=assign_labels,
        lambda2=task.n_features**-0.5,
        random_state=task.seed,
    )


ORPCA_SPECTRAL = Method(
    "orpca",
    lambda task: (
        ORPCA(task.n_clusters, random_state=task.seed)
        if task.experiment == "tracking"
        else _as_published(task, "spectral")
    ),
    ("subspace_clustering", "recovery_map", "recovery_convergence", "tracking", *MEMORY),
    label="ORPCA",
    takes_gaps=True,
)
ORPCA_KMEANS = Method(
    "orpca-kmeans",
    lambda task: _as_published(task, "kmeans"),
    experiments=("controls",),
    label="ORPCA + k-means",
    relabels="orpca",
)
