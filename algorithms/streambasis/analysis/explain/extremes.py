"""Measures of how far a few rows or columns stand out from the rest."""

from typing import Any

import numpy as np
from scipy import sparse

from streambasis.core.blocks import dense, per_row, row_blocks, sample_rows

FEW = 10  # More rows or columns than this are part of the data, however large they are.
SAMPLE = 5000


def outstanding(sizes: np.ndarray, factor: float) -> np.ndarray:
    """A mask of those that are `factor` times as large as all but the largest few."""
    rank = len(sizes) - 1 - min(FEW, len(sizes) // 3)
    usual = np.partition(sizes, rank)[rank]
    return (sizes > factor * usual) & (usual > 0)


def dwarfing(sizes: np.ndarray) -> np.ndarray:
    """The places of the few largest, if they stand apart and outweigh all the rest together.

    Each further group must do so by itself, or one giant would carry ordinary columns along.
    """
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    ranked, found = sizes[order], 0
    for count in range(1, min(FEW + 1, len(order))):
        own, rest = np.linalg.norm(ranked[found:count]), np.linalg.norm(ranked[count:])
        step = ranked[count - 1] / ranked[count]
        if 2 * count > len(order):  # Most columns, which may well be those that hold the clusters.
            stands_out = step > 30 and count <= 4 and len(order) > count + 1
        else:
            outweighs = own > (3 if count == found + 1 else 4.5) * rest
            stands_out = (step > 3 and outweighs) or (step > 10 and 2 * own > rest)
        if stands_out:
            found = count
    return np.sort(order[:found])


def distances_from_centre(X: Any) -> np.ndarray:
    sample = X[sample_rows(X, SAMPLE)]
    if not sparse.issparse(X):
        centre = np.median(sample, axis=0).astype(float)
        return per_row(lambda rows: np.linalg.norm(rows - centre, axis=1), X, "Checking rows")
    centre = sample.astype(float).mean(axis=0)
    squares = per_row(lambda r: (r * r).sum(axis=1) - 2 * r @ centre, X, "Checking rows")
    return np.sqrt(np.maximum(squares + centre @ centre, 0))


def largest_deviations(X: Any) -> np.ndarray:
    """Each row's oddest value, in units that odd values do not set."""
    sample = X[sample_rows(X, SAMPLE)]
    centre = np.median(sample, axis=0)
    half, most = np.quantile(np.abs(sample - centre), [0.5, 0.9], axis=0, method="lower")
    unit = np.where(half > 0, most, np.inf)
    return per_row(lambda rows: (np.abs(rows - centre) / unit).max(axis=1), X, "Checking rows")


def total_row(X: Any) -> int | None:
    """The place of a row that is the sum of the others, to within rounding."""
    if X.shape[0] < 4 or X.shape[1] < 2:
        return None
    X = X.tocsr() if sparse.issparse(X) else X
    sums, largest, place = np.zeros(X.shape[1]), 0.0, 0
    for part, rows in row_blocks(X, "Checking rows"):
        sums += np.ravel(rows.sum(axis=0))
        sizes = np.ravel(abs(rows).sum(axis=1))
        if sizes.max() > largest:
            largest, place = sizes.max(), part.start + int(sizes.argmax())
    filled = sums != 0
    agrees = np.isclose(2 * dense(X[[place]])[0, filled], sums[filled], rtol=2e-3, atol=0)
    return place if len(agrees) > 1 and agrees.mean() > 0.9 else None
