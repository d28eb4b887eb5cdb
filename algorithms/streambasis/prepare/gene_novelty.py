"""Novelty of cells, from all of their genes.

A kind of cell that the fit has not seen expresses genes that were silent there. Those are not among
the variable genes, so in the principal components such cells fall among the known ones.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from streambasis.core.blocks import dense, per_row, row_blocks, sample_rows

PRIOR = 0.5  # Counts added to each gene of a profile, so that none is impossible.
ORDINARY = 8  # The deviance up to which a count is no surprise: about 2.8 standard deviations.
CALIBRATION_ROWS = 5000


@dataclass
class GeneNovelty:
    """Each cluster's summed counts, and the surprise that 99% of the fitted cells stay under."""

    sums: np.ndarray
    bound: float

    @classmethod
    def fit(cls, counts: Any, clusters: np.ndarray) -> "GeneNovelty":
        filled, clusters = np.unique(clusters, return_inverse=True)
        members = sparse.eye_array(len(filled), dtype=counts.dtype, format="csc")[:, clusters]
        sums = np.zeros((len(filled), counts.shape[1]))
        for part, rows in row_blocks(counts, "Summing clusters"):
            sums += dense(members[:, part].tocsr() @ rows)
        chosen = sample_rows(counts, CALIBRATION_ROWS)
        sample = sparse.csr_array(counts[chosen])
        surprises = np.concatenate(
            [
                _surprise(rows, sums, clusters[chosen][part])
                for part, rows in row_blocks(sample, "Calibrating")
            ]
        )
        # In a small panel nearly every surprise is 0, and one odd count must not be novel.
        least = ORDINARY / max(sample.nnz / len(chosen), 1)
        return cls(sums.astype(np.float32), float(max(np.quantile(surprises, 0.99), least)))

    def novelty(self, counts: Any, absent: np.ndarray) -> np.ndarray:
        """Above 1 for a cell that fits no cluster. `absent` marks genes that were not measured."""
        sums = np.where(absent, 0, self.sums.astype(float))
        return per_row(lambda rows: _surprise(rows, sums), counts, "Novelty") / self.bound


def _surprise(counts: Any, sums: np.ndarray, own: np.ndarray | None = None) -> np.ndarray:
    """Per gene seen, the deviance beyond the ordinary of the counts that are too high.

    A count is taken as geometric (negative binomial of size 1), with the mean that the likeliest
    profile gives at the cell's depth. `own` are the clusters whose sums hold these very cells.
    """
    rows = sparse.csr_array(counts, dtype=float)
    totals, depths = sums.sum(axis=1) + PRIOR, rows.sum(axis=1)
    likeliest = (rows @ np.log((sums + PRIOR) / totals[:, None]).T).argmax(axis=1)
    is_member = np.zeros(len(depths)) if own is None else likeliest == own
    seen = np.diff(rows.indptr)
    repeated = rows.data > 1
    cell = np.repeat(np.arange(len(depths)), seen)[repeated]
    x, genes = rows.data[repeated], rows.indices[repeated]
    others = np.maximum(sums[likeliest[cell], genes] - is_member[cell] * x, 0) + PRIOR
    mean = others * (depths / np.maximum(totals[likeliest] - is_member * depths, PRIOR))[cell]
    deviance = 2 * (x * np.log(x / mean) - (x + 1) * np.log((x + 1) / (mean + 1)))
    excess = np.maximum(deviance - ORDINARY, 0) * (x > mean)
    return np.bincount(cell, excess, len(depths)) / np.maximum(seen, 1)
