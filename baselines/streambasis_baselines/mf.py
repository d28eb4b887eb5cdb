"""Lee, Seung. Algorithms for Non-negative Matrix Factorization. NIPS 2000.

Started as in Boutsidis, Gallopoulos. SVD Based Initialization: A Head Start for Nonnegative
Matrix Factorization. Pattern Recognition, 2008. The solver is scikit-learn's.
"""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning

from streambasis.core import checks
from streambasis_baselines.common.batch import FACTORIZATION_EXPERIMENTS, Factorization
from streambasis_baselines.common.method import Method

_LENGTH = 200.0  # of the samples in the paper's experiments
_CHECK_EVERY = 10  # rounds between scikit-learn's tests of convergence


class MF(Factorization):
    """Non-negative factorization X + shift_ ≈ codes_ @ components_, by multiplicative updates.

    Parameters
    ----------
    n_clusters : int
        The number of atoms, and of clusters.
    offset : float, optional
        The smallest entry after the shift; by default 1/2000 of the samples' typical length.
    max_iter : int
        The most rounds.
    tol : float
        Stop when ten rounds lower the error by less than this share of the error after the first
        round; 0 makes all rounds.
    cluster_on : {"reconstruction", "codes", None}
        What k-means labels; "codes" are scikit-learn's, before that scaling. None
        leaves out the labels.
    callback : callable, optional
        Called with the estimator after the first round and every tenth from there.
    random_state : int, RandomState or None

    Attributes
    ----------
    components_ : ndarray of shape (n_clusters, n_features)
        The atoms, each scaled to the typical length of a shifted sample.
    codes_ : ndarray of shape (n_samples, n_clusters)
    shift_ : float
    labels_ : ndarray of shape (n_samples,)
    n_iter_ : int
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        offset: float | None = None,
        max_iter: int = 1200,
        tol: float = 1e-4,
        cluster_on: str | None = "reconstruction",
        callback: Callable[[Any], object] | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.offset = offset
        self.max_iter = max_iter
        self.tol = tol
        self.cluster_on = cluster_on
        self.callback = callback
        self.random_state = random_state

    def _n_entries(self, n_samples: int, n_features: int) -> float:
        return 4 * n_samples * (n_features + self.n_clusters)

    def _factorize(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        checks.check_positive(self, "offset")
        # scikit-learn's start and updates have absolute cut-offs, so it gets one scale only.
        unit = float(np.einsum("ij,ij->", X, X, dtype=np.float64) / len(X)) ** 0.5 / _LENGTH or 1.0
        offset, smallest = self.offset or 0.1 * unit, float(X.min())
        self.shift_ = offset - smallest
        X -= smallest
        X += offset
        X /= unit

        init = "nndsvd" if self.n_clusters <= min(X.shape) else "random"
        solver = NMF(self.n_clusters, solver="mu", tol=self.tol, random_state=self.random_state)
        self.n_iter_, W = 0, np.empty(0)
        typical = float(np.einsum("ij,ij->", X, X, dtype=np.float64) / len(X)) ** 0.5

        def advance(rounds: int, **start: np.ndarray) -> float:
            nonlocal W
            solver.set_params(init="custom" if start else init, max_iter=rounds)
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                warnings.filterwarnings("ignore", "The multiplicative update")  # keeps zeros
                W = solver.fit_transform(X, **start)
            # The solver leaves each atom's length to chance.
            lengths = np.linalg.norm(solver.components_, axis=1) / typical
            lengths[lengths == 0] = 1
            self.codes_ = W * lengths
            self.components_ = solver.components_ * unit / lengths[:, None]
            self.n_iter_ += solver.n_iter_
            if self.callback:
                self.callback(self)
            return float(solver.reconstruction_err_)

        first = error = advance(1)
        fall = np.inf
        while (left := self.max_iter - self.n_iter_) and not (self.tol and fall < self.tol):
            # Each call costs a few rounds, so there are many only for a callback. The last ten
            # rounds always have their own, which tells the fall that was reached.
            rounds = _CHECK_EVERY * (1 if self.callback else max((left - 1) // _CHECK_EVERY, 1))
            previous, rounds = error, min(rounds, left)
            if previous <= np.finfo(X.dtype).eps * _LENGTH:
                return W, solver.components_, 0.0
            error = advance(rounds, W=W, H=solver.components_)
            fall = 0.0 if solver.n_iter_ < rounds else (previous - error) / first
        return W, solver.components_, fall


METHOD = Method(
    "mf",
    lambda task: MF(task.n_clusters, cluster_on="codes", random_state=task.seed),
    FACTORIZATION_EXPERIMENTS,
    label="MF",
    batch=True,
)
