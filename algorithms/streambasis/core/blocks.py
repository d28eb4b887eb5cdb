"""Pass over a matrix in blocks of rows, so that its size is bounded by the disk alone."""

import mmap
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import pairwise
from typing import IO, Any

import numpy as np
from scipy import sparse

from streambasis.core.progress import progress
from streambasis.core.threads import blocks

BLOCK_ENTRIES = 2**22
BLOCK_ROWS = 2**16
SPOOL_BYTES = 2**27  # A result larger than this goes to a temporary file.


def row_blocks(
    X: Any, what: str | None = None, stored: int | None = None
) -> Iterator[tuple[slice, Any]]:
    """Yield the rows of each block, and the block. `what` names the work on a progress bar.

    `stored` is the number of entries of a sparse matrix on disk.
    """
    n_rows, width = X.shape
    if (stored := X.nnz if sparse.issparse(X) else stored) is not None:
        width = stored // max(n_rows, 1) + 1
    with progress(what, n_rows) as bar:
        for rows in blocks(n_rows, int(np.clip(BLOCK_ENTRIES // max(width, 1), 1, BLOCK_ROWS))):
            yield rows, _slice(X, rows)
            bar.update(rows.stop - rows.start)
            _release(X)


def _slice(X: Any, rows: slice) -> Any:
    if not isinstance(X, sparse.csr_array):
        return X[rows]
    # SciPy's own slicing tests the column of every entry, twice.
    starts = X.indptr[rows.start : rows.stop + 1]
    values, indices = (np.array(each[starts[0] : starts[-1]]) for each in (X.data, X.indices))
    return sparse.csr_array((values, indices, starts - starts[0]), (len(starts) - 1, X.shape[1]))


def _release(X: Any) -> None:
    """Hand back the pages of a map, which would otherwise count as memory in use."""
    for part in (X.data, X.indices) if isinstance(X, sparse.csr_array) else (X,):
        while isinstance(getattr(part, "base", None), np.ndarray):
            part = part.base
        # In mode "c", changes are in those pages alone.
        is_shared = isinstance(part, np.memmap) and part.mode in ("r", "r+", "w+")
        if is_shared and hasattr(mmap, "MADV_DONTNEED"):
            part.base.madvise(mmap.MADV_DONTNEED)


def as_floats(block: Any) -> Any:
    """float32 where that loses nothing, else float64; sparse blocks become checked CSR."""
    dtype = np.float32 if np.can_cast(block.dtype, np.float32) else np.float64
    if not sparse.issparse(block):
        return np.asarray(block, dtype=dtype)
    if block.format in ("csr", "csc", "bsr"):
        block.check_format(full_check=True)  # SciPy's compiled code trusts the indices.
    block = sparse.csr_array(block, dtype=dtype)
    block.sum_duplicates()
    return block


def map_rows(function: Callable[[Any], Any], X: Any, what: str, stored: int | None = None) -> Any:
    """Stack `function` of each block."""
    return stack_blocks(function(rows) for _, rows in row_blocks(X, what, stored))


def stack_blocks(parts: Iterable[Any]) -> Any:
    """In memory if the result is small, else memory-mapped."""
    with ExitStack() as files:
        values, indices = (
            files.enter_context(tempfile.SpooledTemporaryFile(SPOOL_BYTES)) for _ in range(2)
        )
        counts, n_rows = [np.zeros(1, np.int64)], 0
        for block in parts:
            n_rows += block.shape[0]
            if sparse.issparse(block):
                values.write(block.data.tobytes())
                indices.write(block.indices.astype(np.int32).tobytes())
                counts.append(np.diff(block.indptr))
            else:
                values.write(block.tobytes())
        shape = n_rows, block.shape[1]
        if not sparse.issparse(block):
            return _contents(values, block.dtype).reshape(shape)
        starts = np.cumsum(np.concatenate(counts))
        return _csr(_contents(values, block.dtype), _contents(indices, np.int32), starts, shape)


def _csr(values: np.ndarray, indices: np.ndarray, starts: np.ndarray, shape: Any) -> Any:
    # With wider row starts SciPy would copy the indices to widen them too.
    starts = starts.astype(np.int32 if starts[-1] < 2**31 else np.int64)
    return sparse.csr_array((values, indices, starts), shape=shape)


def _contents(file: IO[bytes], dtype: Any) -> np.ndarray:
    if file.tell() > SPOOL_BYTES:
        file.flush()
        return np.memmap(file, dtype=dtype, mode="r+")  # The map outlives the closed file.
    file.seek(0)
    return np.frombuffer(bytearray(file.read()), dtype=dtype)


def first_entry(X: Any, is_bad: Callable[[Any], Any]) -> tuple[int, int, float] | None:
    """The row, column and value of the first stored entry for which `is_bad` holds."""
    for rows, block in row_blocks(X, "Checking"):
        values = block.data if sparse.issparse(block) else np.ravel(block)
        bad = is_bad(values)
        if bad.any():
            at = int(bad.argmax())
            if sparse.issparse(block):
                row, column = np.searchsorted(block.indptr, at, "right") - 1, block.indices[at]
            else:
                row, column = divmod(at, block.shape[1])
            return rows.start + int(row), int(column), float(values[at])
    return None


def take_columns(X: Any, columns: list[int]) -> Any:
    if columns == list(range(X.shape[1])):
        return X
    return map_rows(lambda block: as_floats(block[:, columns]), X, "Selecting columns")


def take_rows(X: Any, wanted: np.ndarray) -> Any:
    def take(block: Any) -> Any:
        nonlocal wanted
        own, wanted = np.split(wanted, [block.shape[0]])
        return block[own]

    return map_rows(take, X, "Selecting rows")


def per_row(function: Callable[[Any], Any], X: Any, what: str) -> np.ndarray:
    """`function` gives a value, or several, for each row of a block."""
    return np.concatenate([np.asarray(function(block)) for _, block in row_blocks(X, what)])


def dense(rows: Any) -> np.ndarray:
    return rows.toarray() if sparse.issparse(rows) else np.asarray(rows)


def rows_from_columns(X: Any, column_starts: np.ndarray) -> sparse.csr_array:
    """CSR from a CSC matrix on disk, in two passes: count each row's entries, then place them."""
    marks = np.arange(0, column_starts[-1], BLOCK_ENTRIES)
    edges = np.unique([0, *np.searchsorted(column_starts, marks), X.shape[1]]).tolist()

    def column_blocks(what: str) -> Iterator[tuple[int, Any]]:
        with progress(what, X.shape[1], "columns") as bar:
            for first, end in pairwise(edges):
                yield first, as_floats(X[:, first:end])
                bar.update(end - first)

    starts = np.zeros(X.shape[0] + 1, np.int64)
    for _, block in column_blocks("Counting"):
        starts += block.indptr
    values, indices = _scratch(starts[-1], block.dtype), _scratch(starts[-1], np.int32)
    free = starts[:-1].copy()
    for first, block in column_blocks("Reading"):
        counts = np.diff(block.indptr)
        places = np.repeat(free - block.indptr[:-1], counts) + np.arange(block.nnz)
        values[places], indices[places] = block.data, block.indices + first
        free += counts
    return _csr(values, indices, starts, X.shape)


def _scratch(size: int, dtype: Any) -> np.ndarray:
    if size * np.dtype(dtype).itemsize <= SPOOL_BYTES:
        return np.empty(size, dtype)
    with tempfile.TemporaryFile() as file:
        return np.memmap(file, dtype, "w+", shape=(size,))


def sample_rows(X: Any, most: int) -> np.ndarray:
    """Sorted numbers of up to `most` random rows; fewer if they would not fit in memory."""
    n_rows = X.shape[0]
    row_entries = X.nnz / n_rows if sparse.issparse(X) else X.shape[1]
    size = min(n_rows, most, max(500, int(8 * BLOCK_ENTRIES / max(row_entries, 1))))
    return np.sort(np.random.default_rng(0).choice(n_rows, size, replace=False))
