"""The spanning tree, whose prominent edges are the gaps between thin, far or small groups.

Its lengths are the mutual reachabilities of Campello, Moulavi and Sander (2013). An edge is
prominent if it is long beside the spacing of the rows on both of its sides.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial.distance import cdist

from streambasis.core.compiling import NO_ALLOCATION, kernel, part_of_kernel
from streambasis.neighbors.graph import Neighbours, short_reach
from streambasis.neighbors.views import View

SMALLEST = 4  # rows in a group
SIZE_POWER = 0.25  # in few dimensions, a narrow gap between large groups is no accident
BRIDGE_ROWS = 2000  # compared, to measure the distances between separate pieces


class Tree(NamedTuple):
    """The edges, from the most prominent."""

    ends: np.ndarray
    prominence: np.ndarray

    def labels(self, k: int) -> np.ndarray:
        """The parts that are left without the first k − 1 edges."""
        return _parts(self.ends[k - 1 :], len(self.ends) + 1)


def grow_tree(points: np.ndarray, neighbours: Neighbours, weights: np.ndarray, view: View) -> Tree:
    """`weights` are the rows that each point stands for."""
    distances, (n, width) = np.sqrt(neighbours.squares), neighbours.rows.shape
    spacing = distances[:, min(short_reach(n), width) - 1]
    # Copies have no spacing of their own, so they are measured by that of the nearest rows.
    spacing = np.where(weights > 1, np.minimum(spacing, spacing[neighbours.rows[:, 0]]), spacing)
    spacing = np.maximum(spacing, np.float32(view.grain + 1e-20))  # a step of rounding is no gap
    ends = np.column_stack([np.arange(n, dtype=np.int32).repeat(width), neighbours.rows.ravel()])
    own, theirs = spacing[:, None], spacing[neighbours.rows]
    lengths = np.maximum(np.maximum(distances, own), theirs)
    # Of a stray row's equal edges, that to a near and dense row wins, or strays would form chains.
    lengths = (lengths + 1e-4 * (distances + np.minimum(own, theirs))).ravel()
    # A few links of each row nearly always join the same pieces as all of them, in less time.
    pieces = _parts(ends.reshape(n, width, 2)[:, :SMALLEST].reshape(-1, 2), n)
    bridges, spans = _bridges(points, _parts(ends, n) if pieces.any() else pieces)
    ends, lengths = np.vstack([ends, bridges]), np.append(lengths, spans)
    sums, power = weights * np.log(spacing), SIZE_POWER * view.is_low
    taken, prominence, parents = np.empty(n - 1, np.int64), np.empty(n - 1), np.arange(n)
    sizes = weights.copy()
    _kruskal(ends, lengths, _rising(lengths), sizes, sums, power, parents, taken, prominence)
    order = np.lexsort([-lengths[taken], -prominence])
    return Tree(ends[taken[order]], prominence[order])


def _rising(lengths: np.ndarray) -> np.ndarray:
    """The order of positive float32s. Sorting their bits and places is faster than argsort."""
    keys = lengths.view(np.int32).astype(np.int64) << 32 | np.arange(len(lengths))
    return np.sort(keys) & (2**32 - 1)


def _parts(ends: np.ndarray, n: int) -> np.ndarray:
    links = sparse.csr_array((np.ones(len(ends), bool), tuple(ends.T)), (n, n))
    return connected_components(links, directed=False)[1]


def _bridges(points: np.ndarray, pieces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Edges that join the pieces which no list of neighbours does, and their lengths."""
    sizes, order = np.bincount(pieces), np.argsort(pieces, kind="stable")
    if len(sizes) == 1:
        return np.empty((0, 2), np.int32), np.empty(0, np.float32)
    firsts, each = np.cumsum(sizes) - sizes, max(BRIDGE_ROWS // len(sizes), 1)
    some = points[order[np.arange(len(order)) - firsts.repeat(sizes) < each]]
    starts = np.cumsum(np.minimum(sizes, each)) - np.minimum(sizes, each)
    apart = np.minimum.reduceat(np.minimum.reduceat(cdist(some, some), starts), starts, axis=1)
    found = minimum_spanning_tree(sparse.csr_array(apart + 1e-20)).tocoo()
    ends = order[firsts][np.column_stack([found.row, found.col])]
    return ends.astype(np.int32), found.data.astype(np.float32)


@kernel(**NO_ALLOCATION)
def _kruskal(
    ends: np.ndarray,
    lengths: np.ndarray,
    order: np.ndarray,
    sizes: np.ndarray,
    sums: np.ndarray,
    power: float,
    parents: np.ndarray,
    taken: np.ndarray,
    prominence: np.ndarray,
) -> None:
    """Fill in the tree's edges and their prominence. `sums` are of the spacings' logarithms."""
    count = 0
    for edge in order:
        a, b = _root(parents, ends[edge, 0]), _root(parents, ends[edge, 1])
        if a != b:
            least = np.inf
            for side in (a, b):
                ratio = np.log(lengths[edge]) - sums[side] / sizes[side]
                least = min(least, ratio * sizes[side] ** power if sizes[side] >= SMALLEST else 0)
            taken[count], prominence[count], count = edge, least, count + 1
            parents[b], sizes[a], sums[a] = a, sizes[a] + sizes[b], sums[a] + sums[b]


@part_of_kernel
def _root(parents: np.ndarray, start: int) -> int:
    node = np.int64(start)
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node.item()
