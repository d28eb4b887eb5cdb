"""Checks on data and settings, and the reading of rows in bounded pieces."""

import os
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from inspect import signature
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_scalar
from sklearn.utils.validation import validate_data

from streambasis.core.threads import blocks

MAX_FEATURES = 5_000_000
_CHUNK_ENTRIES = 2**20


def matrix_of(X: Any) -> Any:
    """An AnnData's ``.X``, and anything else as it is."""
    if "anndata" not in sys.modules or not isinstance(X, sys.modules["anndata"].AnnData):
        return X
    if X.isbacked:
        raise ValueError("This AnnData is backed by a file. Pass adata.to_memory(), or a matrix.")
    if X.X is None:
        raise ValueError("This AnnData has no .X. Pass one of its layers, or a matrix of its obsm.")
    return X.X


def check_rows(estimator: Any, X: Any, reset: bool = True, gaps: bool = False) -> Any:
    """Return X as a float array or CSR matrix. A memory map stays as it is, on disk.

    Its values are finite, or with `gaps` they may be NaN too.
    """
    X = matrix_of(X)
    if sparse.issparse(X) and X.shape[-1] > MAX_FEATURES:
        raise ValueError(f"X has {X.shape[-1]:,} features; the limit is {MAX_FEATURES:,}.")
    X = validate_data(
        estimator,
        X,
        reset=reset,
        accept_sparse="csr",
        dtype="numeric" if isinstance(X, np.memmap) else [np.float64, np.float32],
        ensure_all_finite=False,
    )
    check_values(X, gaps=gaps)
    return X


def check_values(X: Any, first_row: int = 0, gaps: bool = False) -> None:
    """Refuse the first value that is not finite, or is absurd. X starts at row `first_row`."""
    # Sums of squares, and products of those, must not overflow.
    largest = 1e15 if X.dtype == np.float32 else 1e60
    values = X.data[:, None] if sparse.issparse(X) else X
    for rows in chunks(*values.shape):
        block = values[rows]
        if -largest < float(block.min()) and float(block.max()) < largest:
            continue
        sizes = np.abs(block, dtype=np.float64)
        if not (is_bad := sizes >= largest if gaps else ~(sizes < largest)).any():
            continue
        row, column = np.argwhere(is_bad)[0]
        value, row = block[row, column], row + rows.start
        if sparse.issparse(X):
            row, column = np.searchsorted(X.indptr, row, side="right") - 1, X.indices[row]
        what = "NaN" if np.isnan(value) else "infinity" if np.isinf(value) else f"{value:g}"
        raise ValueError(
            f"X contains {what} at row {first_row + row}, column {column} (counted from 0). "
            f"Every value must be a number between -{largest:g} and {largest:g}."
        )


def chunk_rows(n_features: int) -> int:
    """So many rows take a few megabytes when dense."""
    return max(_CHUNK_ENTRIES // n_features, 16)


def chunks(n_rows: int, n_features: int) -> list[slice]:
    return blocks(n_rows, chunk_rows(n_features))


def float_type(X: Any) -> type:
    return np.float32 if X.dtype == np.float32 else np.float64


def dense_rows(X: Any, rows: slice | np.ndarray = slice(None), dtype: Any = None) -> np.ndarray:
    """A writable, C-ordered float copy of some rows."""
    block = X[rows].toarray() if sparse.issparse(X) else X[rows]
    is_view = isinstance(rows, slice) and not sparse.issparse(X)
    return np.array(block, dtype=dtype or float_type(X), order="C", copy=is_view or None)


def unit_rows(X: np.ndarray) -> np.ndarray:
    """Scale the rows of X to unit length in place, and return it. Zero rows stay zero."""
    norms = np.sqrt(np.einsum("ij,ij->i", X, X))
    X /= np.where(norms > 0, norms, 1)[:, None]
    return X


def _plain(estimator: Any, name: str) -> Any:
    """A setting. A NumPy number is replaced by Python's equal one, which cannot overflow."""
    if isinstance(value := getattr(estimator, name), np.number):
        setattr(estimator, name, value := value.item())
    return value


@cache
def _defaults(kind: Any) -> dict[str, Any]:
    return {name: each.default for name, each in signature(kind).parameters.items()}


def _given(estimator: Any, names: Sequence[str]) -> Iterator[tuple[str, Any]]:
    """The named settings, less those that are None and may be, as None is their default."""
    for name in names:
        value = _plain(estimator, name)
        if value is not None or _defaults(estimator.__class__)[name] is not None:
            yield name, value


def check_counts(estimator: Any, *names: str) -> None:
    for name, value in _given(estimator, names):
        check_scalar(value, name, Integral, min_val=1)


def check_positive(estimator: Any, *names: str, allow_zero: bool = False) -> None:
    for name, value in _given(estimator, names):
        check_scalar(value, name, Real)
        if not (0 < value < np.inf or (allow_zero and value == 0)):
            raise ValueError(f"{name} must be a finite, positive number, not {value}.")


def check_choice(estimator: Any, name: str, choices: Sequence[str | None]) -> None:
    if (value := getattr(estimator, name)) not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def check_n_clusters(estimator: Any, n_samples: int | None = None) -> None:
    check_scalar(_plain(estimator, "n_clusters"), "n_clusters", Integral, min_val=1)
    if n_samples is not None and n_samples < estimator.n_clusters:
        raise ValueError(f"n_samples={n_samples} is fewer than n_clusters={estimator.n_clusters}.")


def require_memory(estimator: Any, shape: tuple[int, int], n_bytes: float, instead: str) -> None:
    """Refuse a job that would pass the memory limit, before any of it is allocated."""
    limit = float(os.environ.get("STREAMBASIS_MAX_GB", "16"))
    if n_bytes > limit * 1e9:
        raise ValueError(
            f"{type(estimator).__name__} would need about {n_bytes / 1e9:,.1f} GB of memory for "
            f"{shape[0]:,} samples of {shape[1]:,} features. Use {instead} instead, or raise "
            f"the limit of {limit:g} GB with the environment variable STREAMBASIS_MAX_GB."
        )
