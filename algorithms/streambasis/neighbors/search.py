"""The search for the k clusters with the lowest cut: coarsen, join, and refine on the way back.

The objective is Shi and Malik's (2000), the multilevel scheme that of Dhillon, Guan and Kulis
(2007), and the coarsening that of Blondel et al. (2008).
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from streambasis.core.threads import Map, blocks
from streambasis.neighbors.graph_kernels import (
    Graph,
    communities,
    contract,
    join,
    refine,
    renumber,
    totals,
)

RESOLUTIONS = (0.3, 0.6, 1.2, 2.4)  # of the coarsening, for each cluster wanted
GROUPED_ABOVE, IN_ORDER_ABOVE = 1000, 20_000  # nodes
Level = tuple[Graph, np.ndarray]  # a graph, and each node's place in the next coarser one


class Cut(NamedTuple):
    objective: float
    labels: np.ndarray


def objective(graph: Graph, labels: np.ndarray, pull: float = 0.0) -> float:
    """The mean over clusters of 1 − assoc / (vol + pull/k); at 0, the normalized cut over k."""
    assoc, volume, _ = totals(graph, labels)
    return max(1 - float(np.mean(assoc / (volume + pull / len(volume)))), 0.0)


def lowest_cut(
    graph: Graph, k: int, pull: float, seed: int, n_starts: int = 4, run: Map = map
) -> Cut:
    """The best of many tries, improved by what the runners-up found."""
    n, tau = len(graph.volume), pull / k
    anywhere = np.zeros(n, np.int32)

    def start(number: int) -> list[Cut]:
        """The finest level is most of the work, so a try at each resolution shares it."""
        random = np.random.default_rng([seed, number])
        finest, middle = _coarsen(graph, k, RESOLUTIONS[-1] * k, anywhere, random, depth=1)
        cuts = []
        for resolution in RESOLUTIONS:
            levels, top = _coarsen(middle, k, resolution * k, anywhere, random)
            if number and not levels:  # nothing was left to chance, so the tries would be alike
                labels = (random.permutation(len(top.volume)) % k).astype(np.int32)
                cuts.append(descend(finest, top, labels, tau))
            cuts.append(descend(finest + levels, top, _joined(top, k, tau), tau))
        return cuts

    cuts = [cut for some in run(start, range(n_starts)) for cut in some]
    best, *others = sorted(cuts, key=lambda cut: cut.objective)

    def cross(first: Cut, place: int) -> Cut:
        random = np.random.default_rng([seed, n_starts + place])
        return _crossed(graph, first, others[place], tau, random)

    for pair in blocks(min(2 * n_starts - 2, n_starts + 2) or 1, 2):  # two at a time, for threads
        found = run(partial(cross, best), range(pair.start, pair.stop))
        best = min(found, key=lambda cut: cut.objective)
    return best


def grouped(graph: Graph, k: int, seed: int) -> tuple[list[Level], Graph]:
    """A smaller graph of groups of some ten nodes, in which a search costs a fraction."""
    random, anywhere = np.random.default_rng(seed), np.zeros(len(graph.volume), np.int32)
    return _coarsen(graph, 3 * k, 10 * k, anywhere, random, depth=len(anywhere) > GROUPED_ABOVE)


def quick_cut(graph: Graph, k: int, pull: float, seed: int) -> Cut:
    """One start among the groups, refined node by node."""
    levels, coarse = grouped(graph, k, seed)
    return descend(levels, coarse, lowest_cut(coarse, k, pull, seed, 1).labels, pull / k)


def polished(graph: Graph, cut: Cut, pull: float, seed: int) -> Cut:
    """Group the nodes anew within the clusters, so that other groups get to move."""
    return _crossed(graph, cut, cut, pull / (cut.labels.max() + 1), np.random.default_rng(seed))


def _crossed(graph: Graph, best: Cut, other: Cut, tau: float, random: np.random.Generator) -> Cut:
    """Search among the pieces on which two cuts agree, so that each can lend the other a part."""
    k = int(best.labels.max()) + 1
    _, pieces = np.unique(best.labels.astype(np.int64) * k + other.labels, return_inverse=True)
    levels, top = _coarsen(graph, k, 0.6 * k, pieces.astype(np.int32), random)
    inherited = best.labels
    for _, parents in levels:
        inherited = _lifted(inherited, parents)
    found = (descend(levels, top, each, tau) for each in (inherited.copy(), _joined(top, k, tau)))
    return min(best, *found, key=lambda cut: cut.objective)


def _coarsen(
    graph: Graph,
    k: int,
    resolution: float,
    within: np.ndarray,
    random: np.random.Generator,
    depth: int = 30,
) -> tuple[list[Level], Graph]:
    """Louvain's levels, until nothing moves or fewer than k nodes would remain."""
    levels: list[Level] = []
    while len(levels) < depth:
        n = len(graph.volume)
        # So many nodes are rows, which come in random order; in it their links are read fastest.
        order = np.arange(n) if n > IN_ORDER_ABOVE else random.permutation(n)
        parents = communities(graph, float(resolution), within, order)
        if parents.max() + 1 < k and n > 8 * k:  # joining so many nodes one by one is slow
            resolution *= 2
            continue
        if not k <= parents.max() + 1 < n:
            break
        levels.append((graph, parents))
        graph, within = contract(graph, parents), _lifted(within[:n], parents)
    return levels, graph


def _lifted(labels: np.ndarray, parents: np.ndarray) -> np.ndarray:
    coarse = np.empty(parents.max() + 1, np.int32)
    coarse[parents] = labels
    return coarse


def _joined(graph: Graph, k: int, tau: float) -> np.ndarray:
    labels = join(graph, k, tau)
    volumes = np.bincount(labels, graph.volume)
    if len(volumes) == k:
        return labels
    # More than k separate pieces: any grouping cuts nothing, so even out the volumes.
    groups, filled = np.empty(len(volumes), np.int32), np.zeros(k)
    for piece in np.argsort(-volumes, kind="stable"):
        groups[piece] = filled.argmin()
        filled[groups[piece]] += volumes[piece]
    return renumber(groups[labels])


def descend(levels: list[Level], top: Graph, labels: np.ndarray, tau: float) -> Cut:
    worth = refine(top, labels, tau)
    for graph, parents in reversed(levels):
        labels = labels[parents]
        worth = refine(graph, labels, tau)
    return Cut(1 - worth, labels)


class Path(NamedTuple):
    """A partition for each number of clusters, at place k − 1, of small groups of nodes."""

    groups: np.ndarray  # of each node
    labels: list[np.ndarray]  # of each group
    cuts: np.ndarray


def _small_groups(graph: Graph, most: int, seed: int) -> tuple[np.ndarray, Graph]:
    """Each node's group, and their graph. A large one is coarsened until a path is cheap."""
    random, groups = np.random.default_rng(seed), np.arange(len(graph.volume))
    resolution, is_large = 10.0 * most, len(groups) > IN_ORDER_ABOVE
    while True:
        anywhere = np.zeros(len(graph.volume), np.int32)
        levels, graph = _coarsen(graph, 3 * most, resolution, anywhere, random, depth=1)
        groups = levels[0][1][groups] if levels else groups
        if not (is_large and levels and len(graph.volume) > 20 * most):
            return groups, graph
        resolution /= 2


def cut_path(graph: Graph, most: int, pull: float, seed: int) -> Path:
    """Each partition comes from the next finer one; a new search now and then corrects the path."""
    groups, coarse = _small_groups(graph, most, seed)
    whole = np.zeros(len(coarse.volume), np.int32)
    found, best, due = [whole] * most, Cut(np.inf, whole), most
    for k in range(most, 1, -1):
        if k < most:
            labels = _joined(contract(coarse, best.labels), k, pull / k)[best.labels]
            best = Cut(1 - refine(coarse, labels, pull / k), labels)
        if k <= due:
            best = min(best, lowest_cut(coarse, k, pull, seed, 1), key=lambda cut: cut.objective)
            due = int(k / 1.25)
        found[k - 1] = best.labels
    return Path(groups, found, np.array([objective(coarse, labels) for labels in found]))
