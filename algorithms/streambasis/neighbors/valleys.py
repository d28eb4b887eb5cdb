"""Round groups with a valley between every two, which show even among many columns of noise.

Many small groups are joined, the closest pair first, until all that are left lie apart.
"""

from typing import NamedTuple

import numpy as np

from streambasis.core.groups import group_means
from streambasis.core.kmeans import lloyd_from_one_start

# The two halves of an even spread lie √12 of their standard deviations apart. Those of a single
# peak lie closer, so a greater distance needs a valley.
EVEN = np.sqrt(12)
STANDARD_ERRORS = 1.5  # by which a pair must pass that
MOST_GROUPS, GROUP_ROWS = 64, 6  # at the start; fewer rows would give no spread
VALLEY_ROWS = 1500  # which give each of those groups over twenty


class Valleys(NamedTuple):
    centres: dict[int, np.ndarray]  # of the groups, for each number that they passed through
    n_apart: int  # the most groups that all lie apart

    def labels(self, points: np.ndarray, k: int) -> np.ndarray:
        return _squares(points, self.centres[k]).argmin(axis=1)


def find_valleys(points: np.ndarray, grain: float, seed: int = 0) -> Valleys:
    """`grain` is the longest step of rounding, which must not pass for a valley."""
    points = points[:VALLEY_ROWS].astype(np.float64)
    k = min(MOST_GROUPS, len(points) // GROUP_ROWS, len(np.unique(points, axis=0)))
    if k < 2:
        return Valleys({}, 1)
    labels, centres, n_apart = lloyd_from_one_start(points, k, seed), {}, 1
    while (sizes := np.bincount(labels := np.unique(labels, return_inverse=True)[1])).size > 1:
        centres[len(sizes)] = group_means(points, labels)
        squares = _squares(points, centres[len(sizes)])
        margins = _margins(squares, labels, sizes, centres[len(sizes)], grain)
        if margins.min() > 0:
            n_apart = max(n_apart, len(sizes))
        kept, joined = np.unravel_index(margins.argmin(), margins.shape)
        labels = squares.argmin(axis=1)
        labels[labels == joined] = kept
    return Valleys(centres, n_apart)


def _squares(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    lengths = np.einsum("ij,ij->i", points, points)[:, None]
    return lengths - 2 * points @ centres.T + np.einsum("ij,ij->i", centres, centres)


def _margins(
    squares: np.ndarray,
    labels: np.ndarray,
    sizes: np.ndarray,
    centres: np.ndarray,
    grain: float,
) -> np.ndarray:
    """By how much each pair's distance, in its spreads along the joining line, passes `EVEN`."""
    itself = np.diag(np.full(len(sizes), np.inf))
    apart = _squares(centres, centres).clip(0)
    if (is_few := sizes < GROUP_ROWS - 1).any():  # They show no spread, and join the nearest.
        return np.where(is_few[:, None], -1 / (apart + itself + 1e-100), np.inf)
    # A row is measured from its group's mean without it, or in many dimensions any groups part.
    unbiased = sizes / (sizes - 1)
    own = squares[np.arange(len(labels)), labels] * unbiased[labels] ** 2
    along = squares - own[:, None]  # the place on the line, times twice its length
    means = group_means(along, labels)
    rounding = 4 * apart * grain**2 / 12
    variances = (group_means(along**2, labels) - means**2).clip(0) * unbiased[:, None]
    spreads = np.sqrt(variances + rounding + 1e-100)
    distances = (means + means.T) / ((spreads + spreads.T) / 2)
    # A long tail has its mean far from the bulk, but by its own spread it is near.
    by_wider = (means + means.T) / np.maximum(spreads, spreads.T)
    errors = np.sqrt((1 + EVEN**2 / 8) * (1 / sizes + 1 / sizes[:, None]))
    return np.minimum(distances - STANDARD_ERRORS * errors, by_wider) - EVEN + itself
