"""Aggarwal, Han, Wang, Yu. A Framework for Clustering Evolving Data Streams. VLDB 2003.

By river, which keeps the micro-clusters. It departs from the paper in two ways that are undone
here. It groups them by one pass of k-means from centers drawn around the origin, so on data far
from there one center takes every row. And its radius is that of one coordinate, √p too small, so
most rows open a micro-cluster, for which it first compares all pairs.
"""

import sys
from typing import Any

import numpy as np

from streambasis_baselines.common.method import Method
from streambasis_baselines.common.micro_clusters import RIVER_FEATURES, RiverClusterer
from streambasis_baselines.common.packages import unless_installed


class CluStream(RiverClusterer):
    """A micro-cluster takes in the rows within `boundary` times its own radius.

    One whose rows are older than `time_window` makes room for a new one.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        max_micro_clusters: int = 50,
        boundary: float = 2.0,
        time_window: int = 1000,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.max_micro_clusters = max_micro_clusters
        self.boundary = boundary
        self.time_window = time_window
        self.random_state = random_state

    def _new_model(self, X: np.ndarray) -> Any:
        from river import cluster

        return cluster.CluStream(
            max_micro_clusters=self.max_micro_clusters,
            micro_cluster_r_factor=self.boundary * np.sqrt(X.shape[1]).item(),
            time_window=self.time_window,
            time_gap=sys.maxsize,  # Its own grouping never falls due.
        )

    def _centers(self) -> np.ndarray:
        small = self.model_.micro_clusters.values()
        return self._grouped([each.center for each in small], [each.weight for each in small])


METHOD = Method(
    "clustream",
    lambda task: CluStream(task.n_clusters, random_state=task.seed),
    ("streams",),
    label="CluStream",
    skip=unless_installed(river="river"),
    max_features=RIVER_FEATURES,
)
