"""Novelty of cells, from all of their genes.

A kind of cell that the fit has not seen expresses genes that were silent there. Those are not among
the variable genes, so in the principal components such cells fall among the known ones. It also
lacks genes that its likeliest cluster has, which tells it from a doublet or a cell with a burst.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import xlogy

from streambasis.core.blocks import dense, per_row, row_blocks, sample_rows, take_rows

PRIOR = 0.5  # Counts added to each gene of a profile, so that none is impossible.
# For counts that are too high and too low: the size of their negative binomial, and the deviance
# up to which they are no surprise.
HIGH, LOW = (1, 8), (4, 5)
FLOOR = 0.01  # Added to either kind of surprise, so that one alone can make a cell novel.
USUAL = 0.975  # The share of new cells like the fitted ones whose novelty is under 1.
CALIBRATION_ROWS = 5000


@dataclass
class GeneNovelty:
    """Each cluster's summed counts, and the surprise that the usual fitted cell stays under."""

    sums: np.ndarray
    bound: float
    two_sided: bool = False  # Earlier models count only the genes that are too high.

    @classmethod
    def fit(cls, counts: Any, clusters: np.ndarray) -> "GeneNovelty":
        filled, clusters = np.unique(clusters, return_inverse=True)
        members = sparse.eye_array(len(filled), dtype=counts.dtype, format="csc")[:, clusters]
        sums = np.zeros((len(filled), counts.shape[1]))
        for part, rows in row_blocks(counts, "Summing clusters"):
            sums += dense(members[:, part].tocsr() @ rows)
        self, chosen = cls(sums.astype(np.float32), 1, True), sample_rows(counts, CALIBRATION_ROWS)
        sample = sparse.csr_array(counts[chosen])
        blocks = row_blocks(sample, "Calibrating")
        found = [self._surprise(rows, sums, clusters[chosen][part]) for part, rows in blocks]
        # In a small panel nearly every surprise is 0, and one odd count must not be novel.
        least = np.sqrt((HIGH[1] / max(sample.nnz / len(chosen), 1) + FLOOR) * FLOOR)
        ranked = np.sort(np.concatenate(found))
        # A new cell is one of n + 1, so the plain quantile of n would flag too many.
        rank = min(int(np.ceil(USUAL * (len(ranked) + 1))), len(ranked))
        self.bound = float(max(ranked[rank - 1], least))
        return self

    def novelty(self, counts: Any, absent: np.ndarray, batches: Sequence[Any] = ()) -> np.ndarray:
        """Above 1 for a cell that fits no cluster.

        `absent` marks genes that were not measured. `batches` are the places of the cells of each
        new batch, which has its own level of every gene.
        """
        sums = np.where(absent, 0, self.sums.astype(float))
        surprises = per_row(partial(self._surprise, sums=sums), counts, "Novelty")
        for places in batches:
            own = take_rows(counts, np.isin(np.arange(counts.shape[0]), places))
            gains = self._gains(own[sample_rows(own, CALIBRATION_ROWS)], sums)
            surprises[places] = per_row(partial(self._surprise, sums=sums * gains), own, "Novelty")
        return surprises / self.bound

    def _gains(self, counts: Any, sums: np.ndarray) -> np.ndarray:
        """How much more of each gene a batch has, by the less surprising half of its cells."""
        rows, gains = sparse.csr_array(counts, dtype=float), np.ones(sums.shape[1])
        for _ in range(3):
            surprises = self._surprise(rows, sums * gains)
            usual = rows[surprises <= np.median(surprises)]
            depths = np.bincount(_likeliest(usual, sums * gains), usual.sum(axis=1), len(sums))
            expected = depths / (sums.sum(axis=1) + PRIOR) @ sums
            gains = (usual.sum(axis=0) + PRIOR) / (expected + PRIOR)
        return gains

    def _surprise(self, counts: Any, sums: np.ndarray, own: np.ndarray | None = None) -> np.ndarray:
        """The deviance beyond the ordinary, per gene, from the likeliest profile at a cell's depth.

        `own` are the clusters whose sums hold these very cells.
        """
        rows = sparse.csr_array(counts, dtype=float)
        likeliest, depths, seen = _likeliest(rows, sums), rows.sum(axis=1), np.diff(rows.indptr)
        is_member = np.zeros(len(depths)) if own is None else likeliest == own
        totals = sums.sum(axis=1)[likeliest] + PRIOR
        scales = depths / np.maximum(totals - is_member * depths, PRIOR)

        def expected(x: np.ndarray, cells: np.ndarray, genes: np.ndarray) -> np.ndarray:
            others = np.maximum(sums[likeliest[cells], genes] - is_member[cells] * x, 0)
            return (others + PRIOR) * scales[cells]

        repeated = rows.data > 1
        cells, x = np.repeat(np.arange(len(depths)), seen)[repeated], rows.data[repeated]
        mean = expected(x, cells, rows.indices[repeated])
        high = np.bincount(cells, _excess(x, mean, *HIGH) * (x > mean), len(depths))
        high = high / np.maximum(seen, 1)
        if not self.two_sided:
            return high
        low = np.zeros(len(depths))
        for cluster in np.unique(likeliest):
            cells = np.flatnonzero((likeliest == cluster) & (depths > 0))
            genes = np.flatnonzero(sums[cluster] * scales[cells].max(initial=0) > 2)
            x = rows[cells][:, genes].toarray()
            mean = expected(x, cells[:, None], genes)
            lacking = (_excess(x, mean, *LOW) * (x < mean)).sum(axis=1)
            # Per gene that is high enough to be missed; a few such genes prove little.
            low[cells] = lacking / ((mean > LOW[0]).sum(axis=1) + 10)
        return np.sqrt((high + FLOOR) * (low + FLOOR))


def _likeliest(rows: Any, sums: np.ndarray) -> np.ndarray:
    profiles = (sums + PRIOR) / (sums.sum(axis=1, keepdims=True) + PRIOR)
    return (rows @ np.log(profiles).T).argmax(axis=1)


def _excess(x: np.ndarray, mean: np.ndarray, size: float, ordinary: float) -> np.ndarray:
    deviance = 2 * (xlogy(x, x / mean) - (x + size) * np.log((x + size) / (mean + size)))
    return np.maximum(deviance - ordinary, 0)
