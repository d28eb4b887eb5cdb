"""Read a user's data: a matrix with samples in rows and NaN for gaps, or an `InputError`."""

import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from streambasis.analysis.io.columns import from_table
from streambasis.analysis.io.damage import blaming_the_file
from streambasis.analysis.io.data import Data, Options, check_bytes
from streambasis.analysis.io.roles import RawTable
from streambasis.analysis.io.selection import select
from streambasis.analysis.io.text import OPENERS, read_lines
from streambasis.core.notes import InputError, InputWarning, Option

__all__ = ["Data", "InputError", "InputWarning", "Options", "read"]

# Imported on use: a CSV file should not wait for anndata.
READERS = {
    "csv": ("table", "read_table"),
    "xlsx": ("sheets", "read_xlsx"),
    "parquet": ("frames", "read_parquet"),
    "arff": ("weka", "read_arff"),
    "libsvm": ("libsvm", "read_libsvm"),
    "npy": ("arrays", "read_npy"),
    "npz": ("arrays", "read_npz"),
    "mat": ("matlab", "read_mat"),
    "mtx": ("matrix_market", "read_mtx"),
    "cellranger": ("cellranger", "read_folder"),
    "h5": ("cellranger", "read_h5"),
    "h5ad": ("h5ad", "read_h5ad"),
    "zarr": ("h5ad", "read_zarr"),
}
IN_MEMORY = {
    "frame": ("frames", "read_frame"),
    "anndata": ("h5ad", "read_anndata"),
    "array": ("arrays", "read_array"),
}
SYNONYMS = {"tsv": "csv", "svm": "libsvm", "svmlight": "libsvm", "mm": "mtx", "hdf5": "h5"}
SYNONYMS |= {"tar": "cellranger", "tgz": "cellranger", "xlsm": "xlsx", "pq": "parquet"}
TABLES = ("csv", "xlsx", "parquet", "arff", "frame")
MAY_BE_PACKED = ("csv", "arff", "libsvm", "mtx", "cellranger")
# LIBSVM files go by any name. A line has one class or several, and then its first pair.
LIBSVM_LINE = re.compile(r"\s*([-+.\de]+|\d+(,\d+)+)\s+(qid|\d+):")


def read(source: Any, options: Options) -> Data:
    """`source` is a path, a DataFrame, an AnnData or a matrix."""
    if not isinstance(source, str | os.PathLike):
        is_frame, is_anndata = isinstance(source, pd.DataFrame), hasattr(source, "var_names")
        kind = "frame" if is_frame else "anndata" if is_anndata else "array"
        return _finish(_reader(kind, options)(source, options), kind, options)
    path = Path(source)
    try:
        with as_regular_file(path) as file:
            with blaming_the_file("text"):
                kind = options.format or _format(file, options)
            if kind not in READERS:
                raise InputError(Option("format"), f" must be one of {', '.join(READERS)}")
            reader = _reader(kind, options)
            with blaming_the_file(kind):
                content = reader(file, options)
        content.files = content.files or [path]
        return _finish(content, kind, options)
    except InputError as error:
        raise InputError(f"{path}: ", *error.parts, fixes=error.fixes) from error.__cause__


def _reader(kind: str, options: Options) -> Any:
    for name in "categorical", "text":
        if getattr(options, name) and (kind not in TABLES or options.transpose):
            raise InputError(Option(name), " is for tables with samples in rows")
    module, function = (READERS | IN_MEMORY)[kind]
    return getattr(import_module(f".{module}", __name__), function)


def _finish(content: Data | RawTable, kind: str, options: Options) -> Data:
    data = from_table(content, options) if isinstance(content, RawTable) else content
    data.format = kind
    select(data, options)
    return data


@contextmanager
def as_regular_file(path: Path) -> Iterator[Path]:
    """The readers pass over a file more than once, so what comes through a pipe is saved first."""
    if str(path) != "-" and not path.exists():
        raise InputError("there is no such file")
    is_standard_input = str(path) in ("-", "/dev/stdin")
    if not is_standard_input and not path.is_fifo():
        if not path.is_file() and not path.is_dir():
            raise InputError("it is neither a file, a folder nor a pipe")
        yield path
        return
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        copy = Path(folder, path.name)
        with (
            nullcontext(sys.stdin.buffer) if is_standard_input else path.open("rb") as pipe,
            copy.open("wb") as file,
        ):
            while chunk := pipe.read(2**20):
                file.write(chunk)
                check_bytes(file.tell())
        yield copy


def _format(path: Path, options: Options) -> str:
    unpacked = path.with_suffix("") if path.suffix.lower() in OPENERS else path
    suffix = unpacked.suffix.lower().lstrip(".")
    kind = SYNONYMS.get(suffix, suffix)
    if path.is_dir():
        is_zarr = (path / "zarr.json").exists() or (path / ".zgroup").exists()
        return "zarr" if is_zarr else "parquet" if kind == "parquet" else "cellranger"
    if suffix == "zip" or (kind in READERS and kind not in MAY_BE_PACKED and unpacked != path):
        raise InputError("unpack it first")
    if suffix in ("xls", "ods", "rds", "json"):
        raise InputError(f".{suffix} files are not read; save the table as .xlsx or CSV")
    if kind in READERS:
        return kind
    head = islice(read_lines(path, options.encoding), 50)
    return "libsvm" if any(map(LIBSVM_LINE.match, head)) else "csv"
