"""From a graph to k clusters: the lowest cut, and the cases in which that is not the answer."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import softmax
from sklearn.cluster import KMeans

from streambasis.core.threads import Map
from streambasis.neighbors.graph_kernels import Graph, renumber
from streambasis.neighbors.nearest import make_index, nearest
from streambasis.neighbors.search import lowest_cut, objective
from streambasis.neighbors.views import cluster_means

# The plain normalized cut spends clusters on a few outliers, so there is a pull to equal sizes.
PULL = 0.07
WEAK_PULL, WEAK_SHARE = 0.015, 0.75  # a weaker one must bring the cut down to this share
FAINT_PULL, FAINT_SHARE, CLEAN = 0.002, 0.2, 0.005  # and a faint one must also end this low
GAUSSIAN_SLACK = 1.5


def cut_graph(
    graph: Graph, k: int, seed: int, n_starts: int, run: Map = map, weak: bool = True
) -> np.ndarray:
    """The lowest cut into clusters of like size, unless unequal ones are much cleaner."""
    labels = lowest_cut(graph, k, PULL, seed, n_starts, run).labels
    for pull, share, most in [(WEAK_PULL, WEAK_SHARE, 1)] * weak + [
        (FAINT_PULL, FAINT_SHARE, CLEAN)
    ]:
        if (cut := objective(graph, labels)) < 1e-9:
            break
        other = lowest_cut(graph, k, pull, seed, -(-n_starts // 2), run).labels
        if objective(graph, other) < min(share * cut, most):
            labels = other
    return labels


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
        groups = KMeans(k, n_init=10, random_state=seed)
        return renumber(
            groups.fit_predict(cluster_means(points, pieces), sample_weight=sizes)[pieces]
        )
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
