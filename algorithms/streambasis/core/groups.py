"""Small groups of like rows, whose means can stand in a file that is to hold no row."""

from typing import Any

import numpy as np
from scipy import sparse

LEAST_GROUP = 5  # The usual least cell of a published table.
_POWER_STEPS = 3


def small_groups(
    points: np.ndarray, within: np.ndarray | None = None, unsigned: bool = False
) -> np.ndarray:
    """Each row's group, of 5 to 9 rows unless a value of `within` has fewer.

    Every group is halved along its leading direction, again and again. With `unsigned`, a row and
    its negative count as the same.
    """
    n = len(points)
    groups = np.zeros(n, np.intp) if within is None else np.unique(within, return_inverse=True)[1]
    while (sizes := np.bincount(groups)).max() >= 2 * LEAST_GROUP:
        rows = facing(points, groups) if unsigned else points
        places = _along_leading(rows - group_means(rows, groups)[groups], groups)
        ranks = np.empty(n, np.intp)
        ranks[np.lexsort([places, groups])] = np.arange(n) - np.repeat(
            sizes.cumsum() - sizes, sizes
        )
        # The cut is at the mean, which spares a far few, as long as both sides keep enough.
        lower = np.clip(np.bincount(groups, places < 0), LEAST_GROUP, sizes - LEAST_GROUP)
        lower = np.clip(lower, sizes // 8, sizes - sizes // 8)  # So the rounds stay few.
        is_upper = (ranks >= lower[groups]) & (sizes >= 2 * LEAST_GROUP)[groups]
        groups = np.unique(2 * groups + is_upper, return_inverse=True)[1]
    return groups


def group_means(rows: Any, groups: np.ndarray) -> Any:
    shares = (1 / np.bincount(groups)[groups]).astype(rows.dtype)
    return sparse.csc_array((shares, groups, np.arange(len(groups) + 1))) @ rows


def facing(points: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The rows, each with the sign that turns it towards its group's main direction."""
    return (
        points * np.where(_along_leading(points, groups) < 0, -1, 1).astype(points.dtype)[:, None]
    )


def _along_leading(rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each row's place along its group's leading direction, by a few steps of the power method."""
    places = np.random.default_rng(0).standard_normal(len(rows)).astype(rows.dtype)
    starts = np.arange(len(rows) + 1)
    for _ in range(_POWER_STEPS):
        directions = sparse.csc_array((places, groups, starts)) @ rows
        directions /= np.abs(directions).max(axis=1, keepdims=True) + 1e-30
        places = np.einsum("ij,ij->i", rows, directions[groups])
    return places
