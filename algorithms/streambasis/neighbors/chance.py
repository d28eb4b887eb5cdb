"""What a cut is worth: the same cut of points that have no clusters (as in Tibshirani's gap)."""

import numpy as np

from streambasis.core.checks import unit_rows
from streambasis.neighbors.graph import graph_of
from streambasis.neighbors.nearest import DISTANCE
from streambasis.neighbors.partition import PULL, cut_graph
from streambasis.neighbors.search import objective, quick_cut

NOISE_SHARE = 0.85  # of the cut that chance gives; a higher cut is no sign of clusters


def chance_cut(
    points: np.ndarray, metric: str, k: int, K: int, seed: int, flat: bool = False
) -> float:
    """For as many points of the same mean and covariance: Gaussian, or uniform if `flat`."""
    random, mean = np.random.default_rng(seed), points.mean(axis=0, dtype=np.float64)
    squares, vectors = np.linalg.eigh((points - mean).T @ (points - mean) / len(points))
    shape = points.shape
    draws = random.uniform(-(3**0.5), 3**0.5, shape) if flat else random.standard_normal(shape)
    drawn = mean + draws * np.sqrt(np.abs(squares)) @ vectors.T
    drawn = drawn if metric == DISTANCE else unit_rows(drawn)
    graph = graph_of(drawn.astype(np.float32), metric, K)
    return objective(graph, quick_cut(graph, k, PULL, seed).labels)


def beats_chance(points: np.ndarray, metric: str, k: int, K: int, seed: int) -> bool:
    graph = graph_of(points, metric, K)
    found = objective(graph, cut_graph(graph, k, seed, trial=True))
    chance = chance_cut(points, metric, k, K, seed)
    if found > chance / 4:  # Uniform points cut lower than Gaussian ones, but not so much lower.
        chance = min(chance, chance_cut(points, metric, k, K, seed, flat=True))
    # A cut through few rows varies much from draw to draw, and must lead by more.
    n = len(points)
    margin = np.exp(-1.25 / np.sqrt(n * chance + 1e-9)) * n / (n + 12)
    return bool(found <= NOISE_SHARE * margin * chance)
