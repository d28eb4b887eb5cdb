"""The rule that chooses among the tree, the cut and the mixture."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from streambasis.core.threads import Map
from streambasis.neighbors.cloud import FLOOR, Cloud
from streambasis.neighbors.cut import cut_graph, objective, trial_cut
from streambasis.neighbors.graph_kernels import Graph
from streambasis.neighbors.mixing import mixture_labels
from streambasis.neighbors.nearest import make_index, nearest
from streambasis.neighbors.settings import CUT, MIXTURE, TREE, Search, Verdict
from streambasis.neighbors.views import COLUMNS

# On the design part's shapes, a mixture's borders cross under this many times the tree's links
# where the groups are round, and more where they are not.
CLOSE = 1.5
FAR = 2.0  # times the cut's links; the mixtures that do well on the design part cross fewer
N_STARTS = 3  # of the mixture, from each kind of k-means


def divide(
    cloud: Cloud, k: int, verdict: Verdict, search: Search, run: Map = map, is_trial: bool = False
) -> tuple[str, np.ndarray]:
    """The tree if gaps part the clusters, else the cut if it is deep, else the mixture."""
    n, seed, n_starts = len(cloud.points), search.seed, 1 if is_trial else N_STARTS
    if k in (1, n):
        return TREE if k > 1 else search.candidates[-1], np.arange(n) % k
    suits = {
        TREE: cloud.n_gaps >= k - 1 or (cloud.shows_outlines and verdict.clear),
        CUT: verdict.deep or not cloud.has_means,
        MIXTURE: True,
    }
    allowed = [name for name in suits if name in search.candidates]
    name = next((name for name in allowed if suits[name]), allowed[-1])
    if name == TREE:
        labels, graph = cloud.tree.labels(k), cloud.short_graph(k)
        # Where round groups touch, a mixture draws better borders between them.
        if MIXTURE in allowed and cloud.has_means and (cut := objective(graph, labels)) > 1e-9:
            rounded = mixture_labels(cloud, k, labels, seed, n_starts)
            if rounded is not None and objective(graph, rounded) < CLOSE * cut:
                return MIXTURE, rounded
        return TREE, labels
    graph = cloud.graph(k)
    if name == MIXTURE:
        found = mixture_labels(cloud, k, start := trial_cut(graph, k, seed), seed, n_starts)
        # A mixture can put a wide cluster around a narrow one, which no neighbours bear out.
        may_object = CUT in allowed and cloud.view.name != COLUMNS and cloud.n_apart != k
        limit = FAR * (objective(graph, start) + FLOOR) if may_object else np.inf
        if found is not None and objective(graph, found) < limit:
            return MIXTURE, found
    labels = trial_cut(graph, k, seed) if is_trial else cut_graph(graph, k, seed, run)
    return CUT, _place_pieces(graph, labels, cloud.points, cloud.view.metric)


def _place_pieces(graph: Graph, labels: np.ndarray, points: np.ndarray, metric: str) -> np.ndarray:
    """A piece with no link to the rest costs nothing in any cluster, so distance must place it."""
    n, k = len(labels), labels.max() + 1
    links = sparse.csr_array((graph.weights, graph.targets, graph.starts), (n, n))
    pieces = connected_components(links, connection="strong")[1]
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
