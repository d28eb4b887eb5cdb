"""A control: one cluster for all samples, whose accuracy is the share of the largest class."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin

from streambasis_baselines.common.method import Method


class _OneCluster(ClusterMixin, BaseEstimator):
    def fit(self, X: Any, y: Any = None) -> Self:
        self.labels_ = np.zeros(X.shape[0], np.int64)
        return self


METHOD = Method("largest-class", lambda task: _OneCluster(), ("controls",), label="Largest class")
