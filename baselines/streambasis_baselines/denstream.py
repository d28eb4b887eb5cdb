"""Cao, Ester, Qian, Zhou. Density-Based Clustering over an Evolving Data Stream with Noise.
SDM 2006. By river.
"""

from copy import deepcopy
from typing import Any

import numpy as np

from streambasis_baselines.common.method import Method
from streambasis_baselines.common.micro_clusters import (
    RIVER_FEATURES,
    RiverClusterer,
    as_rows,
    pair_distance,
)
from streambasis_baselines.common.packages import unless_installed


class DenStream(RiverClusterer):
    """In a micro-cluster, two rows are typically no farther apart than the quantile `reach` of the
    first rows' distances.

    With `by_density` the micro-clusters are grouped in the paper's way, which cannot be told the
    number of clusters, and otherwise by k-means.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        reach: float = 0.1,
        decaying_factor: float = 0.25,
        by_density: bool = False,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.reach = reach
        self.decaying_factor = decaying_factor
        self.by_density = by_density
        self.random_state = random_state

    def _new_model(self, X: np.ndarray) -> Any:
        from river import cluster

        # Two rows of a cloud are √2 times as far from each other as from its center.
        radius = pair_distance(X, self.reach) / 2**0.5
        # By default river would answer 0 to everything for the first 1,000 rows.
        return cluster.DenStream(self.decaying_factor, epsilon=radius, n_samples_init=100)

    def _centers(self) -> np.ndarray:
        if self.by_density:
            # river groups on each prediction, and adds to the micro-clusters' own sums as it does.
            model = deepcopy(self.model_)
            model.predict_one({})
            return as_rows(model.centers.values())
        small, now = self.model_.p_micro_clusters.values(), self.model_.timestamp
        faded = [each.calc_weight(now) for each in small]
        return self._grouped([each.center for each in small], faded)


METHOD = Method(
    "denstream",
    lambda task: DenStream(task.n_clusters, random_state=task.seed),
    ("streams",),
    label="DenStream",
    skip=unless_installed(river="river"),
    max_features=RIVER_FEATURES,
)
