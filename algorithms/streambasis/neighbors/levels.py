"""How many clusters there are: the support for each number, and how well a level is found again."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import entr

from streambasis.core.agreement import agreement
from streambasis.core.threads import Map
from streambasis.neighbors.cloud import GAP, TRIAL_ROWS, Cloud
from streambasis.neighbors.cut import cut_path, objective
from streambasis.neighbors.mixing import GAIN_ROWS, Gains
from streambasis.neighbors.nearest import make_index, nearest
from streambasis.neighbors.settings import TREE, Search
from streambasis.neighbors.valleys import GROUP_ROWS
from streambasis.neighbors.views import COLUMNS

ROWS_PER_CLUSTER = 15  # at a trial's finest level, unless the input has too few
SHORT_LADDER, FALLEN = 45, 0.85  # They only save time: most data have far fewer clusters.
N_SPLITS = 2  # into halves; each costs as much as the rest of the score
# A row lies inside its cluster if five of its links stay there, and the entropy has this power.
# On the design data, 3 to 6 links and powers from 2/3 to 1 do about equally well.
LINKS, POWER = 5, 0.75
# A table's gain is divided by this power of k, which did best on the design part's tables.
COST = 2 / 3
FEW, MANY = 8, 32  # numbers tried on a table: at least, and at most
APART = 1.4  # Levels count as different if their numbers differ by this factor.
N_OTHERS = 3  # levels that are listed beside the chosen one
WINDOW = 1.2  # A resolution is met within this factor.


class Level(NamedTuple):
    n_clusters: int
    stability: float


def supports(cloud: Cloud, search: Search) -> np.ndarray:
    """For each number of clusters, at that place. Each candidate has its own measure."""
    if TREE in search.candidates and cloud.shows_outlines:
        return _drops(cloud)
    if cloud.view.name == COLUMNS:
        return _gains(cloud, search.seed)
    return graph_supports([trial_of(cloud)], search.seed)


def graph_supports(clouds: list[Cloud], seed: int, run: Map = map) -> np.ndarray:
    """The mean over some views of the same nodes, for a ladder that goes on until it falls."""
    n = len(clouds[0].points)
    most = min(n // GROUP_ROWS, max(n, TRIAL_ROWS) // ROWS_PER_CLUSTER)
    if most < 2:
        return np.array([0.0, 0.0, 1.0])
    for top in sorted({min(most, SHORT_LADDER), most}):
        support = np.mean(list(run(partial(_scores, most=top, seed=seed), clouds)), axis=0)
        if support[int(top / APART) :].max() < FALLEN * support.max():
            break
    return support


def _scores(cloud: Cloud, most: int, seed: int) -> np.ndarray:
    """How well each level is found again, times how cleanly it cuts, times how much it says."""
    counts = [2]
    while counts[-1] < most:  # Every number up to 80, and then steps of a fortieth.
        counts.append(counts[-1] + max(counts[-1] // 40, 1))
    cuts = cut_path(cloud.short_graph(), counts, seed)
    found_again = stabilities(cloud, lambda half: cut_path(half.short_graph(), counts, seed), seed)
    # At the full reach, since the short one makes any few close rows look clean.
    inside = np.array([1 - objective(cloud.graph(), labels) for labels in cuts]) ** LINKS
    entropies = np.array([entr(np.bincount(labels) / len(labels)).sum() for labels in cuts])
    support = np.zeros(counts[-1] + 1)
    support[counts] = found_again * inside * entropies**POWER + 1e-9
    return support


def best_count(support: np.ndarray, least: int) -> int:
    """The best number from `least` up."""
    return least + int(np.append(support[least:], 0).argmax())


def with_all_rows(cloud: Cloud, k: int, seed: int) -> int:
    """More rows may part clusters that a trial could not. Those splits are the cheap ones.

    So this is the knee of the total cut up to 2k clusters, if it lies beyond k.
    """
    counts, graph = np.arange(2, 2 * k + 1), cloud.graph(k)
    totals = counts * [objective(graph, each) for each in cut_path(graph, counts.tolist(), seed)]
    below_the_line = np.linspace(totals[0], totals[-1], len(counts)) - totals
    return max(int(counts[below_the_line.argmax()]), k)


def count_near(aim: float, k: int, support: np.ndarray, n: int) -> int:
    """The best number near the aim, on the aim's side of k, and at most n."""
    low, high = (int(np.clip(round(aim * each), 1, n)) for each in (1 / WINDOW, WINDOW))
    if aim > k:
        low = min(max(low, k + 1), high)
    else:
        high = max(min(high, k - 1), low)
    near = support[low : high + 1]
    return low + int(near.argmax()) if near.any() else (low + high) // 2


def other_counts(support: np.ndarray, k: int) -> list[int]:
    """A few well-supported numbers, unlike k and each other."""
    counts = np.arange(len(support))
    # A coarse level says less, which is no reason not to list it.
    merit = support / np.log(counts.clip(2))
    found = [k]
    for each in np.argsort(-merit, kind="stable"):
        if merit[each] > merit.max() / 4 and all(
            max(each / other, other / each) >= APART for other in found
        ):
            found.append(int(each))
    return sorted(found[1 : 1 + N_OTHERS])


def trial_of(cloud: Cloud, k: int = 1) -> Cloud:
    return cloud.among(np.arange(trial_size(len(cloud.points), k)))


def trial_size(n: int, k: int) -> int:
    return min(max(TRIAL_ROWS, rows_for(k)), n)


def rows_for(k: int) -> int:
    """So many that each half holds enough of each of k clusters."""
    return 2 * ROWS_PER_CLUSTER * k


def stabilities(cloud: Cloud, divide: Callable[[Cloud], list[np.ndarray]], seed: int) -> np.ndarray:
    """For each of some divisions, how well two random halves of the nodes agree on it.

    Each half is divided by itself, and every node joins its nearest node in that half.
    """
    random, found = np.random.default_rng(seed), []
    for _ in range(N_SPLITS):
        sides = []
        for nodes in np.array_split(random.permutation(len(cloud.points)), 2):
            half = cloud.among(nodes)
            homes = nearest(make_index(half.points, half.view.metric), cloud.points, 1)[0][:, 0]
            sides.append([labels[homes] for labels in divide(half)])
        found.append(list(map(agreement, *sides)))
    return np.mean(found, axis=0).clip(0, 1)


def _drops(cloud: Cloud) -> np.ndarray:
    """The tree's measure: how much more prominent the last gap taken is than the next edge."""
    prominence = np.append(cloud.tree.prominence, 0).clip(0)
    return np.append([0, 0], -np.diff(prominence / (prominence + max(GAP, cloud.chance_gap))))


def _gains(cloud: Cloud, seed: int) -> np.ndarray:
    """The mixture's measure: its gain in likelihood, for its size."""
    gains = Gains(cloud.points[cloud.some_rows(GAIN_ROWS, seed)], seed)
    support, limit = [0.0, 0.0], min(max(len(cloud.points) // 5, 2), MANY)
    while len(support) <= min(max(FEW, APART * np.argmax(support)), limit):
        support.append(max(gains.of(len(support)) / len(support) ** COST, 1e-9))
    return np.array(support)
