"""The cut: from a graph to the k clusters that the fewest links leave."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from streambasis.core.threads import Map
from streambasis.neighbors.graph_kernels import Graph
from streambasis.neighbors.nearest import make_index, nearest
from streambasis.neighbors.search import descend, grouped, lowest_cut, objective, polished

# The plain normalized cut spends clusters on a few outliers, so there is a pull to equal sizes.
PULL = 0.07
WEAK_PULL, WEAK_SHARE = 0.015, 0.75  # a weaker one must bring the cut down to this share
THOROUGH_NODES = 20_000


def cut_graph(graph: Graph, k: int, seed: int, run: Map = map) -> np.ndarray:
    """The lowest cut into clusters of like size, unless unequal ones are much cleaner."""
    is_thorough = len(graph.volume) <= THOROUGH_NODES
    levels, top = ([], graph) if is_thorough else grouped(graph, k, seed)
    n_starts = 8 if is_thorough else 4
    pull, labels = PULL, lowest_cut(top, k, PULL, seed, n_starts, run).labels
    if (cut := objective(top, labels)) > 1e-9:
        unequal = lowest_cut(top, k, WEAK_PULL, seed, n_starts // 2, run).labels
        if objective(top, unequal) < WEAK_SHARE * cut:
            pull, labels = WEAK_PULL, unequal
    if not levels:
        return labels
    return polished(graph, descend(levels, top, labels, pull / k), pull, seed).labels


def trial_cut(graph: Graph, k: int, seed: int) -> np.ndarray:
    """A cut that is searched with less care, to judge a view by or to start from."""
    levels, top = grouped(graph, k, seed)
    found = descend(levels, top, lowest_cut(top, k, PULL, seed, 2).labels, PULL / k)
    return polished(graph, found, PULL, seed).labels if levels else found.labels


def pieces_of(graph: Graph) -> np.ndarray:
    n = len(graph.volume)
    links = sparse.csr_array((graph.weights, graph.targets, graph.starts), (n, n))
    return connected_components(links, connection="strong")[1]


def n_large_pieces(graph: Graph, k: int) -> int:
    """The pieces that hold a tenth of an even cluster or more."""
    return int(np.count_nonzero(np.bincount(pieces_of(graph), graph.volume) > 0.1 / k))


def place_strays(graph: Graph, labels: np.ndarray, points: np.ndarray, metric: str) -> np.ndarray:
    """A piece with no link to the rest costs nothing in any cluster, so distance must place it."""
    pieces, k = pieces_of(graph), labels.max() + 1
    sizes = np.bincount(pieces)
    # A stray is a whole piece that is a minor part of its cluster.
    pairs, counts = np.unique(pieces.astype(np.int64) * k + labels, return_counts=True)
    piece, cluster = np.divmod(pairs, k)
    largest = np.zeros(k, np.int64)
    np.maximum.at(largest, cluster, counts)
    stray = np.isin(pieces, piece[(counts == sizes[piece]) & (counts < largest[cluster])])
    if stray.any():
        found, squares = nearest(make_index(points[~stray], metric), points[stray], 1)
        order = np.argsort(-squares[:, 0], kind="stable")  # the closest pair is written last
        homes = np.zeros(len(sizes), np.int32)
        homes[pieces[stray][order]] = labels[~stray][found[order, 0]]
        labels = np.where(stray, homes[pieces], labels)
    return labels
