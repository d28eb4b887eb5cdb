"""Traag, Waltman, van Eck. From Louvain to Leiden: Guaranteeing Well-Connected Communities.
Scientific Reports, 2019. By igraph, on the graph that scanpy would give it.
"""

import random
from typing import Any

import numpy as np
from scipy import sparse

from streambasis_baselines.common.method import Method, Task
from streambasis_baselines.common.neighbor_graph import MAX_EXACT_SAMPLES, GraphClusterer
from streambasis_baselines.common.packages import unless_installed

RESOLUTIONS = (1e-3, 1e3)
BISECTIONS = 12


class Leiden(GraphClusterer):
    """The resolution is bisected towards `n_clusters`, which it cannot always reach.

    Of the partitions that come nearest to that number, the one of highest modularity is kept.
    With ``n_clusters=None`` it runs once, at `resolution`.
    """

    def __init__(
        self,
        n_clusters: int | None = 8,
        *,
        resolution: float = 1.0,
        n_neighbors: int = 15,
        n_dimensions: int = 50,
        metric: str = "auto",
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.resolution = resolution
        self.n_neighbors = n_neighbors
        self.n_dimensions = n_dimensions
        self.metric = metric
        self.random_state = random_state

    def _cluster(
        self, Z: np.ndarray, nearest: np.ndarray, distances: np.ndarray, seed: int
    ) -> np.ndarray:
        import igraph

        edges = sparse.triu(fuzzy_graph(nearest, distances), 1, format="coo")
        graph = igraph.Graph(len(Z), np.column_stack(edges.coords).tolist())
        weights, (low, high), tries = edges.data.tolist(), RESOLUTIONS, []
        igraph.set_random_number_generator(random.Random(seed))
        try:
            if self.n_clusters is None:
                self.resolution_ = self.resolution
                found = graph.community_leiden(
                    "modularity", weights, self.resolution, n_iterations=2
                )
                return np.array(found.membership)
            for _ in range(BISECTIONS):
                resolution = (low * high) ** 0.5
                found = graph.community_leiden("modularity", weights, resolution, n_iterations=2)
                miss = abs(len(found) - self.n_clusters)
                modularity = graph.modularity(found.membership, weights)
                tries.append((miss, -modularity, resolution, np.array(found.membership)))
                if len(found) <= self.n_clusters:
                    low = resolution
                else:
                    high = resolution
        finally:
            igraph.set_random_number_generator(random)  # Its default.
        *_, self.resolution_, labels = min(tries, key=lambda each: each[:2])
        return labels


def fuzzy_graph(nearest: np.ndarray, distances: np.ndarray) -> sparse.csr_array:
    """UMAP's weights (McInnes, Healy, Melville 2018), without the wait for its compiled code.

    A row's weights are exp(−(d − ρ)/σ), where ρ is its least positive distance and σ makes them
    sum to log₂ of the number of neighbours. The weights a and b of a pair join as a + b − ab.
    """
    n, count = nearest.shape
    others = distances[:, 1:].astype(np.float64)
    rho = np.min(others, axis=1, where=others > 0, initial=np.inf, keepdims=True)
    excess = np.maximum(others - rho, 0)
    excess /= np.maximum(excess.max(axis=1, keepdims=True), 1e-300)
    log_sigma = np.zeros((n, 1))
    for step in 8 * 0.5 ** np.arange(20):
        weights = np.exp(-excess / np.exp(log_sigma))
        log_sigma -= step * np.sign(weights.sum(axis=1, keepdims=True) - np.log2(count))
    found = nearest[:, 1:] >= 0  # An approximate search marks a gap with −1.
    half = sparse.csr_array((weights[found], (found.nonzero()[0], nearest[:, 1:][found])), (n, n))
    return half + half.T - half * half.T


def skip(task: Task) -> str | None:
    if task.n_samples > MAX_EXACT_SAMPLES:
        return unless_installed(igraph="igraph", pynndescent="pynndescent")(task)
    return unless_installed(igraph="igraph")(task)


METHOD = Method(
    "leiden",
    lambda task: Leiden(task.n_clusters, random_state=task.seed),
    ("benchmarks", "panel", "batches"),
    label="Leiden",
    skip=skip,
    dtype="float32",
    finds_k=True,
)
