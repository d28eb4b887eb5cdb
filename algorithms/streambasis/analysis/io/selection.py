"""What follows every reader: put samples in rows, and set aside all that is no feature."""

from collections import Counter
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from streambasis.analysis.io.data import (
    Data,
    InputError,
    Options,
    among,
    check_shape,
    listing,
    position,
    positions,
    rows_among,
    split_lists,
)
from streambasis.analysis.io.labels import read_labels
from streambasis.analysis.io.values import as_annotation, as_text
from streambasis.core.blocks import as_floats, dense, first_entry, map_rows, per_row
from streambasis.core.notes import Note, Option


def select(data: Data, options: Options) -> None:
    _orient(data, options)
    rows, columns = _unwanted(data, options)
    used = ~rows_among(data.rows, rows)
    if options.batch and data.batch is None:
        columns += _find_batches(data, options.batch)
    if options.labels and data.labels is None:
        columns += _find_classes(data, used, options)
    if data.labels is not None:
        _check_classes(data, used, options)
    if columns:
        wanted = np.delete(np.arange(len(data.columns)), columns).tolist()
        _check_shape(data, len(wanted))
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
        text = f"Left out {count:,} row{'s' * (count > 1)} ({reason}): {names}."
        data.notes.append(Note("left_out", text, rows=data.rows[unwanted]))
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
        data.annotations = pd.DataFrame(index=range(len(data.rows)))
    _check_shape(data, len(data.columns))
    if sparse.issparse(data.X):
        data.X = as_floats(data.X)
    elif data.X.dtype not in (np.float32, np.float64):
        data.X = map_rows(as_floats, data.X, "Reading")
    if data.columns.has_duplicates:
        repeated = data.columns[data.columns.duplicated()].unique()
        text = f"Repeated column names were numbered: {listing(repeated)}."
        data.notes.append(Note("renamed", text, columns=repeated))
        data.columns = numbered(data.columns)


def _check_shape(data: Data, n_columns: int) -> None:
    """Categories or documents can do without numbers."""
    check_shape((len(data.rows), n_columns or len(data.categorical + data.text)))


def _unwanted(data: Data, options: Options) -> tuple[list[str], list[int]]:
    """Names of rows and places of columns. Once transposed, either option takes either kind."""
    rows, columns = [], []
    for option, names in ("drop", options.drop), ("drop_row", options.drop_row):
        for name in split_lists(names, chain(data.dropped, data.columns, data.rows)):
            if name in data.dropped:
                continue
            is_row = option == "drop_row"
            own, other = (data.rows, data.columns) if is_row else (data.columns, data.rows)
            if options.transpose and not among(own, [name]).any() and among(other, [name]).any():
                own, is_row = other, not is_row
            if is_row and rows_among(own, [name]).any():
                rows.append(name)
            else:
                columns.append(position(name, own, Option(option)))
    if columns:
        text = f"Left out (asked): {listing(data.columns[columns])}."
        data.notes.append(Note("left_out", text, columns=data.columns[columns]))
    return rows, columns


def _find_batches(data: Data, name: str) -> list[int]:
    """Among the annotations, or in a column of the matrix, whose place is returned."""
    known = list(data.annotations.columns)
    (place,) = positions([name], [*known, *data.columns])
    if place is None:
        return []
    place -= len(known)
    data.batch = str(known[place] if place < 0 else data.columns[place])
    if place >= 0:
        data.annotations[data.batch] = as_annotation(pd.Series(_column(data, place)), name)
    return [place] if place >= 0 else []


def _column(data: Data, place: int) -> np.ndarray:
    return np.ravel(dense(data.X[:, [place]]))


def _find_classes(data: Data, used: np.ndarray, options: Options) -> list[int]:
    """From a file, or from a column, whose place is returned."""
    name = str(options.labels)
    if positions([name], data.columns) == [None] and (Path(name).is_file() or Path(name).is_fifo()):
        data.labels = read_labels(Path(name), data, used, options)
        data.files.append(Path(name))
        return []
    try:
        place = position(name, data.columns, Option("labels"))
    except InputError as error:
        said = [part for note in data.notes for part in (" ", *note.parts)]
        raise InputError(*error.parts, ".", *said) from None
    data.labels = _column(data, place)
    return [place]


def _check_classes(data: Data, used: np.ndarray, options: Options) -> None:
    labels = data.labels = as_text(data.labels)
    if len(labels) != len(data.rows):
        raise InputError(
            f"it has {used.sum():,} rows but {len(labels):,} labels (a file of labels has one a "
            "line and no header, or a name and a class a line; for samples in columns pass ",
            Option("transpose", True),
            ")",
        )
    if (missing := used & (labels == "")).any() and not options.partial_labels:
        first = str(data.rows[missing.argmax()])
        raise InputError(f"{missing.sum():,} row(s) have no class, the first being {first!r}")


def _check_values(data: Data, options: Options) -> None:
    if not first_entry(data.X, lambda values: ~np.isfinite(values)):
        return
    if bad := first_entry(data.X, np.isinf):
        raise InputError(f"{data.place(*bad[:2])} is {bad[2]}, not a finite number")
    gaps = per_row(lambda rows: (rows != rows).sum(axis=1), data.X, "Finding gaps")
    data.has_gaps = options.missing != "skip" and bool(gaps.any())
    if options.missing == "skip":
        leave_out(data, gaps > 0, "with missing values")
    elif options.missing == "fill" and not options.every_row:
        is_blank = data.annotations.isna().all(axis=1).to_numpy()
        leave_out(data, (gaps == len(data.columns)) & is_blank, "with no value at all")
