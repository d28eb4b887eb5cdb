"""What is done to the rows before a method sees them. It is stored with the model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from streambasis.analysis.io import Data
from streambasis.analysis.prepare.counts import log_normalize, variable_genes
from streambasis.analysis.prepare.moments import column_moments
from streambasis.analysis.prepare.typed import owners
from streambasis.core.blocks import dense, first_entry, map_rows, per_row, row_blocks, sample_rows
from streambasis.core.notes import InputError, Note, Option
from streambasis.core.progress import busy

COUNT_COMPONENTS = 50
PCA_ROWS = 20_000
PCA_CELLS = 200_000  # Of variable genes alone, so that more rows fit in memory.
CLIP = 10  # Standard deviations; a rare gene would otherwise set its few cells far apart.


def principal_components(X: Any, count: int) -> np.ndarray:
    """The rows, dense or sparse, on their `count` leading principal axes, to full precision."""
    return PCA(count, svd_solver="arpack", random_state=0).fit_transform(X)


def column_means(X: Any) -> np.ndarray:
    """Without the gaps; 0 for a column that has nothing else."""
    scaler = StandardScaler(with_mean=False)
    with np.errstate(invalid="ignore", divide="ignore"):
        for _, block in row_blocks(X, "Measuring columns"):
            scaler.partial_fit(block)
    return np.nan_to_num(scaler.mean_)


def without_values(data: Data) -> np.ndarray:
    """A mask of the rows that have nothing but gaps, or no category beside them."""
    counts = per_row(lambda rows: (rows != rows).sum(axis=1), data.X, "Finding gaps")
    has_category = data.annotations[data.categorical].notna().any(axis=1).to_numpy()
    return (counts == owners(data.columns, data.categorical).count(None)) & ~has_category


def fill_gaps(rows: Any, values: np.ndarray) -> Any:
    """Each NaN becomes its column's value."""
    if not sparse.issparse(rows):
        return np.where(np.isnan(rows), values.astype(rows.dtype), rows)
    filled = np.where(np.isnan(rows.data), values.astype(rows.dtype)[rows.indices], rows.data)
    return sparse.csr_array((filled, rows.indices, rows.indptr), shape=rows.shape)


@dataclass
class Preparation:
    """Log-normalise counts, keep `genes`, divide by `scale`, cut at `ceiling`, subtract `centre`,
    and project on `axes`. A part that is None is skipped."""

    counts: bool = False
    scale: np.ndarray | None = None
    centre: np.ndarray | None = None
    axes: np.ndarray | None = None
    genes: np.ndarray | None = None
    ceiling: np.ndarray | None = None
    droplet_bound: np.ndarray | None = None  # With fewer counts and fewer genes, a row is empty.

    @classmethod
    def fit(
        cls, data: Data, counts: bool, standardize: bool, pca: int | None, genes: int | None = None
    ) -> "Preparation":
        """With counts, `genes` is the number of variable genes to keep and scale."""
        self = cls(counts)
        self.check(data)
        if counts and genes:
            return self._fit_genes(data.X, genes, pca)
        if standardize:
            scaler = StandardScaler(with_mean=False)
            for _, block in row_blocks(data.X, "Measuring columns"):
                scaler.partial_fit(self.as_features(block))
            self.scale = scaler.scale_
            if not sparse.issparse(data.X):  # Centring would fill a sparse matrix.
                self.centre = scaler.mean_ / scaler.scale_
        if pca or (counts and pca is None and min(data.X.shape) > COUNT_COMPONENTS):
            rows = self.as_features(data.X[sample_rows(data.X, PCA_ROWS)])
            self._fit_axes(self._scaled(rows), pca or COUNT_COMPONENTS, "auto")
        return self

    def _fit_genes(self, counts: Any, how_many: int, pca: int | None) -> "Preparation":
        self.genes = variable_genes(counts, how_many)
        if not len(self.genes):
            raise InputError("all rows have the same shares of counts, so no gene tells them apart")
        logs = map_rows(self._selected, counts, "Selecting genes")
        moments = column_moments(logs)
        self.scale = np.sqrt(np.where(moments.variances[0] > 1e-12, moments.variances[0], 1))
        self.centre = moments.means[0] / self.scale
        self.ceiling = self.centre + CLIP
        if pca or (pca is None and min(logs.shape) > COUNT_COMPONENTS):
            rows = self._scaled(logs[sample_rows(logs, PCA_CELLS)])
            self._fit_axes(rows, pca or COUNT_COMPONENTS, "arpack")
        return self

    def _fit_axes(self, rows: Any, count: int, solver: str) -> None:
        if count >= min(rows.shape):
            raise InputError(Option("pca"), f" must be less than {min(rows.shape):,} for this file")
        with busy("Finding principal components"):
            fitted = PCA(count, svd_solver=solver, random_state=0).fit(rows)
        self.centre, self.axes = np.ravel(fitted.mean_), fitted.components_

    def check(self, data: Data) -> None:
        """Counts may be fractions, as estimated ones are, but not scaled values or logarithms."""
        if not self.counts:
            return
        remedy = "leave out ", Option("counts"), ", or choose the counts with ", Option("matrix")
        if bad := first_entry(data.X, lambda values: values < 0):
            raise InputError(
                f"counts cannot be negative, but {data.place(*bad[:2])} is {bad[2]:g}; ", *remedy
            )
        rows = sparse.csr_array(data.X[sample_rows(data.X, 500)], dtype=float)
        if rows.nnz and rows.max() < 20 and np.mean(rows.data % 1 != 0) > 0.9:
            totals = rows.expm1().sum(axis=1)
            if np.count_nonzero(totals) > 2 and np.ptp(totals[totals > 0]) < 0.01 * totals.max():
                raise InputError("its values are already normalised logarithms; ", *remedy)
            text = "The counts are small fractions, as logarithms are. If they are such, "
            data.notes.append(Note.warning("counts", text, *remedy, "."))

    def apply(self, X: Any, absent: np.ndarray | None = None) -> Any:
        """`absent` marks columns of zeros that stand for genes that were not measured."""
        if not self.steps():
            return X
        return map_rows(lambda block: self._block(block, absent), X, "Preparing")

    def steps(self) -> list[str]:
        steps = ["counts per 10,000, log1p"] if self.counts else []
        if self.genes is not None:
            steps.append(f"{len(self.genes):,} variable genes")
        if self.scale is not None:
            steps.append("columns scaled to variance 1")
        if self.axes is not None:
            steps.append(f"{len(self.axes)} principal components")
        elif self.centre is not None:
            steps.append("centred")
        return steps

    def as_features(self, rows: Any) -> Any:
        """The rows in the units in which atoms and markers are reported."""
        return log_normalize(rows) if self.counts else rows

    def weights(self, width: int) -> np.ndarray:
        """What each of `as_features`' columns is multiplied by; 0 for one that is not used."""
        weights = np.zeros(width)
        used = slice(None) if self.genes is None else self.genes
        weights[used] = 1 if self.scale is None else 1 / self.scale
        return weights

    def restore(self, atoms: np.ndarray, are_points: bool) -> np.ndarray:
        """Map atoms back to the input's features. A direction, unlike a point, has no centre."""
        if self.axes is not None:
            atoms = atoms @ self.axes
        if self.centre is not None and are_points:
            atoms = atoms + self.centre
        return atoms if self.scale is None else atoms * self.scale

    def _selected(self, block: Any) -> Any:
        return log_normalize(block, self.genes) if self.counts else block

    def _scaled(self, rows: Any) -> Any:
        if self.scale is None:
            return rows
        factors = (1 / self.scale).astype(rows.dtype)
        if not sparse.issparse(rows):
            rows = rows * factors
            return rows if self.ceiling is None else np.minimum(rows, self.ceiling, out=rows)
        values = rows.data * factors[rows.indices]
        if self.ceiling is not None:
            np.minimum(values, self.ceiling[rows.indices], out=values)
        return sparse.csr_array((values, rows.indices, rows.indptr), shape=rows.shape)

    def _block(self, block: Any, absent: np.ndarray | None) -> Any:
        rows, centre = self._scaled(self._selected(block)), self.centre
        if absent is not None and centre is not None:  # Left at 0, they stand at the mean.
            centre = centre * ~(absent if self.genes is None else absent[self.genes])
        if self.axes is not None:
            rows = rows @ self.axes.T - centre @ self.axes.T
        elif centre is not None:
            rows = dense(rows) - centre
        return rows.astype(block.dtype, copy=False)
