"""Code any number of rows under fixed atoms, a few rows at a time."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import get_tags

from streambasis.core.checks import check_rows, chunks, matrix_of
from streambasis.core.lazy import is_dask_array, map_row_blocks

# From blocks of rows, dense or sparse, to their codes. It holds its own copy of the atoms.
Encoder = Callable[[Iterable[Any]], Iterator[np.ndarray]]
Function = Callable[[np.ndarray], np.ndarray]


def encode(
    X: Any, encoder: Encoder, then: Function = np.asarray, rows: np.ndarray | None = None
) -> np.ndarray:
    """`then` of the codes of X's rows, or of some of them."""
    n, result = X.shape[0] if rows is None else len(rows), None
    parts = chunks(n, X.shape[1])
    coded = encoder(X[part if rows is None else rows[part]] for part in parts)
    for part, codes in zip(parts, coded, strict=True):
        values = then(codes)
        if result is None:
            result = np.empty((n, *values.shape[1:]), values.dtype)
        result[part] = values
    return np.asarray(result)


def transform_rows(estimator: Any, X: Any, encoder: Encoder) -> Any:
    """The codes of a user's rows, in the type of the atoms. They are lazy for a Dask array."""
    atoms = estimator.components_
    convert = partial(np.asarray, dtype=atoms.dtype)
    return _encode_checked(estimator, X, encoder, convert, atoms.dtype, len(atoms))


def predict_rows(estimator: Any, X: Any, encoder: Encoder, assign: Function) -> Any:
    """The labels of a user's rows. They are lazy for a Dask array."""
    return _encode_checked(estimator, X, encoder, assign, np.int32, None)


def _encode_checked(
    estimator: Any, X: Any, encoder: Encoder, then: Function, dtype: Any, width: int | None
) -> Any:
    gaps = get_tags(estimator).input_tags.allow_nan
    if not is_dask_array(X := matrix_of(X)):
        return encode(check_rows(estimator, X, reset=False, gaps=gaps), encoder, then)
    if X.ndim == 2 and not np.isnan(X.shape[1]):
        _check_width(X, estimator.n_features_in_)
    function = partial(_encode_block, estimator.n_features_in_, gaps, encoder, then)
    return map_row_blocks(function, X, dtype, width)


def _encode_block(
    n_features: int, gaps: bool, encoder: Encoder, then: Function, block: Any
) -> np.ndarray:
    _check_width(block, n_features)
    return encode(check_rows(BaseEstimator(), block, gaps=gaps), encoder, then)


def _check_width(X: Any, n_features: int) -> None:
    if X.shape[1] != n_features:
        raise ValueError(f"X has {X.shape[1]} features, but the model expects {n_features}.")
