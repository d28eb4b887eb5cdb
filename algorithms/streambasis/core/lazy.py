"""Dask arrays and DataFrames, recognised without importing their packages."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np


def is_dask_array(X: Any) -> bool:
    return "dask.array" in sys.modules and isinstance(X, sys.modules["dask.array"].Array)


def is_data_frame(X: Any) -> bool:
    return isinstance(X, getattr(sys.modules.get("pandas"), "DataFrame", ()))


def whole_rows(X: Any) -> Any:
    """X in blocks that hold every column, and whose heights are known."""
    if X.ndim != 2:
        raise ValueError(f"X must have rows and columns, but its shape is {X.shape}.")
    if np.isnan(X.shape).any():
        X = X.copy().compute_chunk_sizes()
    return X if X.numblocks[1] == 1 else X.rechunk({0: "auto", 1: -1})


def map_row_blocks(
    function: Callable[[Any], np.ndarray], X: Any, dtype: Any, width: int | None = None
) -> Any:
    """A lazy array of `function`'s values: one for each row of X, or `width` of them."""
    from dask import delayed

    X, tail = whole_rows(X), () if width is None else (width,)
    layout: dict[str, Any] = {"chunks": (X.chunks[0], tail)} if tail else {"drop_axis": 1}
    # As one node of the graph, the model goes to a worker once and not with every block.
    shared = delayed(function, pure=False)
    return X.map_blocks(_apply, shared, tail, dtype, meta=np.empty((0, *tail), dtype), **layout)


def _apply(block: Any, function: Callable[[Any], np.ndarray], tail: tuple, dtype: Any) -> Any:
    return function(block).astype(dtype) if block.shape[0] else np.empty((0, *tail), dtype)
