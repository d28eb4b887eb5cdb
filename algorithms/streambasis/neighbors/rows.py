"""Reading an array, a sparse matrix, a memory map or a Dask array in bounded pieces."""

from collections.abc import Callable, Iterator
from itertools import chain, pairwise
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import validate_data

from streambasis.core.blocks import row_blocks
from streambasis.core.checks import check_rows, check_values
from streambasis.core.lazy import is_dask_array, is_data_frame, whole_rows
from streambasis.neighbors.tables import coded


def checked_rows(estimator: Any, X: Any, is_category: np.ndarray | None, reset: bool) -> Any:
    """Of a memory map or a Dask array only the shape is checked; the values are, when read."""
    if is_category is not None and (is_data_frame(X) or is_category.any()):
        validate_data(estimator, X, reset=reset, skip_check_array=True)
        X = coded(X, is_category)
    elif is_dask_array(X):
        X = whole_rows(X)
        check_rows(estimator, np.zeros((min(X.shape[0], 1), X.shape[1]), X.dtype), reset)
    elif isinstance(X, np.memmap) and X.ndim == 2 and X.dtype.kind in "biuf":
        check_rows(estimator, X[:1], reset)
    else:
        X = check_rows(estimator, X, reset)
    return X


def checked_block(block: Any) -> Any:
    block = sparse.csr_array(block) if sparse.issparse(block) else block
    check_values(block)
    return block


def n_bytes(rows: Any) -> int:
    return rows.data.nbytes + rows.indices.nbytes if sparse.issparse(rows) else rows.nbytes


def checked_blocks(X: Any) -> Iterator[tuple[slice, Any]]:
    """Each piece of X with its rows. A mapped file is checked here, so as to be read once."""
    for rows, block in row_blocks(X):
        if isinstance(X, np.memmap):
            check_values(block, rows.start)
        yield rows, block


def take(X: Any, rows: np.ndarray, convert: Callable[[Any], Any]) -> Any:
    """`convert` of the rows with these sorted numbers. Dask reads its blocks in parallel."""
    if not is_dask_array(X):
        parts = (convert(block[_among(rows, part)]) for part, block in checked_blocks(X))
        return _filled(parts, len(rows))
    from dask import compute, delayed

    edges = np.cumsum([0, *X.chunks[0]])
    wanted = (_among(rows, slice(*ends)) for ends in pairwise(edges))
    pairs = zip(X.to_delayed().ravel(), wanted, strict=True)
    jobs = [delayed(_pick)(block, own, convert) for block, own in pairs if len(own)]
    return stacked(compute(*jobs))


def stacked(parts: Any) -> Any:
    if len(parts) == 1:
        return parts[0]
    return sparse.vstack(parts, format="csr") if sparse.issparse(parts[0]) else np.vstack(parts)


def _filled(parts: Iterator[Any], n_rows: int) -> Any:
    """As `stacked`, but dense parts are not all held beside the whole."""
    first = next(parts)
    if sparse.issparse(first):
        return stacked([first, *parts])
    whole, start = np.empty((n_rows, first.shape[1]), first.dtype), 0
    for part in chain([first], parts):
        whole[start : start + len(part)] = part
        start += len(part)
    return whole


def _among(rows: np.ndarray, part: slice) -> np.ndarray:
    return rows[slice(*np.searchsorted(rows, [part.start, part.stop]))] - part.start


def _pick(block: Any, rows: np.ndarray, convert: Callable[[Any], Any]) -> Any:
    return convert(checked_block(block)[rows])
