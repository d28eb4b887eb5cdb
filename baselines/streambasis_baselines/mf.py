"""Lee, Seung. Algorithms for Non-negative Matrix Factorization. NIPS 2000.

Started as in Boutsidis, Gallopoulos. SVD Based Initialization: A Head Start for Nonnegative
Matrix Factorization. Pattern Recognition, 2008. The start and the multiplicative updates are
scikit-learn's.
"""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.extmath import randomized_svd

from streambasis.core import checks
from streambasis_baselines.common.batch import FACTORIZATION_EXPERIMENTS, Factorization
from streambasis_baselines.common.method import Method

_LENGTH = 200.0  # of the samples in the paper's experiments
_CHECK_EVERY = 10  # rounds between the tests of convergence, as in scikit-learn
_SWEEPS = 3  # for each product with X, which costs far more than a sweep


class MF(Factorization):
    """Non-negative factorization X + shift_ ≈ codes_ @ components_.

    Parameters
    ----------
    n_clusters : int
        The number of atoms, and of clusters.
    solver : {"cd", "mu"}
        Coordinate descent, or the paper's multiplicative updates. Those never leave the zeros of
        their start, and take negative entries as 0.
    offset : float or "relative", optional
        The smallest entry after the shift; "relative" is 1/2000 of the samples' typical length.
        By default X is shifted only if its negative entries are more than noise.
    max_iter : int
        The most rounds.
    tol : float
        Stop when ten rounds lower the error by less than this share of the error after the first
        round; 0 makes all rounds.
    cluster_on : {"reconstruction", "codes", None}
        What k-means labels; "codes" are the solver's, before the atoms are scaled. None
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
        solver: str = "cd",
        offset: float | str | None = None,
        max_iter: int = 1200,
        tol: float = 1e-4,
        cluster_on: str | None = "reconstruction",
        callback: Callable[[Any], object] | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.solver = solver
        self.offset = offset
        self.max_iter = max_iter
        self.tol = tol
        self.cluster_on = cluster_on
        self.callback = callback
        self.random_state = random_state

    @staticmethod
    def _from_version_1(values: dict[str, Any]) -> dict[str, Any]:
        return values | {"solver": "mu", "offset": values.get("offset") or "relative"}

    def _n_entries(self, n_samples: int, n_features: int) -> float:
        return 4 * n_samples * (n_features + self.n_clusters)

    def _factorize(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        checks.check_choice(self, "solver", ("cd", "mu"))
        # scikit-learn's start and updates have absolute cut-offs, so it gets one scale only.
        unit = _typical_length(X) / _LENGTH or 1.0
        self._shift(X, unit)
        X /= unit
        typical = _typical_length(X) or 1.0

        def keep(W: np.ndarray, H: np.ndarray) -> None:
            lengths = np.linalg.norm(H, axis=1) / typical  # The solver leaves them to chance.
            lengths[lengths == 0] = 1
            self.codes_, self.components_ = W * lengths, H * unit / lengths[:, None]
            if self.callback:
                self.callback(self)

        init = "nndsvd" if self.n_clusters <= min(X.shape) and X.max() > 0 else "random"
        W, H, first, self.n_iter_ = self._multiply(X, 1, init)
        keep(W, H)
        if self.solver == "cd":  # The start knew nothing of the negative entries.
            first = float(np.linalg.norm(X - W @ H))
        error, fall = first, np.inf
        while (left := self.max_iter - self.n_iter_) and not (self.tol and fall < self.tol):
            if (previous := error) <= np.finfo(X.dtype).eps * _LENGTH:
                return W, H, 0.0
            made = rounds = min(_CHECK_EVERY, left)
            if self.solver == "cd":
                error = _descend(X, W, H, rounds)
            else:
                # Each call costs a few rounds, so there are many only for a callback. The last
                # ten rounds always have their own, which tells the fall that was reached.
                rounds *= 1 if self.callback else max((left - 1) // _CHECK_EVERY, 1)
                W, H, error, made = self._multiply(X, rounds, "custom", W=W, H=H)
            self.n_iter_ += made
            keep(W, H)
            fall = 0.0 if made < rounds else (previous - error) / first
        return W, H, fall

    def _shift(self, X: np.ndarray, unit: float) -> None:
        if self.offset is None:
            self.shift_ = _needed_shift(X, self.n_clusters, self.random_state)
            X += self.shift_
            return
        if self.offset != "relative":
            checks.check_positive(self, "offset")
        offset = 0.1 * unit if self.offset == "relative" else float(self.offset)
        smallest = float(X.min())
        self.shift_ = offset - smallest
        X -= smallest
        X += offset

    def _multiply(
        self, X: np.ndarray, rounds: int, init: str, **start: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, float, int]:
        """W, H, the error and the rounds made, after at most so many multiplicative updates."""
        solver = NMF(self.n_clusters, init=init, solver="mu", tol=self.tol, max_iter=rounds)
        solver.set_params(random_state=self.random_state)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            warnings.filterwarnings("ignore", "The multiplicative update")  # keeps zeros
            W = solver.fit_transform(X if X.min() >= 0 else np.maximum(X, 0), **start)
        return W, solver.components_, float(solver.reconstruction_err_), solver.n_iter_


def _typical_length(X: np.ndarray) -> float:
    return float(np.einsum("ij,ij->", X, X, dtype=np.float64) / len(X)) ** 0.5


def _needed_shift(X: np.ndarray, k: int, random_state: Any) -> float:
    """What lifts X's best approximation of rank k to zero, unless noise explains its dips."""
    (n, p), most = X.shape, -float(X.min())
    if most <= 0 or k >= min(n, p):
        return max(0.0, most)
    U, values, Vt = randomized_svd(X, k, random_state=random_state)
    signal = (U * values) @ Vt
    # The noise is spread evenly over the degrees of freedom, and the approximation has its share.
    noise = n * _typical_length(X - signal) ** 2 * k * (n + p - k) / ((n - k) * (p - k))
    is_noise = n * _typical_length(np.minimum(signal, 0)) ** 2 <= noise
    return 0.0 if is_noise else min(most, -float(signal.min()))


def _descend(X: np.ndarray, W: np.ndarray, H: np.ndarray, rounds: int) -> float:
    """Solve for each row of H and each column of W in turn, in place. Returns the error.

    scikit-learn's coordinate descent refuses negative entries, and cutting them off would turn
    noise into a baseline under every atom.
    """
    for _ in range(rounds):
        for free, fixed, rows in (H, W.T, X), (W.T, H, X.T):
            products, gram = fixed @ rows, fixed @ fixed.T
            for j in np.tile(np.flatnonzero(gram.diagonal()), _SWEEPS):
                free[j] = np.maximum(free[j] + (products[j] - gram[j] @ free) / gram[j, j], 0)
    return float(np.linalg.norm(X - W @ H))


METHOD = Method(
    "mf",
    lambda task: MF(
        task.n_clusters,
        solver="mu",
        max_iter=1200,
        tol=1e-4,
        cluster_on="codes",
        random_state=task.seed,
    ),
    FACTORIZATION_EXPERIMENTS,
    label="MF",
    batch=True,
)
