"""CSV and TSV: sort the columns into row names, classes, features and what is left out."""

import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from streambasis.io.data import (
    Data,
    InputError,
    Options,
    check_bytes,
    check_shape,
    listing,
    position,
    positions,
)
from streambasis.io.table_layout import (
    FRACTION,
    ID_NAME,
    MEANT_AS_NUMBER,
    MISSING,
    Layout,
    find_layout,
)
from streambasis.io.text import open_file, read_lines


def read_table(path: Path, options: Options) -> Data:
    layout = _survey(path, options)
    names = layout.names or [str(j + 1) for j in range(layout.width)]
    dropped = set() if options.transpose else {position(n, names, "--drop") for n in options.drop}
    kept = set(positions(options.keep, names))
    # A model's other columns may hold anything, gaps included.
    only_kept = options.only and layout.names and None not in positions(options.only, names)
    (label,) = positions([options.labels], names) if options.labels else [None]
    label = None if options.transpose else label
    ids = [j for j, name in enumerate(names) if ID_NAME.fullmatch(name) or not (name or j)]
    ids = [j for j in ids if j != label and j not in dropped and j not in kept]
    index = position(options.index, names, "--index") if options.index else None
    cells = _cells(path, options, layout, as_text={label, index, *ids})

    labels = None
    if label is not None:
        labels = cells[label].to_numpy()
    elif options.transpose and options.labels and (cells[0] == options.labels).any():
        is_class = cells[0] == options.labels
        labels, cells = cells[is_class].iloc[0], cells[~is_class]

    features, left_out = {}, defaultdict(list)
    for j, name in enumerate(names):
        column = cells[j]
        if j in (label, index):
            continue
        if j in dropped:
            kind = "asked"
        elif only_kept and j not in kept and not _is_text(column) and j not in ids:
            kind = "not in the model"
        elif column.isna().all():
            kind = "empty"
        elif j not in kept and _is_text(column):
            kind = "text"
            _refuse_totals(column)
        elif j in ids and not (name and column.dropna().str.contains(FRACTION).any()):
            kind = "identifiers"
        else:
            features[j] = _numbers(column, name, layout.decimal)
            if j in kept or not _counts_rows(features[j], first=j == 0):
                continue
            kind = "identifiers"
            del features[j]
        if name or kind != "empty":
            left_out[kind].append(j)

    if index is None:
        unique = [j for j in left_out["text"] if cells[j].is_unique and not cells[j].hasnans]
        named = [j for j in ids if j not in features and cells[j].notna().any()]
        index = next(iter(named + left_out["identifiers"] + unique), None)
    notes = list(layout.notes)
    if index is not None:
        notes.append(f"Names of rows: column {names[index] or index + 1!r}.")
    for kind, group in left_out.items():
        if shown := [names[j] or j + 1 for j in group if j != index]:
            notes.append(f"Left out ({kind}): {listing(shown)}.")
    if not features:
        raise InputError("it has no column of numbers to use as a feature. " + " ".join(notes))
    first = next(iter(features))
    if first == 0 and index is None and 0 not in kept and _may_be_ids(features[0]):
        notes.append(
            f"Column {names[0]!r} is a feature, though its whole numbers all differ; "
            "if they name the rows, pass it as --index."
        )

    rows = None
    if index is not None:
        text = cells[index].map("{:.0f}".format) if cells[index].dtype.kind == "f" else cells[index]
        rows = pd.Index(text.fillna("").astype(str).str.strip(), name=names[index] or None)
    if isinstance(labels, pd.Series):
        labels = labels[list(features)].to_numpy()
    X = np.column_stack(list(features.values()))
    columns = [names[j] or str(j + 1) for j in features]
    return Data(X, rows, columns, labels, named=layout.names is not None, notes=notes)


def _survey(path: Path, options: Options) -> Layout:
    """One quick pass, to find the layout and to refuse what would not fit."""
    head: list[str] = []
    n_lines = size = 0
    for n_lines, line in enumerate(read_lines(path, options.encoding), 1):
        size += len(line)
        if n_lines <= 20 or (n_lines <= 1000 and size < 2**19):
            head.append(line)
    layout = find_layout(head, options)
    check_shape((n_lines, layout.width), options.transpose)
    check_bytes(8 * n_lines * layout.width)
    if n_lines * layout.width > 10 * size + 10**6:
        raise InputError(f"most of its rows are far shorter than its {layout.width:,} columns")
    return layout


def _cells(path: Path, options: Options, layout: Layout, as_text: set[int | None]) -> pd.DataFrame:
    """The rows that hold anything, indexed by their numbers in the file."""
    with open_file(path, options.encoding) as file, warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # Such columns are checked later.
        cells = pd.read_csv(
            file,
            sep=layout.separator,
            decimal=layout.decimal,
            skiprows=layout.skip,
            header=None,
            names=range(layout.width),
            index_col=False,
            dtype={j: str for j in as_text if j is not None},
            keep_default_na=False,
            na_values=[""],
            skip_blank_lines=False,
            skipinitialspace=True,
            float_precision="round_trip",
        )
    cells.index += layout.skip + 1
    return cells.dropna(how="all")


def _is_text(column: pd.Series) -> bool:
    if column.dtype.kind in "biuf":
        return False
    text = column.dropna().head(10_000).astype(str).str.strip()
    text = text[~text.str.lower().isin(MISSING)]
    return text.empty or 2 * text.str.fullmatch(MEANT_AS_NUMBER).sum() < len(text)


def _refuse_totals(column: pd.Series) -> None:
    last = column.iloc[-1]
    is_total = str(last).strip(" :").lower() in ("total", "totals", "grand total", "sum")
    if is_total and (column == last).sum() == 1:
        raise InputError(f"row {column.index[-1]} ({last!r}) holds totals, not a sample; delete it")


def _numbers(column: pd.Series, name: str, decimal: str) -> np.ndarray:
    if column.dtype.kind in "biuf":
        values = column.to_numpy(dtype=float)
    else:
        values = np.array([_number(cell, decimal) for cell in column])
    bad = ~np.isfinite(values)
    if bad.any():
        row, cell = column.index[bad.argmax()], column.iloc[bad.argmax()]
        fault = "is empty" if pd.isna(cell) else f"holds {str(cell)[:40]!r}, not a plain number"
        others = f" (and {bad.sum() - 1:,} more in that column)" if bad.sum() > 1 else ""
        header = f"; if it is the header, pass --header {row}" if bad[0] and row == 1 else ""
        raise InputError(
            f"row {row}, column {name!r} {fault}{others}; correct it, delete the row, "
            f"or leave the column out with --drop{header}"
        )
    return values


def _number(cell: object, decimal: str) -> float:
    """One cell of a column that pandas did not take for numbers; NaN if it is none."""
    if not isinstance(cell, str):
        return float(cell)  # type: ignore[arg-type]
    if "_" in cell or ("." in cell and decimal == ","):
        return np.nan
    text = cell.strip().lower().replace("−", "-").replace(decimal, ".")
    try:
        return float({"true": "1", "false": "0"}.get(text, text))
    except ValueError:
        return np.nan


def _counts_rows(values: np.ndarray, first: bool) -> bool:
    """Whether it runs n, n + 1, ... for longer than a measurement would by chance."""
    long_enough = len(values) >= (4 if first else 10)
    return long_enough and values[0] % 1 == 0 and bool((np.diff(values) == 1).all())


def _may_be_ids(values: np.ndarray) -> bool:
    return not (values % 1).any() and 1 < len(np.unique(values)) == len(values)
