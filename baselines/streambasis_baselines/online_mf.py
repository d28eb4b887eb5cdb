"""Mairal, Bach, Ponce, Sapiro. Online Learning for Matrix Factorization and Sparse Coding.

JMLR 11, 2010.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from streambasis.convex.coding import accumulate, fade, lasso
from streambasis.convex.estimator import OnlineFactorizer
from streambasis.convex.state import Surrogate
from streambasis.core.compiling import FAST_SUMS, kernel
from streambasis.core.loops import add, dot
from streambasis.core.stored import Stored
from streambasis_baselines.common.batch import FACTORIZATION_EXPERIMENTS
from streambasis_baselines.common.method import STREAMS, Method, Task


@dataclass
class State:
    surrogate: Surrogate
    radius: float  # the length of the longest sample so far

    @classmethod
    def start(
        cls, rows: np.ndarray, origins: np.ndarray, sets: np.ndarray, alpha: float | None
    ) -> Self:
        return cls(Surrogate.start(rows, sets, alpha), float(np.linalg.norm(rows, axis=1).max()))

    def recall(self, rows: np.ndarray, weight: float) -> None:
        self.surrogate.recall(rows, weight)
        self.radius = float(np.linalg.norm(rows, axis=1).max())

    def stored(self) -> dict[str, Any]:
        return self.surrogate.stored() | {"_radius": self.radius}

    @classmethod
    def restored(cls, file: Stored) -> Self:
        return cls(Surrogate.restored(file), file.number("_radius"))


class Computed(NamedTuple):
    codes: np.ndarray  # each sample's α
    n_unsolved: int  # the steps in which the lasso ran out of rounds


def step(state: State, X: np.ndarray, kept: float = 1.0) -> Computed:
    """Algorithms 1 and 2, for each row of X in turn. Each step keeps this share of the sums."""
    g = state.surrogate
    codes = np.empty((len(X), len(g.D)))
    state.radius, g.constant, n_unsolved = _steps(
        (g.D, g.A, g.B), g.alpha, kept, state.radius, g.constant, (X, codes)
    )
    g.t += len(X)
    return Computed(codes, n_unsolved)


@kernel(fastmath=FAST_SUMS)
def _steps(
    sums: tuple, alpha: float, kept: float, radius: float, constant: float, batch: tuple
) -> tuple[float, float, int]:
    (D, A, B), (X, codes) = sums, batch
    (k, m), move, n_unsolved = D.shape, np.empty(X.shape[1]), 0
    for t in range(len(X)):
        if kept < 1:
            fade(A, B, kept)
            constant *= kept

        # 1. α = argmin ½‖x − αD‖² + λ‖α‖₁, then A += αᵀα and B += αᵀx
        n_unsolved += not lasso(D, X[t], alpha, codes[t])
        constant += accumulate(X[t], codes[t], alpha, A, B)

        # 2. d_j ← d_j − (a_j·D − b_j) / A_jj for each atom in use, projected on the ball
        radius = max(radius, np.sqrt(dot(X[t], X[t], m)))
        for j in range(k):
            if A[j, j] > 0:
                np.dot(A[j], D, move)
                add(move, -1.0, B[j])
                add(D[j], -1 / A[j, j], move)
                length = np.sqrt(dot(D[j], D[j], m))
                if length > radius:
                    add(D[j], radius / length - 1, D[j])
    return radius, constant, n_unsolved


class OnlineMF(OnlineFactorizer):
    """Online dictionary learning, with atoms no longer than the longest sample so far.

    It has the start, the lasso and the parameters of `streambasis.OnlineConvexMF`, but its atoms
    are free: each step makes one sweep over them. `n_representatives` only sizes the start.

    Attributes
    ----------
    components_ : array of shape (n_clusters, n_features)
    labels_ : array of shape (n_samples,)
    """

    _state_type = State

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        n_representatives: int = 15,
        alpha: float | None = None,
        max_iter: int | None = None,
        adaptive: bool = True,
        half_life: float | None = None,
        cluster_on: str | None = "reconstruction",
        reservoir_size: int = 4096,
        callback: Callable[[Any], Any] | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_representatives = n_representatives
        self.alpha = alpha
        self.max_iter = max_iter
        self.adaptive = adaptive
        self.half_life = half_life
        self.cluster_on = cluster_on
        self.reservoir_size = reservoir_size
        self.callback = callback
        self.random_state = random_state

    def _step(self, X: np.ndarray, origins: np.ndarray) -> int:
        return step(self.state_, X, self._kept).n_unsolved


def _build(task: Task) -> OnlineMF:
    model = OnlineMF(task.n_clusters, random_state=task.seed)
    if task.experiment in STREAMS:
        return model
    return model.set_params(alpha=0.1, max_iter=1200, adaptive=False, cluster_on="codes")


ONLINE_MF = Method(
    "online-mf",
    _build,
    (*FACTORIZATION_EXPERIMENTS, "pbmc_embedding", "streams"),
    label="Online MF",
)
