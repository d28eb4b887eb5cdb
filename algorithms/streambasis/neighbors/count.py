"""How many clusters there are: the number beyond which the cut rises most steeply."""

import numpy as np

from streambasis.neighbors.graph import Neighbours, make_graph, reach
from streambasis.neighbors.graph_kernels import Graph
from streambasis.neighbors.partition import n_large_pieces, n_pieces
from streambasis.neighbors.search import cuts_by_count

PATH_PULL = 0.04
AHEAD = 1.6  # the cut at k is set against those at k + 1 and at this many times k
FLOOR, GROWTH = 0.12, 0.3  # cuts under this share of chance's are alike; the share's power of k
FINER, LOWER = 0.3, 0.25  # how much a larger k counts, and a lower cut, beside the rise
FADES_AT = 5  # beyond this a larger k counts less and less
USUAL_COUNT = 10  # the first guess, at which chance's cut is measured
SUBDIVIDES = 0.1  # of chance's cut; only a lower one is reason to split separate pieces
FIRST_MOST = 50  # counts tried, before any sign that there are more
GAP = 4  # or one after which further clusters cost this many times as much
SMALL_PIECE = 20  # rows; among so few, any gap may be chance
WINDOW = 1.2  # a resolution is met within this factor


def counting_graph(neighbours: Neighbours, n_neighbors: int) -> Graph:
    """The graph while k is unknown. Many pieces at the shortest reach mean small clusters."""
    n, pieces = len(neighbours.rows), max(n_pieces(make_graph(neighbours, 3)), 1)
    return make_graph(neighbours, reach(int(min(n_neighbors, max(4, n**0.5 / 4))), n, pieces))


def find_count(graph: Graph, chance: float, seed: int) -> int:
    """The clearest number from 2 up, and no fewer than the graph has pieces."""
    limit, pieces = len(graph.volume) // 5, n_pieces(graph)
    most = max(FIRST_MOST, pieces + pieces // 4)
    if pieces > 1 and len(graph.volume) < SMALL_PIECE * pieces:
        return pieces
    while limit > 2:
        scores, cuts = _clarity(graph, min(most, limit), chance, seed)
        k = int(scores.argmax()) + 1
        if (
            k > pieces > 1
            and _only_slices(cuts, k, pieces, chance)
            and n_large_pieces(graph, pieces) > 1
        ):
            return pieces
        if most >= limit or k <= 0.7 * most or k <= pieces:
            return max(k, pieces)
        most *= 2
    return max(2, pieces)


def _only_slices(cuts: np.ndarray, k: int, pieces: int, chance: float) -> bool:
    """Whether k clusters cut the separate pieces at no real gap, as they would two long arcs."""
    further = max(k + 1, int(AHEAD * k))
    each = cuts[k - 1] / (k - pieces)  # what a cluster beyond the pieces has added to the cut
    each_further = (cuts[further - 1] - cuts[k - 1]) / (further - k)
    return each_further < GAP * each and each * max(k, USUAL_COUNT) > SUBDIVIDES * chance


def moved_count(graph: Graph, chance: float, seed: int, k: int, resolution: float) -> int:
    """The clearest number near k·resolution, on that side of k."""
    n = len(graph.volume)
    low, high = (int(np.clip(round(k * resolution * m), 1, n)) for m in (1 / WINDOW, WINDOW))
    low, high = (min(k + 1, high), high) if low <= k < high else (low, high)
    high = max(low, min(high, k - 1)) if resolution < 1 else high
    if low == high or AHEAD * high >= n:
        return (low + high) // 2
    return low + int(_clarity(graph, high, chance, seed)[0][low - 1 :].argmax())


def _clarity(graph: Graph, most: int, chance: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The score of each k up to `most`, and the cuts, each at place k − 1."""
    cuts = cuts_by_count(graph, int(AHEAD * most) + 1, PATH_PULL, seed)
    k = np.arange(1, len(cuts) + 1)
    floor = FLOOR * chance * (k / USUAL_COUNT) ** GROWTH + 1e-9
    height = np.log(cuts + floor)
    ahead = [np.log(np.interp(np.maximum(k + 1, m * k), k, cuts) + floor) for m in (1, AHEAD)]
    finer = -np.log(1 / np.maximum(k - 1, 1) + 1 / FADES_AT)
    scores = np.mean(ahead, axis=0) - height + FINER * finer - LOWER * height
    scores[0] = -np.inf
    return scores[:most], cuts
