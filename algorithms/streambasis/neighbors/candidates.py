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
    """The tree if gaps part the clusters, else the cut if it is deep, else the mixture.

    Where the mixture cuts almost as few links, the clusters are round and it draws better borders.
    """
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
        may_be_round = cloud.shows_outlines and objective(graph, labels) > 1e-9
    else:
        name, labels = CUT, cut_graph(graph, k, search.seed, run)
        labels = place_strays(graph, labels, cloud.points, cloud.view.metric)
        # The pull to equal sizes may have split one large group and joined two small ones.
        is_slight = cloud.has_means and 1e-9 < (cut := objective(graph, labels)) < SLIGHT
        may_be_round = is_slight and objective(graph, cloud.tree.labels(k)) < cut
    if may_be_round and MIXTURE in allowed:
        other = cloud.tree.labels(k) if name == CUT else trial_cut(graph, k, search.seed)
        starts = [labels] if has_gaps else [labels, other]
        rounded = mixture_labels(cloud, k, starts, search.seed, n_starts=0)
        short = counting_graph(cloud, search.n_neighbors)
        if rounded is not None and objective(short, rounded) < CLOSE * objective(short, labels):
            return MIXTURE, rounded
    return name, labels
