"""In a stream the clusters are found anew, and each takes the number of the one it continues."""

import numpy as np
from scipy.optimize import linear_sum_assignment

ANCHORS = 256  # rows, besides one of each cluster


def anchor_rows(labels: np.ndarray) -> np.ndarray:
    """The places of a few rows by which the clusters can be known again."""
    spread = np.arange(0, len(labels), -(-len(labels) // ANCHORS))
    return np.union1d(spread, np.unique(labels, return_index=True)[1])


def continued_numbers(new_labels: np.ndarray, old_labels: np.ndarray, k: int) -> np.ndarray:
    """A number for each of k new clusters, from the anchors' labels now and before.

    A cluster that continues none takes the lowest free number.
    """
    shared = np.zeros((k, old_labels.max() + 1))
    np.add.at(shared, (new_labels, old_labels), 1)
    new, taken = linear_sum_assignment(shared, maximize=True)
    continues = shared[new, taken] > 0
    numbers = np.full(k, -1, np.int32)
    numbers[new[continues]] = taken[continues]
    numbers[numbers < 0] = np.setdiff1d(np.arange(k), numbers)[: k - continues.sum()]
    return numbers
