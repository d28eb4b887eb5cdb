"""Read a user's file: the result is a finite matrix with samples in rows, or an `InputError`."""

import re
from collections import Counter
from importlib import import_module
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from streambasis.io.blocks import as_floats, first_entry, map_rows, take_columns
from streambasis.io.data import Data, InputError, Options, check_shape, listing, position, positions
from streambasis.io.text import OPENERS, read_lines

__all__ = ["Data", "InputError", "Options", "read"]

# Imported on use: a CSV file should not wait for anndata.
READERS = {
    "csv": ("table", "read_table"),
    "libsvm": ("libsvm", "read_libsvm"),
    "npy": ("arrays", "read_npy"),
    "npz": ("arrays", "read_npz"),
    "mat": ("arrays", "read_mat"),
    "mtx": ("arrays", "read_mtx"),
    "cellranger": ("cellranger", "read_folder"),
    "h5": ("cellranger", "read_h5"),
    "h5ad": ("h5ad", "read_h5ad"),
}
SYNONYMS = {"tsv": "csv", "svm": "libsvm", "svmlight": "libsvm", "mm": "mtx", "hdf5": "h5"}
SYNONYMS |= {"tar": "cellranger", "tgz": "cellranger"}


def read(path: Path, options: Options) -> Data:
    kind = "text"
    try:
        if not path.exists():
            raise InputError("there is no such file")
        kind = options.format or _format(path, options)
        module, function = READERS[kind]
        data = getattr(import_module(f".{module}", __name__), function)(path, options)
        data.files = data.files or [path]
        _orient(data, options)
        _set_aside(data, options, dropped=kind == "csv" and not options.transpose)
        if bad := first_entry(data.X, lambda values: ~np.isfinite(values)):
            raise InputError(f"{data.place(*bad[:2])} is {bad[2]}, not a finite number")
        return data
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path}: it is not {error.encoding} text; pass --encoding (Excel writes cp1252 or "
            "utf-16), or --format if it is not text"
        ) from None
    except Exception as error:  # The libraries raise all kinds on a damaged file.
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise InputError(f"{path}: it cannot be read as {kind}: {cause}") from error


def _format(path: Path, options: Options) -> str:
    if path.is_dir():
        return "cellranger"
    unpacked = path.with_suffix("") if path.suffix.lower() in OPENERS else path
    suffix = unpacked.suffix.lower().lstrip(".")
    kind = SYNONYMS.get(suffix, suffix)
    if suffix == "zip" or (kind in ("npy", "npz", "mat", "h5", "h5ad") and unpacked != path):
        raise InputError("unpack it first")
    if suffix in ("xlsx", "xls", "ods", "parquet", "rds", "json"):
        raise InputError(f".{suffix} files are not read; save the table as CSV")
    if kind in READERS:
        return kind
    # LIBSVM files go by any name.
    head = islice(read_lines(path, options.encoding), 50)
    return "libsvm" if any(re.match(r"\s*[-+.\de]+\s+(qid|\d+):", line) for line in head) else "csv"


def _orient(data: Data, options: Options) -> None:
    """Put samples in rows, as floats, and give every column a name of its own."""
    if data.X.dtype.kind not in "biuf":
        raise InputError(f"its entries are of type {data.X.dtype}, not real numbers")
    if options.transpose:
        data.named = not isinstance(data.rows, pd.RangeIndex)
        data.X, data.rows, data.columns = data.X.T, data.columns, data.rows
    check_shape(data.X.shape)
    if sparse.issparse(data.X):
        data.X = as_floats(data.X)
    elif data.X.dtype not in (np.float32, np.float64):
        data.X = map_rows(as_floats, data.X, "Reading")
    if data.columns.has_duplicates:
        repeated = data.columns[data.columns.duplicated()].unique()
        data.notes.append(f"Repeated column names were numbered: {listing(repeated)}.")
    while data.columns.has_duplicates:
        seen: Counter[str] = Counter()
        names = []
        for name in data.columns:
            names.append(f"{name}.{seen[name]}" if seen[name] else name)
            seen[name] += 1
        data.columns = pd.Index(names)


def _set_aside(data: Data, options: Options, dropped: bool) -> None:
    """Take the classes and the unwanted columns out of the features, if the reader has not."""
    unwanted = set() if dropped else {position(n, data.columns, "--drop") for n in options.drop}
    if unwanted:
        data.notes.append(f"Left out (asked): {listing(options.drop)}.")
    if options.labels and data.labels is None:
        if positions([options.labels], data.columns) == [None] and Path(options.labels).is_file():
            lines = read_lines(Path(options.labels), options.encoding)
            data.labels = np.array([line for line in lines if line.strip()], dtype=object)
            data.files.append(Path(options.labels))
        else:
            try:
                place = position(options.labels, data.columns, "--labels")
            except InputError as error:
                raise InputError(f"{error}. {' '.join(data.notes)}".strip()) from None
            column = data.X[:, [place]]
            data.labels = np.ravel(column.toarray() if sparse.issparse(column) else column)
            unwanted.add(place)
    if unwanted:
        wanted = [j for j in range(data.X.shape[1]) if j not in unwanted]
        check_shape((data.X.shape[0], len(wanted)))
        data.X, data.columns = take_columns(data.X, wanted), data.columns[wanted]
    if data.labels is not None:
        data.labels = _classes(data.labels, data.rows)


def _classes(labels: np.ndarray, rows: pd.Index) -> np.ndarray:
    """The classes as text, one for each row."""
    if len(labels) != len(rows):
        raise InputError(
            f"it has {len(rows):,} rows but {len(labels):,} labels (a file of labels has one a "
            "line and no header; for samples in columns pass --transpose)"
        )
    codes, values = pd.factorize(labels)
    names = [v.decode() if isinstance(v, bytes) else str(v).strip() for v in values]
    classes = np.array([re.sub(r"^(-?\d+)\.0$", r"\1", name) for name in names] + [""], object)[
        codes
    ]
    if (missing := classes == "").any():
        first = str(rows[missing.argmax()])
        raise InputError(f"{missing.sum():,} row(s) have no class, the first being {first!r}")
    return classes
