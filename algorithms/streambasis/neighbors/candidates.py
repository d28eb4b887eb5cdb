"""The rule that chooses among the tree, the cut and the mixture."""

import numpy as np

from streambasis.core.threads import Map
from streambasis.neighbors.cloud import Cloud
from streambasis.neighbors.count import counting_graph
from streambasis.neighbors.graph_kernels import Graph
from streambasis.neighbors.mixing import mixture_labels
from streambasis.neighbors.partition import cut_graph, place_strays, trial_cut
from streambasis.neighbors.search import objective
from streambasis.neighbors.settings import CUT, MIXTURE, TREE, Search, Verdict

CLOSE = 1.5  # times the cut of the tree's or the cut's own clusters
SLIGHT = 0.01  # a cut so low says little about which groups belong together


def best_candidate(
    cloud: Cloud, graph: Graph, k: int, verdict: Verdict, search: Search, run: Map
) -> tuple[str, np.ndarray]:
    """The tree if gaps part the clusters, else the cut if it is deep, else the mixture."""
    has_gaps = cloud.n_gaps >= k - 1
    suits = {
        TREE: has_gaps or (cloud.shows_outlines and verdict.clear),
        CUT: verdict.deep or not cloud.has_means,
        MIXTURE: True,
    }
    allowed = [name for name in suits if name in search.candidates]
    name = next((name for name in allowed if suits[name]), allowed[-1])
    if name == MIXTURE:
        starts = [trial_cut(graph, k, search.seed), cloud.tree.labels(k)]
        if (found := mixture_labels(cloud, k, starts, search.seed)) is not None:
            return MIXTURE, found
    if name == TREE:
        labels = cloud.tree.labels(k)
        if MIXTURE not in allowed or not cloud.shows_outlines or objective(graph, labels) <= 1e-9:
            return TREE, labels
        starts = [labels] if has_gaps else [labels, trial_cut(graph, k, search.seed)]
        return _rounded(cloud, k, starts, search) or (TREE, labels)
    labels = cut_graph(graph, k, search.seed, run)
    labels = place_strays(graph, labels, cloud.points, cloud.view.metric)
    if MIXTURE in allowed and cloud.has_means and 1e-9 < (cut := objective(graph, labels)) < SLIGHT:
        # The pull to equal sizes may have split one large group and joined two small ones.
        by_tree = cloud.tree.labels(k)
        if objective(graph, by_tree) < cut:
            starts = [labels] if has_gaps else [labels, by_tree]
            return _rounded(cloud, k, starts, search) or (CUT, labels)
    return CUT, labels


def _rounded(
    cloud: Cloud, k: int, starts: list[np.ndarray], search: Search
) -> tuple[str, np.ndarray] | None:
    """The mixture's clusters, if they cut almost as few links as the first start does.

    The clusters are then round, and the mixture draws better borders between them.
    """
    labels = mixture_labels(cloud, k, starts, search.seed, n_starts=0)
    short = counting_graph(cloud, search.n_neighbors)
    if labels is not None and objective(short, labels) < CLOSE * objective(short, starts[0]):
        return MIXTURE, labels
    return None
