"""In a stream the clusters are found anew, and each takes the number of the one it continues."""

import numpy as np
from scipy.optimize import linear_sum_assignment

ANCHORS = 256  # rows, besides one of each cluster


def lasting_numbers(overlap: np.ndarray) -> np.ndarray:
    """Each new cluster's number, given its overlap (a row) with each old number (a column).

    A cluster that continues none takes the lowest free number.
    """
    k = len(overlap)
    new, old = linear_sum_assignment(overlap, maximize=True)
    continues = overlap[new, old] > 0
    numbers = np.full(k, -1, np.int32)
    numbers[new[continues]] = old[continues]
    numbers[numbers < 0] = np.setdiff1d(np.arange(k), numbers)[: k - continues.sum()]
    return numbers


def count_pairs(new: np.ndarray, old: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """How many rows have each pair of a new label and an old one."""
    counts = np.zeros(shape)
    np.add.at(counts, (new, old), 1)
    return counts


def anchor_rows(labels: np.ndarray) -> np.ndarray:
    """The places of a few rows, evenly spread and with one of each cluster, to number by later."""
    spread = np.arange(0, len(labels), -(-len(labels) // ANCHORS))
    return np.union1d(spread, np.unique(labels, return_index=True)[1])
