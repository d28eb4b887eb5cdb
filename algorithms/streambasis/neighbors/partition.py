"""From a graph to k clusters: the lowest cut, and the cases in which that is not the answer."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import softmax
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from streambasis.core.threads import Map
from streambasis.neighbors.graph_kernels import Graph, refine, renumber
from streambasis.neighbors.nearest import make_index, nearest
from streambasis.neighbors.search import (
    descend,
    grouped,
    lowest_cut,
    objective,
    polished,
    rough_cut,
)
from streambasis.neighbors.views import cluster_means

# The plain normalized cut spends clusters on a few outliers, so there is a pull to equal sizes.
PULL = 0.07
WEAK_PULL, WEAK_SHARE = 0.015, 0.75  # a weaker one must bring the cut down to this share
FAINT_PULL, FAINT_SHARE, CLEAN = 0.002, 0.2, 0.005  # and a faint one must also end this low
GAUSSIAN_SLACK = 1.5
THOROUGH_NODES = 20_000


def cut_graph(graph: Graph, k: int, seed: int, run: Map = map, trial: bool = False) -> np.ndarray:
    """The lowest cut into clusters of like size, unless unequal ones are much cleaner.

    A `trial` only serves to judge a view, and is searched with less care.
    """
    is_thorough = not trial and len(graph.volume) <= THOROUGH_NODES
    levels, top = ([], graph) if is_thorough else grouped(graph, k, seed)
    n_starts = 2 if trial else 8 if is_thorough else 4
    pull, labels = PULL, lowest_cut(top, k, PULL, seed, n_starts, run).labels
    weaker = [(WEAK_PULL, WEAK_SHARE, 1, n_starts // 2), (FAINT_PULL, FAINT_SHARE, CLEAN, 1)]
    for other_pull, share, most, n_starts in weaker[trial:]:
        if (cut := objective(top, labels)) < 1e-9:
            break
        bar = min(share * cut, most)
        if levels and objective(top, rough_cut(top, k, other_pull, seed).labels) > 1.5 * bar:
            continue
        other = lowest_cut(top, k, other_pull, seed, n_starts, run).labels
        if objective(top, other) < bar:
            pull, labels = other_pull, other
    if not levels:
        return labels
    return polished(graph, descend(levels, top, labels, pull / k), pull, seed).labels


def pieces_of(graph: Graph) -> np.ndarray:
    n = len(graph.volume)
    links = sparse.csr_array((graph.weights, graph.targets, graph.starts), (n, n))
    return connected_components(links, connection="strong")[1]


def n_pieces(graph: Graph) -> int:
    """Those of five rows or more."""
    return int(np.count_nonzero(np.bincount(pieces_of(graph)) >= 5))


def n_large_pieces(graph: Graph, k: int) -> int:
    """The pieces that hold a tenth of an even cluster or more."""
    return int(np.count_nonzero(np.bincount(pieces_of(graph), graph.volume) > 0.1 / k))


def place_pieces(
    graph: Graph, labels: np.ndarray, points: np.ndarray, metric: str, seed: int
) -> np.ndarray:
    """A piece with no link to the rest costs nothing in any cluster, so distance must place it."""
    pieces, k = pieces_of(graph), labels.max() + 1
    sizes = np.bincount(pieces)
    if len(sizes) > k and n_large_pieces(graph, k) > k and objective(graph, labels) < CLEAN:
        return _by_distance(graph, pieces, points, k, seed)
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


def _by_distance(
    graph: Graph, pieces: np.ndarray, points: np.ndarray, k: int, seed: int
) -> np.ndarray:
    """k-means of the points if that cuts next to nothing too, and else of the whole pieces."""
    labels = k_means(points, np.ones(len(points)), k, seed)
    refine(graph, labels, FAINT_PULL / k)
    if labels.max() + 1 == k and objective(graph, labels) < CLEAN / 5:
        return labels
    return k_means(cluster_means(points, pieces), np.bincount(pieces), k, seed)[pieces]


def k_means(points: np.ndarray, weights: np.ndarray, k: int, seed: int) -> np.ndarray:
    """Learnt from the first points, as they come in random order."""
    some, model = slice(max(THOROUGH_NODES, 10 * k)), KMeans(k, n_init=10, random_state=seed)
    with threadpool_limits(1):  # its sums depend on the number of threads
        return renumber(model.fit(points[some], sample_weight=weights[some]).predict(points))


def gaussian_if_close(graph: Graph, labels: np.ndarray, points: np.ndarray) -> np.ndarray:
    """A Gaussian mixture's clusters, if the graph has little against them.

    Where round clusters overlap, a cut follows chance gaps, and a plane is the better border.
    """
    (n, p), k = points.shape, labels.max() + 1
    if n * k > 2**24:
        return labels
    X = points - points.mean(axis=0, dtype=np.float64)
    total, shares, roundness = X.T @ X, np.eye(k)[labels], min(1, 3 * p / n + 1e-3)
    for _ in range(10):  # EM, with one covariance for all
        sizes = shares.sum(axis=0) + 1e-9
        means = shares.T @ X / sizes[:, None]
        covariance = (total - (means.T * sizes) @ means) / n
        floor = roundness * np.trace(covariance) / p + 1e-9 * np.trace(total) / n + 1e-100
        normals = np.linalg.solve((1 - roundness) * covariance + floor * np.eye(p), means.T)
        shares = softmax(X @ normals - (means.T * normals).sum(axis=0) / 2 + np.log(sizes), axis=1)
        found = renumber(shares.argmax(axis=1))
        if found.max() + 1 < k or objective(graph, found) > 3 * objective(graph, labels):
            return labels
    return found if objective(graph, found) < GAUSSIAN_SLACK * objective(graph, labels) else labels
