"""The cut: the k clusters that the fewest links leave. Coarsen, join, and refine on the way back.

The objective is Shi and Malik's (2000), the multilevel scheme that of Dhillon, Guan and Kulis
(2007), and the coarsening that of Blondel et al. (2008).
"""

from collections.abc import Sequence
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

# The plain normalized cut spends clusters on a few outliers, so there is a pull to equal sizes.
# This strength was the best on the panel's design part.
PULL = 0.07
# Beside a far lower cut it can split a large class, as on CellBench's lines and on moving bodies.
# So a pull as weak as that cut takes over, if it brings the cut down to this share.
WEAK_SHARE = 0.75
# Of the coarsening, for each cluster wanted. They double from under one to over two groups each.
RESOLUTIONS = (0.3, 0.6, 1.2, 2.4)
# To save time, larger graphs are searched among groups of nodes: in a trial, and in the end.
GROUPED_ABOVE, THOROUGH_NODES = 1000, 20_000
Level = tuple[Graph, np.ndarray]  # a graph, and each node's place in the next coarser one


class Cut(NamedTuple):
    objective: float
    labels: np.ndarray


def objective(graph: Graph, labels: np.ndarray, pull: float = 0.0) -> float:
    """The mean over clusters of 1 − assoc / (vol + pull/k); at 0, the normalized cut over k."""
    assoc, volume, _ = totals(graph, labels)
    return max(1 - float(np.mean(assoc / (volume + pull / len(volume)))), 0.0)


def cut_graph(graph: Graph, k: int, seed: int, run: Map = map) -> np.ndarray:
    """The lowest cut into clusters of like size, unless unequal ones are much cleaner."""
    is_thorough = len(graph.volume) <= THOROUGH_NODES
    levels, top = ([], graph) if is_thorough else _grouped(graph, k, seed)
    n_starts = 8 if is_thorough else 4
    pull, labels = PULL, lowest_cut(top, k, PULL, seed, n_starts, run).labels
    if 1e-9 < (cut := objective(top, labels)) < PULL:
        unequal = lowest_cut(top, k, cut, seed, n_starts // 2, run).labels
        if objective(top, unequal) < WEAK_SHARE * cut:
            pull, labels = cut, unequal
    return _on_nodes(graph, levels, top, labels, pull / k, seed) if levels else labels


def trial_cut(graph: Graph, k: int, seed: int, n_starts: int = 2) -> np.ndarray:
    """A search among groups of some ten nodes, which costs a fraction, refined node by node."""
    levels, top = _grouped(graph, k, seed)
    labels = lowest_cut(top, k, PULL, seed, n_starts).labels
    return _on_nodes(graph, levels, top, labels, PULL / k, seed)


def _on_nodes(
    graph: Graph, levels: list[Level], top: Graph, labels: np.ndarray, pull: float, seed: int
) -> np.ndarray:
    found = descend(levels, top, labels, pull)
    if levels:  # Grouped anew within the clusters, other groups get to move.
        found = _crossed(graph, found, found, pull, np.random.default_rng(seed))
    return found.labels


def cut_path(graph: Graph, counts: Sequence[int], seed: int) -> list[np.ndarray]:
    """A cut for each of these rising numbers of clusters.

    Each comes from the next finer one. A new search corrects the path whenever a third are gone.
    """
    levels, graph = _grouped(graph, counts[-1], seed)
    groups = levels[0][1] if levels else slice(None)
    found, best, due = [], None, counts[-1]
    for k in reversed(counts):
        if best is not None:
            labels = _joined(contract(graph, best.labels), k, PULL / k)[best.labels]
            best = Cut(1 - refine(graph, labels, PULL / k), labels)
        if best is None or k <= due:
            new, due = lowest_cut(graph, k, PULL, seed, 1), 2 * k // 3
            best = new if best is None or new.objective < best.objective else best
        found.append(best.labels[groups])
    return found[::-1]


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


def _grouped(graph: Graph, k: int, seed: int) -> tuple[list[Level], Graph]:
    random, anywhere = np.random.default_rng(seed), np.zeros(len(graph.volume), np.int32)
    return _coarsen(graph, 3 * k, 10 * k, anywhere, random, depth=len(anywhere) > GROUPED_ABOVE)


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
        order = np.arange(n) if n > THOROUGH_NODES else random.permutation(n)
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
