"""How many clusters there are: the number beyond which the cut rises most steeply."""

import numpy as np

from streambasis.neighbors.graph_kernels import Graph
from streambasis.neighbors.partition import n_pieces
from streambasis.neighbors.search import cuts_by_count

PATH_PULL = 0.02
FLOOR = 0.03
SLOPE = 0.15
USUAL_MOST = 60  # clusters looked for, unless the cut is still flat there


def counting_reach(n_neighbors: int, n: int) -> int:
    """Before k is known."""
    return int(min(n_neighbors, max(4, n**0.5 / 4)))


def find_count(graph: Graph, chance: float, seed: int, resolution: float = 1) -> tuple[int, float]:
    """The number, and how clearly it stands out. `chance` is a cut of data without clusters."""
    n, apart = len(graph.volume), n_pieces(graph)
    limit, most = n // 4, 2 * max(USUAL_MOST, apart)
    if limit < 3:
        return min(round(2 * resolution), n) or 1, 0.0
    while True:
        cuts = cuts_by_count(graph, min(most, limit), PATH_PULL, seed)
        scores = _knees(cuts, chance)
        k = max(int(scores.argmax()) + 1, apart)
        if most >= limit or 2 * k * max(resolution, 1) < 0.9 * most:
            break
        most = int(2 * most * max(resolution, 1))
    if resolution != 1:  # the clearest number near the one asked for
        low, high = (int(np.clip(round(k * resolution * m), 1, n)) for m in (1 / 1.2, 1.2))
        low, high = (
            (max(low, min(k + 1, high)), high)
            if resolution > 1
            else (low, max(low, min(high, k - 1)))
        )
        k = low + int(scores[low - 1 : high].argmax()) if low <= len(scores) else low
    return k, float(scores[min(k, len(scores)) - 1])


def _knees(cuts: np.ndarray, chance: float) -> np.ndarray:
    """For each k, the rise of log(cut) over the next counts, up to 2k."""
    k = np.arange(1, len(cuts) + 1)
    height = np.log(cuts + FLOOR * chance + 1e-6)
    ahead = [np.interp(np.maximum(k + 1, m * k), k, height) for m in (1, 1.3, 1.6, 2)]
    scores = np.mean(ahead, axis=0) - height + SLOPE * np.log(np.maximum(k - 1, 1)) - height / 2
    scores[0] = -np.inf
    return scores
