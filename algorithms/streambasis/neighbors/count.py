"""How many clusters there are. Each candidate has its own measure of support for a number."""

import numpy as np
from scipy import sparse

from streambasis.neighbors.cloud import GAP, Cloud
from streambasis.neighbors.graph import reach, short_reach
from streambasis.neighbors.graph_kernels import Graph
from streambasis.neighbors.mixing import GAIN_ROWS, Gains, leading
from streambasis.neighbors.search import Path, cut_path
from streambasis.neighbors.settings import TREE, Search, Verdict
from streambasis.neighbors.views import COLUMNS

USUAL_COUNT = 10  # the first guess, at which chance's cut is measured
PATH_PULL = 0.04
AHEAD = 1.6  # the cut at k is set against those at k + 1 and at this many times k
FLOOR, GROWTH = 0.12, 0.3  # cuts under this share of chance's are alike; the share's power of k
COST = 2 / 3  # what k clusters explain is divided by this power of k
SPREAD = 0.3  # the weight of the spread that the clusters explain, beside the rise of the cut
FIRST_MOST, FEW = 50, 8  # numbers tried on the graph and on a table, before any sign of more
FLAT = 0.95  # supports within this share of the best are alike
WINDOW = 1.2  # a resolution is met within this factor
N_OTHERS, WIDER = 3, 1.5  # gaps this much more prominent than the next make a coarser level


def find_count(cloud: Cloud, verdict: Verdict, search: Search) -> tuple[int, list[int]]:
    """The number with the most support, or the best near a multiple of it; and a few others."""
    support = supports(cloud, verdict, search) if verdict.clear else np.zeros(1)
    k = int(support.argmax()) + 1
    k = k if search.resolution == 1 else _at_resolution(cloud, verdict, search, k)
    return k, other_counts(cloud, support, k)


def _at_resolution(cloud: Cloud, verdict: Verdict, search: Search, k: int) -> int:
    aim, n = k * search.resolution, len(cloud.points)
    low, high = (int(np.clip(round(aim * each), 1, n)) for each in (1 / WINDOW, WINDOW))
    if search.resolution > 1:
        low = min(max(low, k + 1), high)
    else:
        high = max(min(high, k - 1), low)
    if low == high or AHEAD * high >= n:
        return (low + high) // 2
    return low + int(_smooth_supports(cloud, verdict, search, high)[low - 1 :].argmax())


def other_counts(cloud: Cloud, support: np.ndarray, k: int) -> list[int]:
    """A few numbers but k: those of the widest gaps, then those with more support than the next."""
    padded = np.pad(support, 1)
    peaks = np.flatnonzero((support > padded[:-2]) & (support >= padded[2:]))
    peaks = peaks[support[peaks] > support.max() / 2]
    gaps = cloud.tree.prominence[: cloud.n_gaps + 1]
    wider = np.flatnonzero(gaps[:-1] > WIDER * gaps[1:]) + 2
    found = dict.fromkeys([*wider, *peaks[np.argsort(-support[peaks])] + 1])
    return sorted([int(each) for each in found if each != k][:N_OTHERS])


def supports(cloud: Cloud, verdict: Verdict, search: Search) -> np.ndarray:
    """For each number of clusters, at place k − 1. One cluster has none."""
    n_gaps = cloud.n_gaps if TREE in search.candidates else 0
    if TREE in search.candidates and cloud.shows_outlines:
        return drops(cloud)
    limit = max(len(cloud.points) // 5, 2, n_gaps + 1)
    most = FEW if cloud.view.name == COLUMNS else max(FIRST_MOST, int(AHEAD * n_gaps))
    while True:
        support = _smooth_supports(cloud, verdict, search, min(most, limit))
        support[:n_gaps] = 0
        may_be_more = verdict.deep or most < FIRST_MOST / 2
        # Far under the true number the support is flat, and where it peaks is chance.
        level = support.max() * (FLAT if verdict.deep else 1)
        has_fallen = np.flatnonzero(support >= level)[-1] < 0.7 * most
        if most >= limit or has_fallen or not may_be_more:
            return support
        most *= 2


def counting_graph(cloud: Cloud, n_neighbors: int) -> Graph:
    n = len(cloud.points)
    return cloud.graph(reach(short_reach(n, n_neighbors), n, cloud.n_gaps + 1))


def drops(cloud: Cloud) -> np.ndarray:
    """The tree's measure: how much more prominent the last gap taken is than the next edge."""
    prominence = np.append(cloud.tree.prominence, 0).clip(0)
    return np.append(0, -np.diff(prominence / (prominence + max(GAP, cloud.chance_gap))))


def _smooth_supports(cloud: Cloud, verdict: Verdict, search: Search, most: int) -> np.ndarray:
    ks = np.arange(1, most + 1)
    if cloud.view.name == COLUMNS:
        gains = Gains(cloud.points[cloud.some_rows(GAIN_ROWS, search.seed)], search.seed)
        support = np.array([0, *map(gains.of, ks[1:])]) / ks**COST
    else:
        graph = counting_graph(cloud, search.n_neighbors)
        further = min(int(AHEAD * most) + 1, len(cloud.points))
        path = cut_path(graph, further, PATH_PULL, search.seed)
        support = _rises(path.cuts, verdict.chance)[:most]
        if cloud.has_means:
            explained, gain = _fits(cloud, path, most)
            trusts_cut = verdict.deep or gain.max() <= 0
            support *= (explained / ks**COST) ** SPREAD if trusts_cut else gain / ks**COST
    return np.append(0, support[1:].clip(1e-9))


def _rises(cuts: np.ndarray, chance: float) -> np.ndarray:
    """The cut's measure: by what factor further clusters would raise it."""
    k = np.arange(1, len(cuts) + 1)
    floor = FLOOR * chance * (k / USUAL_COUNT) ** GROWTH + 1e-9
    next_, later = (np.interp(np.maximum(k + 1, m * k), k, cuts) + floor for m in (1, AHEAD))
    return np.sqrt(next_ * later) / (cuts + floor)


def _fits(cloud: Cloud, path: Path, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The share of the variance that each partition explains, and its gain in likelihood.

    The likelihood is that of Gaussians with one covariance, which needs only the clusters' means.
    """
    points = leading(cloud.points, cloud.points[:GAIN_ROWS]).astype(np.float64)
    points = (points - cloud.weights @ points / cloud.weights.sum()) * cloud.weights[:, None]
    total = points.T @ (points / cloud.weights[:, None])
    ridge = 1e-6 * np.trace(total) * np.eye(len(total))
    sums = _sums(np.column_stack([cloud.weights, points]), path.groups)
    explained, gain = np.zeros((2, most))
    for place, labels in enumerate(path.labels[1:most], 1):
        own = _sums(sums, labels)
        between, shares = own[:, 1:].T @ (own[:, 1:] / own[:, :1]), own[:, 0] / own[:, 0].sum()
        explained[place] = np.trace(between) / np.trace(total)
        before, after = np.linalg.slogdet([total + ridge, total - between + ridge]).logabsdet
        gain[place] = (before - after) / 2 + shares @ np.log(shares)
    return explained, gain


def _sums(rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return sparse.csr_array((np.ones(len(rows)), (labels, np.arange(len(rows))))) @ rows
