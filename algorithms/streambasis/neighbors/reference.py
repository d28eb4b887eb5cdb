"""The clusters' means in the input's own columns, which show what a view leaves out."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms

from streambasis.core.blocks import dense
from streambasis.neighbors.reduction import Basis


class Reference(NamedTuple):
    """Rows are taken to (basis.apply(x) − centre) / spread; mostly empty ones stay as they are."""

    basis: Basis
    centre: np.ndarray | None
    spread: np.ndarray | None
    means: Any
    sizes: np.ndarray  # the rows in each mean
    usual: np.ndarray  # the limit of each sign of novelty

    def placed(self, rows: Any) -> Any:
        if self.centre is None:
            return (
                sparse.csr_array(rows, dtype=np.float64)
                if sparse.issparse(self.means)
                else dense(rows)
            )
        return (dense(rows) - self.centre) / self.spread

    def signs(self, rows: Any, own: np.ndarray | None = None) -> np.ndarray:
        """Each placed row's distance from the nearest mean, and the secant of its least angle.

        `own` has, for rows that the means were made from, their share in each mean.
        """
        squares = row_norms(rows, squared=True).astype(np.float64)[:, None]
        products, lengths = dense(rows @ self.means.T), row_norms(self.means, squared=True)
        if own is not None:  # A new row will have had no part in the mean.
            own = np.where(own < 1, own, 0)
            lengths = (lengths - 2 * own * products + own**2 * squares) / (1 - own) ** 2
            products = (products - own * squares) / (1 - own)
        distances = np.sqrt((squares - 2 * products + lengths).min(axis=1).clip(0))
        if self.centre is not None:
            return np.column_stack([distances, np.zeros(len(distances))])
        # A row with nothing in common with any other lies near all means, but at a right angle.
        cosines = np.abs(products) / np.sqrt((squares * lengths).clip(1e-100))
        return np.column_stack([distances, 1 / cosines.max(axis=1).clip(1e-6)])


def make_reference(
    rows: Any, labels: np.ndarray, basis: Basis, standardize: bool
) -> tuple[Reference, np.ndarray]:
    """The reference without its limits, and the signs of the rows that it was made from."""
    centre = spread = None
    if not sparse.issparse(rows) and (standardize or np.count_nonzero(rows) > rows.size / 2):
        centre, spread = rows.mean(axis=0, dtype=np.float64), np.ones(rows.shape[1])
        if standardize:
            spread = np.where(np.ptp(rows, axis=0) > 0, rows.std(axis=0, dtype=np.float64), 1)
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    shares = sparse.csr_array((1 / sizes[labels], (labels, np.arange(len(labels)))))
    reference = Reference(basis, centre, spread, rows, sizes, np.ones(3))
    rows = reference.placed(rows)
    reference = reference._replace(means=shares @ rows)
    return reference, reference.signs(rows, shares.T.toarray())
