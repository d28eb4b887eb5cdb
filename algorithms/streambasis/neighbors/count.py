"""How many clusters there are: the number beyond which the cut rises most steeply."""

import numpy as np

from streambasis.neighbors.graph_kernels import Graph
from streambasis.neighbors.partition import n_pieces
from streambasis.neighbors.search import cuts_by_count

PATH_PULL = 0.04
AHEAD = 1.6  # the cut at k is set against those at k + 1 and at this many times k
FLOOR = 0.07  # of the cut that chance gives; lower cuts are all about as good
FINER, LOWER = 0.2, 0.25  # how much a larger k counts, and a lower cut, beside the rise
FIRST_MOST = 50  # counts tried, before any sign that there are more
WINDOW = 1.2  # a resolution is met within this factor


def counting_reach(n_neighbors: int, n: int) -> int:
    """The graph's reach while k is unknown."""
    return int(min(n_neighbors, max(4, n**0.5 / 4)))


def find_count(graph: Graph, chance: float, seed: int) -> int:
    """The clearest number from 2 up, and no fewer than the graph has pieces."""
    limit, pieces = len(graph.volume) // 5, n_pieces(graph)
    most = max(FIRST_MOST, pieces + pieces // 4)
    while limit > 2:
        k = int(_clarity(graph, min(most, limit), chance, seed).argmax()) + 1
        if most >= limit or k <= 0.7 * most or k <= pieces:
            return max(k, pieces)
        most *= 2
    return max(2, pieces)


def moved_count(graph: Graph, chance: float, seed: int, k: int, resolution: float) -> int:
    """The clearest number near k·resolution, on that side of k."""
    n = len(graph.volume)
    low, high = (int(np.clip(round(k * resolution * m), 1, n)) for m in (1 / WINDOW, WINDOW))
    low, high = (min(k + 1, high), high) if low <= k < high else (low, high)
    high = max(low, min(high, k - 1)) if resolution < 1 else high
    if low == high or AHEAD * high >= n:
        return (low + high) // 2
    return low + int(_clarity(graph, high, chance, seed)[low - 1 :].argmax())


def _clarity(graph: Graph, most: int, chance: float, seed: int) -> np.ndarray:
    """A score for each k up to `most`, at place k − 1."""
    cuts = cuts_by_count(graph, int(AHEAD * most) + 1, PATH_PULL, seed)
    k, height = np.arange(1, len(cuts) + 1), np.log(cuts + FLOOR * chance + 1e-9)
    ahead = [np.interp(np.maximum(k + 1, m * k), k, height) for m in (1, AHEAD)]
    scores = np.mean(ahead, axis=0) - height + FINER * np.log(np.maximum(k - 1, 1)) - LOWER * height
    scores[0] = -np.inf
    return scores[:most]
