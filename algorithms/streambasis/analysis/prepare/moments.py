"""The columns' means and variances within groups of rows, in one pass over a matrix."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from streambasis.core.blocks import row_blocks


@dataclass(frozen=True)
class Moments:
    """A row for each group. `sizes` has one column, and the others one for each of the matrix's."""

    sizes: np.ndarray
    means: np.ndarray
    scatter: np.ndarray  # The sum of squared distances from the mean.
    nonzero: np.ndarray

    @property
    def variances(self) -> np.ndarray:
        return self.scatter / np.maximum(self.sizes - 1, 1)

    def pooled(self, groups: Any) -> "Moments":
        """The chosen groups as one."""
        sizes, means = self.sizes[groups], self.means[groups]
        mean = (sizes * means).sum(axis=0) / max(sizes.sum(), 1)
        scatter = self.scatter[groups] + sizes * (means - mean) ** 2
        size, scatter, nonzero = (a.sum(axis=0) for a in (sizes, scatter, self.nonzero[groups]))
        return Moments(size[None], mean[None], scatter[None], nonzero[None])


def column_moments(
    X: Any, change: Callable[[Any], Any] = lambda rows: rows, groups: np.ndarray | None = None
) -> Moments:
    """Of `change(rows)`. `groups` numbers the rows from 0; without it they are one group."""
    groups = np.zeros(X.shape[0], np.int64) if groups is None else groups.astype(np.int64)
    sizes = np.bincount(groups)[:, None]
    totals: Any = 0.0
    origin: Any = 0.0
    for part, block in row_blocks(X, "Measuring columns"):
        rows = change(block)
        n_rows, width = rows.shape
        own = groups[part]
        if sparse.issparse(rows):
            slots = np.repeat(own * width, np.diff(rows.indptr)) + rows.indices
            values = rows.data.astype(float)
            parts = values, values * values, values != 0
            sums = [np.bincount(slots, part, len(sizes) * width) for part in parts]
        else:
            if not part.start:  # Squares about a far origin would drown a small variance.
                origin = rows[0].astype(float)
            members = sparse.csr_array(
                (np.ones(n_rows), (own, range(n_rows))), (len(sizes), n_rows)
            )
            values = rows - origin
            sums = [members @ part for part in (values, values * values, rows != 0)]
        totals += np.reshape(sums, (3, len(sizes), width))
    means = totals[0] / np.maximum(sizes, 1)
    return Moments(sizes, means + origin, np.maximum(totals[1] - sizes * means**2, 0), totals[2])
