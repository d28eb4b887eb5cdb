"""The usual first steps for single-cell counts, as scanpy takes them."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from streambasis.analysis.prepare.moments import column_moments
from streambasis.core.blocks import as_floats, dense, first_entry, per_row, sample_rows

MIN_CELLS = 3  # In which a variable gene must be seen.
MIN_GENES = 200  # scanpy's customary bound for a cell.
MEAN_BINS = 20
AMBIENT = 100  # Most empty droplets have fewer counts.


def are_whole(X: Any) -> bool:
    """Whether a sample of the rows holds only whole numbers from 0, as counts are."""
    return first_entry(X[sample_rows(X, 1000)], lambda x: (x < 0) | (x % 1 > 0)) is None


def normalize(counts: Any, columns: np.ndarray | None = None) -> Any:
    """Each row's counts per 10,000, in all of its columns or in the given ones."""
    totals = np.ravel(counts.sum(axis=1))
    totals = np.where(totals > 0, totals, 1)
    rows = counts if columns is None else counts[:, columns]
    if not sparse.issparse(rows):
        return rows / totals[:, None] * 1e4
    values = rows.data / np.repeat(totals, np.diff(rows.indptr)) * 1e4
    return sparse.csr_array((values, rows.indices, rows.indptr), shape=rows.shape)


def log_normalize(counts: Any, columns: np.ndarray | None = None) -> Any:
    """log1p of `normalize`. Sparse rows stay sparse, and float32 stays float32."""
    rows = normalize(as_floats(counts), columns)
    values = rows.data if sparse.issparse(rows) else rows
    np.log1p(values, out=values)
    return rows


def variable_genes(counts: Any, how_many: int) -> np.ndarray:
    """The columns that vary most among those of a like mean (Satija et al. 2015), in order."""
    moments = column_moments(counts, normalize)
    mean, variance = moments.means[0], moments.variances[0]
    seen = np.flatnonzero((moments.nonzero[0] >= MIN_CELLS) & (variance > 0))
    if not len(seen):  # A handful of cells.
        seen = np.flatnonzero(variance > 0)
    if len(seen) <= how_many:
        return seen
    dispersion = pd.Series(np.log(variance[seen] / mean[seen]))
    peers = dispersion.groupby(pd.cut(np.log1p(mean[seen]), MEAN_BINS), observed=True)
    # A gene that is alone in its bin counts as one standard deviation above.
    excess = ((dispersion - peers.transform("mean")) / peers.transform("std")).fillna(1)
    return np.sort(seen[np.argsort(-excess.to_numpy(), kind="stable")[:how_many]])


def depths(counts: Any) -> tuple[np.ndarray, np.ndarray]:
    """Each row's total, and its number of genes."""

    def measure(rows: Any) -> np.ndarray:
        values = rows.data if sparse.issparse(rows) else rows
        if np.isnan(values).any():  # Gaps that are yet to be filled.
            rows = np.nan_to_num(dense(rows))
        return np.c_[rows.sum(axis=1), (rows > 0).sum(axis=1)]

    totals, genes = per_row(measure, counts, "Counting").T
    return totals, genes


def empty_droplets(totals: np.ndarray, genes: np.ndarray, bound: Any = None) -> np.ndarray:
    """A mask of the rows that are under both parts of the bound, by default these rows' own."""
    least_total, least_genes = droplet_bound(totals, genes) if bound is None else bound
    return ((totals < least_total) & (genes < least_genes)) | (totals == 0)


def droplet_bound(totals: np.ndarray, genes: np.ndarray) -> np.ndarray:
    """A tenth of a typical cell's counts, and half of its genes."""
    order = np.argsort(-totals, kind="stable")
    # The few deepest rows may be sums or lengths, so they do not get to say what is typical.
    order = order[min(10, np.count_nonzero(totals) // 3) :]
    running = np.cumsum(totals[order])
    middle = np.searchsorted(running, running[-1] / 2)  # Deeper rows hold half of all counts.
    bound = np.array([totals[order[middle]] / 10, np.median(genes[order[: middle + 1]]) / 2])
    # Unless this is a raw matrix, shallow rows may be a small kind of cell.
    is_raw = np.mean((totals < bound[0]) & (genes < bound[1])) >= 0.75
    return bound if is_raw else np.minimum(bound, [np.inf, MIN_GENES])
