"""What every reader is asked, what it returns, and the limits that it keeps to."""

import shlex
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from streambasis.core.blocks import take_columns, take_rows

MAX_ROWS = 100_000_000
MAX_EMPTY_ROWS = 10_000_000  # A raw 10x matrix has up to 7.4 million barcodes, most of them empty.
MAX_COLUMNS = 2_000_000
MAX_BYTES = 8 * 2**30  # Of a file that is read whole, once unpacked.


class InputError(ValueError):
    """The input cannot be used. The message names the cause and, if there is one, the remedy."""


class InputWarning(UserWarning):
    """The input can be used, but may not mean what it is taken for."""


def warn(message: str) -> None:
    warnings.warn(message, InputWarning, stacklevel=2)


@dataclass(frozen=True)
class Options:
    """The command line's reading options, under the names of its flags."""

    format: str | None = None
    labels: str | None = None
    matrix: str | None = None
    transpose: bool = False
    index: str | None = None
    drop: Sequence[str] = ()
    keep: Sequence[str] = ()
    header: int | None = None
    decimal: str | None = None
    encoding: str = "utf-8-sig"
    first_index: int | None = None
    width: int | None = None
    labels_column: str | None = None
    drop_row: Sequence[str] = ()
    categorical: Sequence[str] = ()
    missing: str | None = None  # "skip" leaves out rows with gaps; "fill" returns the gaps as NaN.
    partial_labels: bool = False  # Whether a row may lack a class.
    # From a model, not from flags: the only columns that matter, and the matrix it was fitted to.
    only: Sequence[str] | None = None
    usual_matrix: str | None = None


@dataclass
class Data:
    """A matrix with samples in rows. Rows and columns without names are numbered from 1."""

    X: Any
    rows: Any = None
    columns: Any = None
    labels: np.ndarray | None = None
    named: bool = False  # Whether `columns` are names rather than positions.
    first_index: int | None = None  # Of a LIBSVM file.
    matrix: str | None = None  # Which of the file's matrices X is.
    notes: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)  # Every file that was read.
    format: str | None = None
    aliases: list[pd.Index] = field(default_factory=list)  # Other names, such as gene identifiers.
    dropped: set[str] = field(default_factory=set)  # Names that the reader has left out as asked.
    places: np.ndarray | None = None  # Of the rows among the file's, once some are left out.
    is_suspect: bool = False  # Whether a row or column has been warned of.

    def __post_init__(self) -> None:
        n_rows, n_columns = self.X.shape
        self.rows = pd.Index(range(1, n_rows + 1) if self.rows is None else self.rows)
        self.columns = pd.Index(range(1, n_columns + 1) if self.columns is None else self.columns)
        if (len(self.rows), len(self.columns)) != (n_rows, n_columns):
            raise InputError(
                f"the matrix is {n_rows:,} x {n_columns:,}, but there are {len(self.rows):,} row "
                f"names and {len(self.columns):,} column names"
            )

    def place(self, row: int, column: int) -> str:
        return f"row {str(self.rows[row])!r}, column {str(self.columns[column])!r}"

    def keep_rows(self, wanted: np.ndarray) -> None:
        """`wanted` is a mask. The rows keep their names and numbers."""
        self.places = np.flatnonzero(wanted) if self.places is None else self.places[wanted]
        self.X, self.rows = take_rows(self.X, wanted), self.rows[wanted]
        if self.labels is not None:
            self.labels = self.labels[wanted]

    def keep_columns(self, places: list[int]) -> None:
        self.X, self.columns = take_columns(self.X, places), self.columns[places]
        self.aliases = [names[places] for names in self.aliases]


def check_shape(shape: Sequence[int], transpose: bool = False, entries: int | None = None) -> None:
    """Refuse a declared shape before anything of that size is allocated."""
    n_rows, n_columns = (int(size) for size in (shape[::-1] if transpose else shape))
    for size, limit, what in (n_rows, MAX_ROWS, "rows"), (n_columns, MAX_COLUMNS, "columns"):
        if size > limit:
            raise InputError(f"it has {size:,} {what}; the limit is {limit:,}")
        if size < 1:
            raise InputError(f"it has no {what} of numbers")
    if entries is not None and n_rows > max(MAX_EMPTY_ROWS, entries):
        raise InputError(
            f"it declares {n_rows:,} rows but holds {entries:,} value(s); the limit for a matrix "
            f"with fewer values than rows is {MAX_EMPTY_ROWS:,} rows"
        )


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"it unpacks to more than the limit of {MAX_BYTES >> 30} GiB; "
            "larger matrices are streamed from .npy, .h5ad and Zarr"
        )


def listing(names: Iterable[object], most: int = 8) -> str:
    """Names for a message, quoted, so that odd characters show."""
    names = list(names)
    shown = ", ".join(repr(str(name)[:40]) for name in names[:most]) or "none"
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")


def flags(flag: str, names: Iterable[object]) -> str:
    """The flag once for each name, ready to be pasted into a shell."""
    quoted = (shlex.quote(str(name)) for name in names)
    return " ".join(flag + ("=" if text.lstrip("'")[:1] == "-" else " ") + text for text in quoted)


def among(names: pd.Index, wanted: Sequence[str]) -> np.ndarray:
    """A mask of all the names that are wanted, repeats included."""
    if not wanted:
        return np.zeros(len(names), bool)
    return names.isin(names[[place for place in positions(wanted, names) if place is not None]])


def positions(wanted: Iterable[object], names: Iterable[object]) -> list[int | None]:
    """Where each wanted name is. Letter case and outer spaces count only to tell names apart."""
    texts = [str(name) for name in names]
    exact = {name: place for place, name in reversed(list(enumerate(texts)))}
    folded = [name.strip().casefold() for name in texts]
    counts = Counter(folded)
    asked = [str(name) for name in wanted]
    taken = {exact[name] for name in asked if name in exact}
    loose = {name: i for i, name in enumerate(folded) if counts[name] == 1 and i not in taken}
    return [exact.get(name, loose.get(name.strip().casefold())) for name in asked]


def position(name: str, names: Iterable[object], flag: str) -> int:
    names = list(names)
    (place,) = positions([name], names)
    if place is None:
        raise InputError(f"{flag} {name!r} is not there; it has {listing(names)}")
    return place


def choose_matrix(names: Sequence[str], options: Options) -> str:
    """The matrix asked for; or else the model's, the only one, or the one called X."""
    if options.matrix is not None:
        # An AnnData layer or obsm entry may be named without its group.
        short = [name for name in names if name.partition("/")[2] == options.matrix]
        if len(short) == 1 and options.matrix not in names:
            return short[0]
        return names[position(options.matrix, names, "--matrix")]
    if options.usual_matrix is not None and options.usual_matrix in names:
        return options.usual_matrix
    if len(names) == 1:
        return names[0]
    if "X" in names:
        return "X"
    if not names:
        raise InputError("it holds no matrix")
    raise InputError(f"choose one of its matrices with --matrix: {listing(names)}")
