"""Read a user's file: the result is a finite matrix with samples in rows, or an `InputError`."""

import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib import import_module
from itertools import islice
from pathlib import Path

from streambasis.io.data import Data, InputError, InputWarning, Options, check_bytes
from streambasis.io.selection import select
from streambasis.io.text import OPENERS, read_lines

__all__ = ["Data", "InputError", "InputWarning", "Options", "read"]

# Imported on use: a CSV file should not wait for anndata.
READERS = {
    "csv": ("table", "read_table"),
    "xlsx": ("sheets", "read_xlsx"),
    "parquet": ("sheets", "read_parquet"),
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
SYNONYMS = {"tsv": "csv", "svm": "libsvm", "svmlight": "libsvm", "mm": "mtx", "hdf5": "h5"}
SYNONYMS |= {"tar": "cellranger", "tgz": "cellranger", "xlsm": "xlsx", "pq": "parquet"}
TABLES = ("csv", "xlsx", "parquet", "arff")
MAY_BE_PACKED = ("csv", "arff", "libsvm", "mtx", "cellranger")
# LIBSVM files go by any name. A line has one class or several, and then its first pair.
LIBSVM_LINE = re.compile(r"\s*([-+.\de]+|\d+(,\d+)+)\s+(qid|\d+):")


def read(path: Path, options: Options) -> Data:
    kind = "text"
    try:
        with _as_regular_file(path) as source:
            kind = options.format or _format(source, options)
            if options.categorical and (kind not in TABLES or options.transpose):
                raise InputError("--categorical is for tables with samples in rows")
            module, function = READERS[kind]
            data = getattr(import_module(f".{module}", __name__), function)(source, options)
        data.format, data.files = kind, data.files or [path]
        select(data, options)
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


@contextmanager
def _as_regular_file(path: Path) -> Iterator[Path]:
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
