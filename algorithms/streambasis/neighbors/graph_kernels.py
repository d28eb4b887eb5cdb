"""The compiled moves of the search for a low cut.

A cluster c is worth assoc(c) / (vol(c) + τ): the weight inside it over the sum of its degrees.
The search raises the total worth, which at τ = 0 is k less the normalized cut.
"""

import heapq
from typing import NamedTuple

import numpy as np

from streambasis.core.compiling import kernel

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


@kernel()
def _links(n_groups: int) -> _Links:
    return _Links(np.zeros(n_groups), np.empty(n_groups + 1, np.int32))


@kernel()
def _gather(graph: Graph, node: int, labels: np.ndarray, links: _Links, count: int) -> int:
    """Add a node's edges to `links`, which lists `count` groups. Returns the new count."""
    # Unsigned indices spare the checks for negative ones, in the loop that takes most of the time.
    for edge in range(np.uint64(graph.starts[node]), np.uint64(graph.starts[node + 1])):
        group = np.uint32(labels[np.uint32(graph.targets[edge])])
        links.groups[np.uint64(count)] = group
        count += links.weight[group] == 0
        links.weight[group] += graph.weights[edge]
    return count


@kernel()
def renumber(labels: np.ndarray) -> np.ndarray:
    """The same groups, numbered from 0 in the order of their first nodes."""
    numbers, result, count = np.full(labels.max() + 1, -1), np.empty(len(labels), np.int32), 0
    for node in range(len(labels)):
        if numbers[labels[node]] < 0:
            numbers[labels[node]], count = count, count + 1
        result[node] = numbers[labels[node]]
    return result


@kernel()
def communities(
    graph: Graph, resolution: float, within: np.ndarray, order: np.ndarray
) -> np.ndarray:
    """One level of Louvain's method. No community spans two values of `within`."""
    n = len(order)
    labels, volume, links = np.arange(n).astype(np.int32), graph.volume.copy(), _links(n)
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
    return renumber(labels)


@kernel()
def contract(graph: Graph, labels: np.ndarray) -> Graph:
    """The graph with a node for each group."""
    m = labels.max() + 1
    first, following = np.full(m, -1), np.empty(len(labels), np.int64)
    for node in range(len(labels) - 1, -1, -1):
        following[node], first[labels[node]] = first[labels[node]], node
    starts, inner, volume, links = np.zeros(m + 1, np.int64), np.zeros(m), np.zeros(m), _links(m)
    targets, weights, size = np.empty_like(graph.targets), np.empty_like(graph.weights), 0
    for group in range(m):
        node, count = first[group], 0
        while node >= 0:
            count = _gather(graph, node, labels, links, count)
            inner[group] += graph.inner[node]
            volume[group] += graph.volume[node]
            node = following[node]
        for place in range(count):
            other = links.groups[place]
            if other == group:
                inner[group] += links.weight[other]
            else:
                targets[size], weights[size], size = other, links.weight[other], size + 1
            links.weight[other] = 0
        starts[group + 1] = size
    return Graph(starts, targets[:size].copy(), weights[:size].copy(), inner, volume)


@kernel()
def totals(graph: Graph, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each cluster's assoc and vol, and whether each node has an edge to another cluster."""
    assoc, volume = np.zeros(labels.max() + 1), np.zeros(labels.max() + 1)
    borders = np.zeros(len(labels), np.bool_)
    for node in range(len(labels)):
        own, inside = labels[node], graph.inner[node]
        for edge in range(graph.starts[node], graph.starts[node + 1]):
            if labels[graph.targets[edge]] == own:
                inside += graph.weights[edge]
            else:
                borders[node] = True
        assoc[own] += inside
        volume[own] += graph.volume[node]
    return assoc, volume, borders


@kernel()
def refine(graph: Graph, labels: np.ndarray, tau: float) -> float:
    """Move single nodes, in place, while that raises the worth. Returns the mean worth."""
    assoc, volume, due = totals(graph, labels)
    sizes, links, moved = np.zeros(len(assoc), np.int64), _links(len(assoc)), True
    for own in labels:
        sizes[own] += 1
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


@kernel()
def join(graph: Graph, k: int, tau: float) -> np.ndarray:
    """Join the linked pair that loses the least worth, until k remain or none is linked."""
    n = len(graph.volume)
    labels, links, left = np.arange(n).astype(np.int32), _links(n), n
    assoc, volume, age = graph.inner.copy(), graph.volume.copy(), np.zeros(n, np.int64)
    ring = np.arange(n)  # each cluster's nodes form a cycle
    offers = [(np.inf, 0, 0, -1, 0.0)]  # loss, the pair, when it was made, and their joint assoc
    for node in range(n):
        _offer(graph, node, labels, ring, assoc, volume, tau, 0, links, offers)
    while left > k and len(offers) > 0:
        _, a, b, made, joined = heapq.heappop(offers)
        if max(age[a], age[b]) <= made:
            left -= 1
            assoc[a], age[a], age[b] = joined, n - left, n
            volume[a] += volume[b]
            member = ring[b]
            while labels[member] == b:
                labels[member] = a
                member = ring[member]
            ring[a], ring[b] = ring[b], ring[a]
        elif age[a] > made:
            continue  # it has been joined since, and has made a newer offer
        _offer(graph, a, labels, ring, assoc, volume, tau, n - left, links, offers)
    return renumber(labels)


@kernel()
def _offer(
    graph: Graph,
    a: int,
    labels: np.ndarray,
    ring: np.ndarray,
    assoc: np.ndarray,
    volume: np.ndarray,
    tau: float,
    now: int,
    links: _Links,
    offers: list[tuple[float, int, int, int, float]],
) -> None:
    """Push what joining cluster a to its best neighbour would lose."""
    count, node = _gather(graph, a, labels, links, 0), ring[a]
    while node != a:
        count = _gather(graph, node, labels, links, count)
        node = ring[node]
    least, best, best_joined = np.inf, -1, 0.0
    for place in range(count):
        b = links.groups[place]
        joined = assoc[a] + assoc[b] + 2 * links.weight[b]
        apart = assoc[a] / (volume[a] + tau) + assoc[b] / (volume[b] + tau)
        loss = apart - joined / (volume[a] + volume[b] + tau)
        if loss < least and b != a:
            least, best, best_joined = loss, b, joined
        links.weight[b] = 0
    if best >= 0:
        heapq.heappush(offers, (least, a, best, now, best_joined))
