"""What the batch methods share: their limits, their warning and the frame of `fit`."""

import time
import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.exceptions import ConvergenceWarning

from streambasis.core import checks
from streambasis.core.kmeans import CLUSTER_ON, cluster_codes
from streambasis.core.spectral import spectral_labels
from streambasis_baselines.common.fitted import check_fitted_arrays

MAX_PAIRWISE_SAMPLES = 100_000
FACTORIZATION_EXPERIMENTS = (
    "matrix_factorization",
    "mixture_embedding",
    "factorization_time",
    "factorization_convergence",
    "mnist_atoms",
)


def used_features(Z: np.ndarray) -> np.ndarray:
    """A copy of Z without its zero columns, or with one if there is no other."""
    used = Z.any(axis=0)
    return np.ascontiguousarray(Z[:, used]) if used.any() else Z[:, :1].copy()


def warn_if_unconverged(estimator: Any, reached: float, what: str = "residual") -> None:
    """A tolerance of 0 asks for exactly max_iter rounds, so it draws no warning."""
    if reached > estimator.tol > 0:
        warnings.warn(
            f"{type(estimator).__name__} stopped after max_iter={estimator.max_iter} rounds with "
            f"a {what} of {reached:.3g}; tol is {estimator.tol:g}.",
            ConvergenceWarning,
            stacklevel=3,
        )


class BatchEstimator(BaseEstimator):
    """An estimator that holds all of its input in memory, dense."""

    _online_method = "streambasis.OLRSC"

    def _n_entries(self, n_samples: int, n_features: int) -> float:
        """About how many floats a fit holds at its peak."""
        raise NotImplementedError

    def _begin_fit(self, X: Any) -> Any:
        """Check X, and forget the last fit, lest a result that this one leaves out outlive it."""
        X = checks.check_rows(self, X)
        for name in vars(self).keys() - {"n_features_in_", "feature_names_in_"}:
            if name.endswith("_"):
                delattr(self, name)
        return X

    def _restore_state(self, state: dict[str, Any]) -> None:
        check_fitted_arrays(state)
        self.__dict__.update(state)

    def _dense_copy(self, X: Any) -> np.ndarray:
        n_bytes = self._n_entries(*X.shape) * np.dtype(checks.float_type(X)).itemsize
        checks.require_memory(self, X.shape, n_bytes, self._online_method)
        return checks.dense_rows(X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class SelfExpressive(ClusterMixin, BatchEstimator):
    """Expresses every sample by the others, and clusters by the spectral step."""

    n_clusters: int
    normalize: bool
    assign_labels: str | None
    random_state: Any

    def _check_settings(self) -> None:
        """Refuse bad values of the settings that a subclass adds."""

    def _represent(self, Z: np.ndarray) -> Any:
        """Set the fitted attributes, and return the representation in the spectral step's form."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the rows of X, of shape (n_samples, n_features); y is ignored."""
        self._check_settings()
        checks.check_choice(self, "assign_labels", ("spectral", None))
        X = self._begin_fit(X)
        n_samples = X.shape[0]
        checks.check_n_clusters(self, n_samples)
        if n_samples > MAX_PAIRWISE_SAMPLES:
            raise ValueError(
                f"{type(self).__name__} relates all pairs of samples, and takes at most "
                f"{MAX_PAIRWISE_SAMPLES:,}. The pairs of {n_samples:,} samples would fill "
                f"{4e-9 * n_samples**2:,.0f} GB of memory. Use {self._online_method} instead."
            )
        Z = self._dense_copy(X)
        representation = self._represent(checks.unit_rows(Z) if self.normalize else Z)
        start = time.perf_counter()
        if self.assign_labels:
            self.labels_ = spectral_labels(representation, self.n_clusters, self.random_state)
        self.label_seconds_ = time.perf_counter() - start
        return self


class Factorization(ClusterMixin, BatchEstimator):
    """Factorizes the data, and clusters by k-means on the codes."""

    _online_method = "streambasis.OnlineConvexMF"
    n_clusters: int
    cluster_on: str | None
    random_state: Any

    def _factorize(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        """Set the fitted attributes; return codes and atoms to cluster by, and the last fall."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any = None) -> Self:
        """Factorize and cluster X, of shape (n_samples, n_features); y is ignored."""
        checks.check_counts(self, "max_iter")
        checks.check_positive(self, "tol", allow_zero=True)
        checks.check_choice(self, "cluster_on", CLUSTER_ON)
        X = self._begin_fit(X)
        checks.check_n_clusters(self, X.shape[0])
        codes, atoms, fall = self._factorize(self._dense_copy(X))
        warn_if_unconverged(self, fall, "last fall in the error")
        start = time.perf_counter()
        if self.cluster_on:
            self.labels_ = cluster_codes(
                codes, atoms, self.cluster_on, self.n_clusters, self.random_state
            )
        self.label_seconds_ = time.perf_counter() - start
        return self
