"""The compiled moves of the search for a low cut.

A cluster c is worth assoc(c) / (vol(c) + τ): the weight inside it over the sum of its degrees.
The search raises the total worth, which at τ = 0 is k less the normalized cut.
Each move is a function that makes the arrays, and a kernel that fills them.
"""

from typing import NamedTuple

import numpy as np

from streambasis.core.compiling import NO_ALLOCATION, kernel, part_of_kernel

_SWEEPS = 2  # further ones move few nodes, and refining moves those anyway
_GAIN = 1e-12  # a move must gain more than rounding could, or two moves might undo each other


class Graph(NamedTuple):
    """A symmetric graph in CSR form, whose volumes sum to 1. A node may stand for many rows."""

    starts: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    inner: np.ndarray  # the weight inside each node, in both directions
    volume: np.ndarray


class _Links(NamedTuple):
    """Room to add up weights by group: `weight` is 0 but at the groups listed in `groups`."""

    weight: np.ndarray
    groups: np.ndarray


def _links(n_groups: int) -> _Links:
    return _Links(np.zeros(n_groups), np.empty(n_groups + 1, np.int32))


@part_of_kernel
def _gather(graph: Graph, node: int, labels: np.ndarray, links: _Links, count: int) -> int:
    """Add a node's edges to `links`, which lists `count` groups. Returns the new count."""
    # Unsigned indices spare the checks for negative ones, in the loop that takes most of the time.
    for edge in range(np.uint64(graph.starts[node]), np.uint64(graph.starts[node + 1])):
        group = np.uint32(labels[np.uint32(graph.targets[edge])])
        links.groups[np.uint64(count)] = group
        count += links.weight[group] == 0
        links.weight[group] += graph.weights[edge]
    return count


@kernel(**NO_ALLOCATION)
def add_weights(squares: np.ndarray, count: int, weights: np.ndarray) -> None:
    """Those of Nie, Wang and Huang (2014) for the `count` nearest, with a floor for ties."""
    for node in range(len(squares)):
        beyond, total = np.float64(squares[node, min(count, squares.shape[1] - 1)]), 0.0
        for place in range(count):
            total += beyond - squares[node, place]
        floor = 1e-3 * total / count + 1e-100
        for place in range(count):
            weights[node, place] += (beyond - squares[node, place] + floor) / (
                total + count * floor
            )


def symmetric(targets: np.ndarray, weights: np.ndarray, volume: np.ndarray) -> Graph:
    """The graph in which each node's links to its row of `targets` count in both directions."""
    n, size = len(targets), 2 * targets.size
    starts = np.append(0, np.cumsum(np.bincount(targets.ravel(), minlength=n)))
    edges = np.empty(size, np.int32), np.empty(size)
    graph = Graph(np.zeros(n + 1, np.int64), *edges, volume.copy(), volume)
    incoming = np.empty(size // 2, np.int32), np.empty(size // 2)
    _symmetric(targets, weights, starts, *incoming, graph, _links(n))
    return graph._replace(targets=edges[0][: graph.starts[n]], weights=edges[1][: graph.starts[n]])


@kernel(**NO_ALLOCATION)
def _symmetric(
    targets: np.ndarray,
    weights: np.ndarray,
    ends: np.ndarray,  # They start as the places at which each node's incoming links begin.
    sources: np.ndarray,
    incoming: np.ndarray,
    graph: Graph,
    links: _Links,
) -> None:
    for node in range(len(targets)):
        for place in range(targets.shape[1]):
            slot = ends[targets[node, place]]
            sources[slot], incoming[slot] = node, weights[node, place]
            ends[targets[node, place]] += 1
    size = 0
    for node in range(len(targets)):
        for place in range(targets.shape[1]):
            links.weight[targets[node, place]] = weights[node, place]
        for slot in range(ends[node - 1] if node else 0, ends[node]):
            other = sources[slot]
            graph.targets[size], graph.weights[size] = other, incoming[slot] + links.weight[other]
            # So the volume less the weight inside a cluster is still the weight that is cut.
            graph.inner[node] -= graph.weights[size]
            size, links.weight[other] = size + (graph.weights[size] > 0), 0.0
        for place in range(targets.shape[1]):
            other = targets[node, place]
            graph.targets[size], graph.weights[size] = other, links.weight[other]
            graph.inner[node] -= graph.weights[size]
            size, links.weight[other] = size + (graph.weights[size] > 0), 0.0
        graph.starts[node + 1] = size


def renumber(labels: np.ndarray) -> np.ndarray:
    """The same groups, numbered from 0 in the order of their first nodes."""
    labels = labels.astype(np.int32)
    _renumber(labels, np.full(labels.max() + 1, -1))
    return labels


@kernel(**NO_ALLOCATION)
def _renumber(labels: np.ndarray, numbers: np.ndarray) -> None:
    count = 0
    for node in range(len(labels)):
        if numbers[labels[node]] < 0:
            numbers[labels[node]], count = count, count + 1
        labels[node] = numbers[labels[node]]


def communities(
    graph: Graph, resolution: float, within: np.ndarray, order: np.ndarray
) -> np.ndarray:
    """One level of Louvain's method. No community spans two values of `within`."""
    labels = np.arange(len(order), dtype=np.int32)
    _communities(graph, resolution, within, order, labels, graph.volume.copy(), _links(len(order)))
    return renumber(labels)


@kernel(**NO_ALLOCATION)
def _communities(
    graph: Graph,
    resolution: float,
    within: np.ndarray,
    order: np.ndarray,
    labels: np.ndarray,
    volume: np.ndarray,
    links: _Links,
) -> None:
    for _ in range(_SWEEPS):
        for node in order:
            own, price = labels[node], resolution * graph.volume[node]
            count = _gather(graph, node, labels, links, 0)
            volume[own] -= graph.volume[node]
            best, most = own, links.weight[own] - price * volume[own]
            for place in range(count):
                group = links.groups[place]
                gain = links.weight[group] - price * volume[group]
                if gain > most and within[group] == within[node]:
                    best, most = group, gain
                links.weight[group] = 0
            labels[node] = best
            volume[best] += graph.volume[node]


def contract(graph: Graph, labels: np.ndarray) -> Graph:
    """The graph with a node for each group."""
    m, edges = labels.max() + 1, (np.empty_like(graph.targets), np.empty_like(graph.weights))
    coarse = Graph(np.zeros(m + 1, np.int64), *edges, np.zeros(m), np.zeros(m))
    _contract(graph, labels, coarse, np.full(m, -1), np.empty(len(labels), np.int64), _links(m))
    targets, weights = (each[: coarse.starts[m]].copy() for each in edges)
    return Graph(coarse.starts, targets, weights, coarse.inner, coarse.volume)


@kernel(**NO_ALLOCATION)
def _contract(
    graph: Graph,
    labels: np.ndarray,
    coarse: Graph,
    first: np.ndarray,
    following: np.ndarray,
    links: _Links,
) -> None:
    for node in range(len(labels) - 1, -1, -1):
        following[node], first[labels[node]] = first[labels[node]], node
    for group in range(len(first)):
        node, count, size = first[group], 0, coarse.starts[group]
        while node >= 0:
            count = _gather(graph, node, labels, links, count)
            coarse.inner[group] += graph.inner[node]
            coarse.volume[group] += graph.volume[node]
            node = following[node]
        for place in range(count):
            other = links.groups[place]
            if other == group:
                coarse.inner[group] += links.weight[other]
            else:
                coarse.targets[size], coarse.weights[size] = other, links.weight[other]
                size += 1
            links.weight[other] = 0
        coarse.starts[group + 1] = size


def totals(graph: Graph, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each cluster's assoc and vol, and whether each node has an edge to another cluster."""
    (assoc, volume), borders = np.zeros((2, labels.max() + 1)), np.zeros(len(labels), bool)
    _totals(graph, labels.astype(np.int32, copy=False), assoc, volume, borders)
    return assoc, volume, borders


@kernel(**NO_ALLOCATION)
def _totals(
    graph: Graph, labels: np.ndarray, assoc: np.ndarray, volume: np.ndarray, borders: np.ndarray
) -> None:
    for node in range(len(labels)):
        own, inside, is_border = labels[node], graph.inner[node], False
        for edge in range(np.uint64(graph.starts[node]), np.uint64(graph.starts[node + 1])):
            is_own = labels[np.uint32(graph.targets[edge])] == own
            inside += graph.weights[edge] * is_own  # a branch here would be mispredicted
            is_border |= not is_own
        borders[node] = is_border
        assoc[own] += inside
        volume[own] += graph.volume[node]


def refine(graph: Graph, labels: np.ndarray, tau: float) -> float:
    """Move single nodes, in place, while that raises the worth. Returns the mean worth."""
    assoc, volume, due = totals(graph, labels)
    return _refine(graph, labels, tau, assoc, volume, due, np.bincount(labels), _links(len(assoc)))


@kernel(**NO_ALLOCATION)
def _refine(
    graph: Graph,
    labels: np.ndarray,
    tau: float,
    assoc: np.ndarray,
    volume: np.ndarray,
    due: np.ndarray,
    sizes: np.ndarray,
    links: _Links,
) -> float:
    moved = True
    while moved:
        moved = False
        for node in range(len(labels)):
            own = labels[node]
            if not due[node] or sizes[own] == 1:
                continue
            due[node] = False  # until a neighbour moves
            count, size = _gather(graph, node, labels, links, 0), graph.volume[node]
            left = assoc[own] - 2 * links.weight[own] - graph.inner[node]
            loss = assoc[own] / (volume[own] + tau) - left / (volume[own] - size + tau)
            best, most, joined = own, loss + _GAIN, 0.0
            for place in range(count):
                other = links.groups[place]
                grown = assoc[other] + 2 * links.weight[other] + graph.inner[node]
                gain = grown / (volume[other] + size + tau) - assoc[other] / (volume[other] + tau)
                if gain > most and other != own:
                    best, most, joined = other, gain, grown
                links.weight[other] = 0
            if best != own:
                labels[node], assoc[own], assoc[best], moved = best, left, joined, True
                volume[own], volume[best] = volume[own] - size, volume[best] + size
                sizes[own], sizes[best] = sizes[own] - 1, sizes[best] + 1
                for edge in range(graph.starts[node], graph.starts[node + 1]):
                    due[graph.targets[edge]] |= labels[graph.targets[edge]] != best
    total = 0.0
    for own in range(len(assoc)):
        total += assoc[own] / (volume[own] + tau)
    return total / len(assoc)


def join(graph: Graph, k: int, tau: float) -> np.ndarray:
    """Join the linked pair that loses the least worth, until k remain or none is linked."""
    n = len(graph.volume)
    labels, ring = np.arange(n, dtype=np.int32), np.arange(n)  # a cluster's nodes form a ring
    figures = graph.inner.copy(), graph.volume.copy(), np.full(n, np.inf), np.zeros(n)
    numbers = np.zeros((3, n), np.int64)
    _join(graph, n - k, tau, labels, ring, *figures, *numbers, np.arange(2 * n) % n, _links(n))
    return renumber(labels)


@kernel(**NO_ALLOCATION)
def _join(
    graph: Graph,
    n_joins: int,
    tau: float,
    labels: np.ndarray,
    ring: np.ndarray,
    assoc: np.ndarray,
    volume: np.ndarray,
    loss: np.ndarray,  # Each cluster offers to join its best neighbour: at this loss,
    joint: np.ndarray,  # for this assoc,
    partner: np.ndarray,
    made: np.ndarray,  # after so many joins.
    age: np.ndarray,  # The joins made when a cluster last changed.
    winners: np.ndarray,  # A tournament of offers. Place i has the better of 2i and 2i + 1.
    links: _Links,
) -> None:
    n, now, turn = len(labels), 0, 0
    while now < n_joins and (turn < n or loss[winners[1]] < np.inf):
        a = turn if turn < n else winners[1]  # At first, each node makes its offer.
        b = partner[a]
        if turn >= n and labels[a] == a and age[b] <= made[a]:  # or else it is out of date
            now += 1
            assoc[a], volume[a], age[a], age[b] = joint[a], volume[a] + volume[b], now, n
            member = ring[b]
            while labels[member] == b:
                labels[member] = a
                member = ring[member]
            ring[a], ring[b] = ring[b], ring[a]
        count, node, more = 0, a, labels[a] == a
        while more:
            count, node = _gather(graph, node, labels, links, count), ring[node]
            more = node != a
        loss[a], made[a], turn = np.inf, now, turn + 1
        for place in range(count):
            other = links.groups[place]
            joined = assoc[a] + assoc[other] + 2 * links.weight[other]
            apart = assoc[a] / (volume[a] + tau) + assoc[other] / (volume[other] + tau)
            lost = apart - joined / (volume[a] + volume[other] + tau)
            if lost < loss[a] and other != a:
                loss[a], partner[a], joint[a] = lost, other, joined
            links.weight[other] = 0
        match = (n + a) // 2
        while match:
            x, y = winners[2 * match], winners[2 * match + 1]
            winners[match] = x if loss[x] < loss[y] or (loss[x] == loss[y] and x < y) else y
            match //= 2
