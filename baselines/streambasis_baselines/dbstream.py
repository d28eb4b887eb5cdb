"""Hahsler, Bolaños. Clustering Data Streams Based on Shared Density between Micro-Clusters.
IEEE Transactions on Knowledge and Data Engineering, 2016. By river.
"""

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


class DBSTREAM(RiverClusterer):
    """A micro-cluster's radius is the quantile `reach` of the first rows' distances.

    With `by_density` the micro-clusters are grouped in the paper's way, which cannot be told the
    number of clusters, and otherwise by k-means.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        reach: float = 0.1,
        fading_factor: float = 0.01,
        by_density: bool = False,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.reach = reach
        self.fading_factor = fading_factor
        self.by_density = by_density
        self.random_state = random_state

    def _new_model(self, X: np.ndarray) -> Any:
        from river import cluster

        # At river's interval of 2, a new micro-cluster dies unless the next rows fall into it.
        radius = pair_distance(X, self.reach)
        return cluster.DBSTREAM(radius, self.fading_factor, cleanup_interval=100)

    def _centers(self) -> np.ndarray:
        if self.by_density:
            return as_rows(self.model_.centers.values())
        small = self.model_.micro_clusters.values()
        now = max((each.last_update for each in small), default=0)
        faded = [
            each.weight * 2 ** (self.fading_factor * (each.last_update - now)) for each in small
        ]
        return self._grouped([each.center for each in small], faded)


METHOD = Method(
    "dbstream",
    lambda task: DBSTREAM(task.n_clusters, random_state=task.seed),
    ("streams",),
    label="DBSTREAM",
    skip=unless_installed(river="river"),
    max_features=RIVER_FEATURES,
)
