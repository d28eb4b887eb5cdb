"""What follows every reader: put samples in rows, and set aside all that is no feature."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from streambasis.core.blocks import as_floats, dense, first_entry, map_rows, per_row
from streambasis.io.cells import as_text
from streambasis.io.data import (
    Data,
    InputError,
    Options,
    among,
    check_shape,
    listing,
    position,
    positions,
)
from streambasis.io.labels import read_labels


def select(data: Data, options: Options) -> None:
    _orient(data, options)
    rows, columns = _unwanted(data, options)
    used = ~among(data.rows, rows)
    if options.labels and data.labels is None:
        columns += _find_classes(data, used, options)
    if data.labels is not None:
        _check_classes(data, used, options)
    if columns:
        wanted = np.delete(np.arange(len(data.columns)), columns).tolist()
        check_shape((len(data.rows), len(wanted)))
        data.keep_columns(wanted)
    if rows:
        leave_out(data, ~used, "asked")
    _check_values(data, options)


def leave_out(data: Data, unwanted: np.ndarray, reason: str) -> None:
    if unwanted.all():
        raise InputError(f"all of its {len(unwanted):,} rows would be left out ({reason})")
    if unwanted.any():
        count = int(unwanted.sum())
        names = listing(data.rows[unwanted], 3 if count > 8 else 8)
        data.notes.append(f"Left out {count:,} row{'s' * (count > 1)} ({reason}): {names}.")
        data.keep_rows(~unwanted)


def numbered(names: pd.Index) -> pd.Index:
    """Distinct names: a second "a" becomes "a.1"."""
    while names.has_duplicates:
        seen: Counter[str] = Counter()
        distinct = []
        for name in names:
            distinct.append(f"{name}.{seen[name]}" if seen[name] else name)
            seen[name] += 1
        names = pd.Index(distinct)
    return names


def _orient(data: Data, options: Options) -> None:
    """Put samples in rows, as floats, and give every column a name of its own."""
    if data.X.dtype.kind not in "biuf":
        raise InputError(f"its entries are of type {data.X.dtype}, not real numbers")
    if options.transpose:
        data.named, data.aliases = not isinstance(data.rows, pd.RangeIndex), []
        data.X, data.rows, data.columns = data.X.T, data.columns, data.rows
    check_shape(data.X.shape)
    if sparse.issparse(data.X):
        data.X = as_floats(data.X)
    elif data.X.dtype not in (np.float32, np.float64):
        data.X = map_rows(as_floats, data.X, "Reading")
    if data.columns.has_duplicates:
        repeated = data.columns[data.columns.duplicated()].unique()
        data.notes.append(f"Repeated column names were numbered: {listing(repeated)}.")
        data.columns = numbered(data.columns)


def _unwanted(data: Data, options: Options) -> tuple[list[str], list[int]]:
    """Names of rows and places of columns. In a transposed file either flag takes either kind."""
    rows, columns = [], []
    for flag, names in ("--drop", options.drop), ("--drop-row", options.drop_row):
        for name in (name for name in names if name not in data.dropped):
            is_row = flag == "--drop-row"
            own, other = (data.rows, data.columns) if is_row else (data.columns, data.rows)
            if options.transpose and not among(own, [name]).any() and among(other, [name]).any():
                own, is_row = other, not is_row
            place = position(name, own, flag)
            if is_row:
                rows.append(name)
            else:
                columns.append(place)
    if columns:
        data.notes.append(f"Left out (asked): {listing(data.columns[columns])}.")
    return rows, columns


def _find_classes(data: Data, used: np.ndarray, options: Options) -> list[int]:
    """From a file, or from a column, whose place is returned."""
    name = str(options.labels)
    if positions([name], data.columns) == [None] and (Path(name).is_file() or Path(name).is_fifo()):
        data.labels = read_labels(Path(name), data, used, options)
        data.files.append(Path(name))
        return []
    try:
        place = position(name, data.columns, "--labels")
    except InputError as error:
        raise InputError(f"{error}. {' '.join(data.notes)}".strip()) from None
    data.labels = np.ravel(dense(data.X[:, [place]]))
    return [place]


def _check_classes(data: Data, used: np.ndarray, options: Options) -> None:
    labels = data.labels = as_text(data.labels)
    if len(labels) != len(data.rows):
        raise InputError(
            f"it has {used.sum():,} rows but {len(labels):,} labels (a file of labels has one a "
            "line and no header, or a name and a class a line; for samples in columns pass "
            "--transpose)"
        )
    if (missing := used & (labels == "")).any() and not options.partial_labels:
        first = str(data.rows[missing.argmax()])
        raise InputError(f"{missing.sum():,} row(s) have no class, the first being {first!r}")


def _check_values(data: Data, options: Options) -> None:
    is_bad = np.isinf if options.missing else lambda values: ~np.isfinite(values)
    if bad := first_entry(data.X, is_bad):
        remedy = (
            "; pass --missing fill to use the column's mean, or --missing skip to skip such rows"
        )
        raise InputError(
            f"{data.place(*bad[:2])} is {bad[2]}, not a finite number" + remedy * (bad[2] != bad[2])
        )
    if options.missing:
        gaps = per_row(lambda rows: (rows != rows).sum(axis=1), data.X, "Finding gaps")
        if options.missing == "skip":
            leave_out(data, gaps > 0, "with missing values")
        else:
            leave_out(data, gaps == len(data.columns), "with no value at all")
