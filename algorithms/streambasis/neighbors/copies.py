"""Equal rows become one node, or they would fill each other's lists of neighbours.

Its copies count in full where it lies apart from the other rows. Among them they make no cluster.
"""

import numpy as np

from streambasis.core.threads import blocks
from streambasis.neighbors.graph import Neighbours, trial_neighbours
from streambasis.neighbors.nearest import DISTANCE, make_index, nearest
from streambasis.neighbors.variables import find_variables, n_values

CLUMP_ROWS = 1500  # searched for clumps of near copies
# A clump's spacing and its radius, in usual spacings. No class of the design data is so tight.
CLUMP, CLUMP_RADIUS = 0.05, 0.25
FEW_DISTINCT, OFTEN = 20, 5  # So few values, so often repeated, are too few for a graph.
SPIKE = 3  # times the copies that nine in ten nodes stay under
APART = 2  # times the squared distance of the nearest node's farthest neighbour


def find_nodes(Z: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One row for each distinct one, in the given order; and each row's place among those."""
    factors = np.random.default_rng(0).integers(2**63, size=2 * Z.shape[1], dtype=np.uint64)
    words = Z.shape[1] * Z.itemsize // 4
    hashes = np.concatenate(
        [(Z[part] + 0).view(np.uint32) @ factors[:words] for part in blocks(len(Z), 4096)]
    )
    _, first, same = np.unique(hashes[order], return_index=True, return_inverse=True)
    nodes = np.empty(len(Z), np.int32)
    nodes[order] = np.argsort(np.argsort(first))[same]
    return order[np.sort(first)], nodes


def joined_copies(Z: np.ndarray, order: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """As `find_nodes`, with near copies joined too if that leaves more than k nodes."""
    exact = find_nodes(Z, order)
    near = _with_clumps_joined(Z, *exact)
    return near if len(near[0]) > k else exact


def _with_clumps_joined(
    Z: np.ndarray, distinct: np.ndarray, nodes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """As `find_nodes` gave them, but each clump of near copies is a single node too."""
    some = Z[distinct[:CLUMP_ROWS]].astype(np.float64)
    if len(some) <= FEW_DISTINCT:
        return distinct, nodes
    centre, scale = some.mean(axis=0), some.std(axis=0) + 1e-100

    def points(rows: np.ndarray) -> np.ndarray:
        return ((Z[rows] - centre) / scale).clip(-1e9, 1e9).astype(np.float32)

    first = points(distinct[:CLUMP_ROWS])
    spacing = np.sqrt(trial_neighbours(first, DISTANCE, 2).squares[:, -1])
    usual, heads = np.quantile(spacing, 0.75), []
    clumped = np.flatnonzero(spacing < CLUMP * usual)
    while len(clumped):
        heads.append(clumped[0])
        distances = np.linalg.norm(first[clumped] - first[clumped[0]], axis=1)
        clumped = clumped[distances > 2 * CLUMP_RADIUS * usual]
    if not heads:
        return distinct, nodes
    index, homes = make_index(first[heads], DISTANCE), np.arange(len(distinct))
    for part in blocks(len(distinct), 4096):
        found, squares = nearest(index, points(distinct[part]), 1)
        is_in = np.sqrt(squares[:, 0]) < CLUMP_RADIUS * usual
        homes[part] = np.where(is_in, np.take(heads, found[:, 0]), homes[part])
    left, places = np.unique(homes, return_inverse=True)
    return distinct[left], places[nodes].astype(np.int32)


def are_repeats(points: np.ndarray, copies: np.ndarray) -> bool:
    """Whether the rows are a few values, often repeated, and not a grid of several variables."""
    if len(copies) > FEW_DISTINCT or copies.mean() < OFTEN:
        return False
    variables = find_variables(points)
    if len(copies) > 3 and points.shape[1] == 1:  # Counts in even steps are a grid too.
        steps = np.diff(np.sort(points[:, 0]))
        return bool(np.median(steps) > 1.01 * steps.min())
    counts = [each.shape[1] for each in variables.indicators(points)]
    return max([1, *counts, *n_values(points[:, variables.numbers])]) == len(points)


def capped(copies: np.ndarray, is_discrete: bool) -> np.ndarray:
    """The rows that each node stands for. In discrete data, copies are how a density shows."""
    if is_discrete:
        return copies
    return np.minimum(copies, SPIKE * int(np.quantile(copies, 0.9))) // copies.min()


def lone_weights(copies: np.ndarray, neighbours: Neighbours) -> np.ndarray:
    """The copies of a node that lies far beyond its nearest node's neighbours, and else 1."""
    is_apart = neighbours.squares[:, 0] > APART * neighbours.squares[neighbours.rows[:, 0], -1]
    return np.where(is_apart, copies / copies.min(), 1.0)


def drawn(counts: np.ndarray, most: int, seed: int) -> np.ndarray:
    """Random rows, as their nodes. Without copies these are the first nodes."""
    if counts.max() == 1:
        return np.arange(min(len(counts), most))
    return np.random.default_rng(seed).permutation(np.arange(len(counts)).repeat(counts))[:most]
