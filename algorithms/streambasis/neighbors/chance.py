"""What a cut is worth: the same cut of points that have no clusters (as in Tibshirani's gap)."""

import numpy as np

from streambasis.core.checks import unit_rows
from streambasis.neighbors.graph import graph_of
from streambasis.neighbors.nearest import DISTANCE
from streambasis.neighbors.partition import PULL, cut_graph
from streambasis.neighbors.search import lowest_cut, objective

NOISE_SHARE = 0.65  # of the cut that chance gives; a higher cut is no sign of clusters
LOG = []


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
    return objective(graph, lowest_cut(graph, k, PULL, seed, 1).labels)


def beats_chance(points: np.ndarray, metric: str, k: int, K: int, seed: int) -> bool:
    graph = graph_of(points, metric, K)
    found = objective(graph, cut_graph(graph, k, seed, 1))
    chance = min(chance_cut(points, metric, k, K, seed, flat) for flat in (False, True))
    LOG.append(found / (chance + 1e-9))
    return found < NOISE_SHARE * chance
