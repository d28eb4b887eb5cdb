"""Parquet files and DataFrames, whose columns have types. Nested ones are judged by Arrow's."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute
import pyarrow.dataset
from pyarrow import types

from streambasis.analysis.io.amounts import decimal_mark
from streambasis.analysis.io.data import Options, check_bytes, check_shape, positions, split_lists
from streambasis.analysis.io.roles import RawTable

LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType, pa.ListViewType, pa.LargeListViewType)
PACKED = (np.ndarray, list, tuple, set, dict, bytes)


def read_parquet(path: Path, options: Options) -> RawTable:
    source = pyarrow.dataset.dataset(path, format="parquet")
    shape = source.count_rows(), len(source.schema)
    check_shape(shape, options.transpose)
    check_bytes(8 * shape[0] * shape[1])
    table = read_frame(pd.read_parquet(path, dtype_backend="pyarrow"), options)
    table.files = [Path(file) for file in source.files] if path.is_dir() else []
    return table


def read_frame(frame: pd.DataFrame, options: Options) -> RawTable:
    """An index other than 0, 1, 2, ... names the rows."""
    is_plain = frame.index.names == [None] and frame.index.equals(pd.RangeIndex(len(frame)))
    levels = [
        frame.index.get_level_values(i) for i in range(0 if is_plain else frame.index.nlevels)
    ]
    headings = ["" if level.name is None else level.name for level in levels]
    given = [str(name).strip() for name in (*headings, *frame.columns)]
    dropped = positions(split_lists(options.drop, given), given)
    names: list[str] = []
    table = RawTable(pd.DataFrame(), names, levels=len(levels))
    columns: list[Any] = []
    for j, column in enumerate([*map(pd.Series, levels), *(c for _, c in frame.items())]):
        values, kind = _unpacked(column.reset_index(drop=True), spread=j not in dropped)
        if kind:
            table.kinds[len(names)] = kind
        if values.ndim == 2:
            table.entry_of |= {len(names) + k: given[j] for k in range(values.shape[1])}
            names += [f"{given[j]}_{k}" for k in range(values.shape[1])]
            columns += list(values.T)
        else:
            names.append(given[j])
            columns.append(values)
    table.cells = pd.DataFrame(dict(enumerate(columns)), copy=False)
    texts = table.cells.iloc[:1000, :200].select_dtypes(exclude=["number", "category"]).items()
    cells = [(j, cell.strip()) for j, column in texts for cell in column if isinstance(cell, str)]
    table.decimal = options.decimal or decimal_mark(cells)
    return table


def _unpacked(column: pd.Series, spread: bool) -> tuple[Any, str | None]:
    """A plain column or, for vectors of one length, a matrix; and its kind if it is of no use."""
    if column.dtype == object and any(isinstance(cell, PACKED) for cell in column):
        try:
            array = pa.array(column, from_pandas=True)
        except (pa.ArrowException, OverflowError):
            has_vectors = any(isinstance(cell, np.ndarray | list) for cell in column)
            return column.map(str), "vectors" if has_vectors else "Python objects"
    elif isinstance(column.dtype, pd.ArrowDtype):
        array = pa.array(column)
    else:
        return column, None
    if isinstance(getattr(array.type, "storage_type", None), LISTS):  # A column of tensors.
        array = array.cast(array.type.storage_type)
    kind = _kind(array.type)
    if kind == "vectors" and spread and (matrix := _as_matrix(array)) is not None:
        return matrix, None
    if kind and kind != "bytes":  # No use is made of the cells, so they are not unpacked.
        return pd.Series(f"<{kind}>", column.index, object).mask(np.asarray(array.is_null())), kind
    if types.is_decimal(array.type):
        array = array.cast(pa.float64())
    return pd.Series(array.to_pandas(integer_object_nulls=True)), kind


def _kind(of: Any) -> str | None:
    if types.is_map(of):
        return "maps"
    if (isinstance(of, LISTS) and _is_number(of.value_type)) or _holds_vectors(of):
        return "vectors"
    if isinstance(of, LISTS):
        return "nested lists" if types.is_nested(of.value_type) else "lists"
    is_bytes = types.is_binary(of) or types.is_large_binary(of) or types.is_fixed_size_binary(of)
    return "bytes" if is_bytes else "structs" if types.is_struct(of) else None


def _is_number(of: Any) -> bool:
    tests = types.is_integer, types.is_floating, types.is_boolean, types.is_decimal
    return any(test(of) for test in tests)


def _holds_vectors(of: Any) -> bool:
    """Whether lists of fractions lie anywhere inside, as in the struct that Spark saves."""
    if isinstance(of, LISTS) and types.is_floating(of.value_type):
        return True
    return any(_holds_vectors(of.field(i).type) for i in range(of.num_fields))


def _as_matrix(array: Any) -> np.ndarray | None:
    """A vector that is null or empty becomes a row of gaps."""
    if not isinstance(array.type, LISTS) or not _is_number(array.type.value_type):
        return None
    lengths = np.asarray(pyarrow.compute.list_value_length(array).fill_null(0))
    width = int(lengths.max(initial=0))
    if not width or not np.isin(lengths, (0, width)).all():
        return None
    check_bytes(8 * len(lengths) * width)
    matrix = np.full((len(lengths), width), np.nan)
    entries = pyarrow.compute.list_flatten(array).cast(pa.float64(), safe=False)
    matrix[lengths > 0] = np.asarray(entries).reshape(-1, width)
    return matrix
