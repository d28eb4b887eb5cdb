"""From points to the graph that links each to its nearest."""

from typing import NamedTuple

import numpy as np

from streambasis.core.threads import Map
from streambasis.neighbors.graph_kernels import Graph, add_weights, symmetric
from streambasis.neighbors.nearest import Index, make_index, nearest

EXACT_TRIAL_ROWS = 4000  # Beyond this, searching only the nearest cells is faster.
DENSEST = 3  # times the usual weight of a link, in the densest places


class Neighbours(NamedTuple):
    """Each point's nearest others, nearest first."""

    rows: np.ndarray
    squares: np.ndarray  # the squared distances


def reach(n_neighbors: int, n: int, k: int) -> int:
    """Small clusters get fewer neighbours, or most links would leave them."""
    return int(min(n_neighbors, max(3, n / (4 * k))))


def short_reach(n: int, n_neighbors: int = 10) -> int:
    """Among few rows, a long reach would bridge the gaps."""
    return int(min(n_neighbors, max(4, n**0.5 / 4)))


def find_neighbours(index: Index, K: int, run: Map = map) -> Neighbours:
    """The 2K + 1 nearest, or all the others."""
    n = len(index.rows)
    found, squares = nearest(index, index.points, min(2 * K + 2, n), run)
    own = found == index.rows[:, None]
    own[~own.any(axis=1), -1] = True  # it was crowded out by points at the same place
    back = np.argsort(index.rows)
    return Neighbours(
        found[~own].reshape(n, -1).astype(np.int32)[back],
        squares[~own].reshape(n, -1).astype(np.float32)[back],
    )


def make_graph(
    neighbours: Neighbours,
    K: int,
    sizes: np.ndarray | None = None,
    strengths: np.ndarray | None = None,
) -> Graph:
    """Links at two ranges: K/2 neighbours follow thin classes, and 2K hold thick ones together.

    `sizes` are the rows that each node stands for, and `strengths` a factor for each link.
    """
    rows, squares = neighbours
    n, width = rows.shape
    weights = np.zeros((n, width))
    for count in {min(max(count, 2), width) for count in (K // 2, 2 * K)}:
        add_weights(squares, count, weights)
    sizes = np.ones(n) if sizes is None else sizes
    weights *= n / sizes.sum() / (2 * weights.sum())
    volume = weights.sum(axis=1) + np.bincount(rows.ravel(), weights.ravel(), n)
    volume += (sizes - 1) / sizes.sum()

    # A cut through dense data costs more, so a thin, dense class is not cut for being thin.
    spacing = squares[:, :K].mean(axis=1, dtype=np.float64)
    density = (spacing + 0.05 * np.median(spacing) + 1e-100) ** -0.5
    density = np.clip(density / np.median(density), 1 / DENSEST, DENSEST)
    weights *= (density / density.mean())[:, None]
    if strengths is not None:
        weights *= strengths
    return symmetric(rows, weights, volume)


def trial_neighbours(points: np.ndarray, metric: str, K: int) -> Neighbours:
    """To judge a view by, for which they need not be exact."""
    return find_neighbours(make_index(points, metric, exact_rows=EXACT_TRIAL_ROWS), K)
