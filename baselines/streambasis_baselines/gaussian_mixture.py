"""A Gaussian mixture, by scikit-learn's EM. Its size can be chosen by BIC, as in Fraley, Raftery.
Model-Based Clustering, Discriminant Analysis, and Density Estimation. JASA, 2002.
"""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.mixture import GaussianMixture
from sklearn.utils import resample

from streambasis_baselines.common.method import Method
from streambasis_baselines.common.narrowing import narrowed

SIZES = (*range(1, 11), 12, 15, 20, 25, 30, 35, 40, 50, 70)
PATIENCE = 3  # Sizes in a row that may fail to lower the BIC.
BIC_SAMPLES = 3000


class Mixture(ClusterMixin, BaseEstimator):
    """With ``n_clusters=None`` it takes the size of the lowest BIC, on a sample of the rows.

    `floor` is added to every variance, as a share of the columns' mean variance. scikit-learn's
    own floor is absolute, so its effect would depend on the units.
    """

    def __init__(
        self,
        n_clusters: int | None = 8,
        *,
        covariance_type: str = "full",
        floor: float = 1e-6,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.covariance_type = covariance_type
        self.floor = floor
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: Any = None) -> Self:
        self.labels_ = self._fitted(X, self.n_clusters or self._best_size(X)).predict(X)
        return self

    def _fitted(self, X: np.ndarray, size: int) -> GaussianMixture:
        return GaussianMixture(
            size,
            covariance_type=self.covariance_type,
            reg_covar=self.floor * (X.var(axis=0).mean() or 1),
            random_state=self.random_state,
        ).fit(X)

    def _best_size(self, X: np.ndarray) -> int:
        count = min(len(X), BIC_SAMPLES)
        sample = resample(X, replace=False, n_samples=count, random_state=self.random_state)
        criteria = []
        for size in (size for size in SIZES if size <= count):
            criteria.append(self._fitted(sample, size).bic(sample))
            if len(criteria) - np.argmin(criteria) > PATIENCE:
                break
        return SIZES[np.argmin(criteria)]


METHOD = Method(
    "gaussian-mixture",
    lambda task: narrowed(Mixture(task.n_clusters, random_state=task.seed), task),
    ("panel",),
    label="Gaussian mixture",
    finds_k=True,
)
