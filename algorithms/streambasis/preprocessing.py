"""What is done to the rows before a method sees them. It is stored with the model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from streambasis.io import Data, InputError
from streambasis.io.blocks import as_floats, first_entry, map_rows, row_blocks, sample_rows

COUNT_COMPONENTS = 50
PCA_ROWS = 20_000


def log_normalize(counts: Any) -> Any:
    """log1p of each row's counts per 10,000. Sparse rows stay sparse, and float32 stays float32."""
    rows = as_floats(counts)
    totals = np.ravel(rows.sum(axis=1))
    factors = 1e4 / np.where(totals > 0, totals, 1)
    if not sparse.issparse(rows):
        return np.log1p(rows * factors[:, None])
    values = np.log1p(rows.data * np.repeat(factors, np.diff(rows.indptr)))
    return sparse.csr_array((values, rows.indices, rows.indptr), shape=rows.shape)


def principal_components(X: Any, count: int) -> np.ndarray:
    """The rows, dense or sparse, on their `count` leading principal axes, to full precision."""
    return PCA(count, svd_solver="arpack", random_state=0).fit_transform(X)


@dataclass
class Preparation:
    """Log-normalise counts, divide by `scale`, subtract `centre`, project on `axes`."""

    counts: bool = False
    scale: np.ndarray | None = None
    centre: np.ndarray | None = None
    axes: np.ndarray | None = None

    @classmethod
    def fit(cls, data: Data, counts: bool, standardize: bool, pca: int | None) -> "Preparation":
        self = cls(counts)
        self.check(data)
        if standardize:
            scaler = StandardScaler(with_mean=False)
            for _, block in row_blocks(data.X, "Measuring columns"):
                scaler.partial_fit(self.as_features(block))
            self.scale = scaler.scale_
            if not sparse.issparse(data.X):  # Centring would fill a sparse matrix.
                self.centre = scaler.mean_ / scaler.scale_
        if pca or (counts and pca is None and min(data.X.shape) > COUNT_COMPONENTS):
            rows = self._scaled(self.as_features(data.X[sample_rows(data.X, PCA_ROWS)]))
            if pca and pca >= min(rows.shape):
                raise InputError(f"--pca must be less than {min(rows.shape):,} for this file")
            fitted = PCA(pca or COUNT_COMPONENTS, random_state=0).fit(rows)
            self.centre, self.axes = np.ravel(fitted.mean_), fitted.components_
        return self

    def check(self, data: Data) -> None:
        if self.counts and (bad := first_entry(data.X, lambda x: (x < 0) | (x != np.floor(x)))):
            raise InputError(
                f"the preparation for counts needs whole numbers from 0 up, but "
                f"{data.place(*bad[:2])} is {bad[2]:g}"
            )

    def apply(self, X: Any) -> Any:
        return map_rows(self._block, X, "Preparing") if self.steps() else X

    def steps(self) -> list[str]:
        steps = ["counts per 10,000, log1p"] if self.counts else []
        if self.scale is not None:
            steps.append("columns scaled to variance 1")
        if self.axes is not None:
            steps.append(f"{len(self.axes)} principal components")
        elif self.centre is not None:
            steps.append("centred")
        return steps

    def as_features(self, rows: Any) -> Any:
        """The rows in the units in which atoms are reported."""
        return log_normalize(rows) if self.counts else rows

    def restore(self, atoms: np.ndarray, are_points: bool) -> np.ndarray:
        """Map atoms back to the input's features. A direction, unlike a point, has no centre."""
        if self.axes is not None:
            atoms = atoms @ self.axes
        if self.centre is not None and are_points:
            atoms = atoms + self.centre
        return atoms if self.scale is None else atoms * self.scale

    def _scaled(self, rows: Any) -> Any:
        if self.scale is None:
            return rows
        factors = (1 / self.scale).astype(rows.dtype)
        return rows @ sparse.diags_array(factors) if sparse.issparse(rows) else rows * factors

    def _block(self, block: Any) -> Any:
        rows = self._scaled(self.as_features(block))
        if self.axes is not None:
            rows = rows @ self.axes.T - self.centre @ self.axes.T
        elif self.centre is not None:
            rows = rows - self.centre
        return rows.astype(block.dtype, copy=False)
