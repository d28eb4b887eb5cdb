"""What every reader is asked, what it returns, and the limits that it keeps to."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from streambasis.core.blocks import take_columns, take_rows
from streambasis.core.notes import InputError, Note, Option, Part

MAX_ROWS = 100_000_000
MAX_EMPTY_ROWS = 10_000_000  # A raw 10x matrix has up to 7.4 million barcodes, most of them empty.
MAX_COLUMNS = 2_000_000
MAX_BYTES = 8 * 2**30  # Of a file that is read whole, once unpacked.
FILE = "file"  # The annotation that says which of several files a row came from.


@dataclass(frozen=True)
class Options:
    """How to read a file. Those that take several names also take them joined by commas."""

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
    categorical: Sequence[str] = ()  # "all" stands for every text column with few values.
    text: Sequence[str] = ()  # Columns of documents.
    batch: str | None = None  # A column that is never a feature. The file may lack it.
    missing: str | None = None  # "skip" leaves out rows with gaps. Any other returns them as NaN.
    chooses_categories: bool = True  # Whether text columns count where they are most of a table.
    partial_labels: bool = False  # Whether a row may lack a class.
    # From a model: the only columns that matter, its 0/1 columns, and the matrix of its fit.
    only: Sequence[str] | None = None
    indicators: Sequence[str] = ()
    usual_matrix: str | None = None
    every_row: bool = False  # Whether even totals and rows with no value at all are to stay.

    def __post_init__(self) -> None:
        for name in "drop", "keep", "drop_row", "categorical", "text":
            given = getattr(self, name)
            names = [] if given is None else [given] if np.isscalar(given) else given
            object.__setattr__(self, name, [str(each) for each in names])
        if self.categorical == ["none"] and self.chooses_categories:
            object.__setattr__(self, "categorical", [])
            object.__setattr__(self, "chooses_categories", False)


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
    notes: list[Note] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)  # Every file that was read.
    format: str | None = None
    aliases: list[pd.Index] = field(default_factory=list)  # Other names, such as gene identifiers.
    dropped: set[str] = field(default_factory=set)  # Names that the reader has left out as asked.
    places: np.ndarray | None = None  # Of the rows among the file's, once some are left out.
    annotations: Any = None  # A DataFrame of what else is known of each row, indexed from 0.
    categorical: list[str] = field(default_factory=list)  # Annotations that shape the clusters,
    text: list[str] = field(default_factory=list)  # that hold documents,
    batch: str | None = None  # and that gives each row's batch.
    joined: bool = False  # Whether it is made of several files.
    has_gaps: bool = False
    unfilled: Any = None  # X with its gaps, once they have been filled.
    private_rows: pd.Index | None = None  # The file's row names, if they may be people's.
    read_genes: Callable[[], "Data"] | None = None  # Of cells that X gives only as components.

    def __post_init__(self) -> None:
        n_rows, n_columns = self.X.shape
        self.rows = pd.Index(range(1, n_rows + 1) if self.rows is None else self.rows)
        self.columns = pd.Index(range(1, n_columns + 1) if self.columns is None else self.columns)
        if self.annotations is None:
            self.annotations = pd.DataFrame(index=range(n_rows))
        if (len(self.rows), len(self.columns)) != (n_rows, n_columns):
            raise InputError(
                f"the matrix is {n_rows:,} x {n_columns:,}, but there are {len(self.rows):,} row "
                f"names and {len(self.columns):,} column names"
            )

    def place(self, row: int, column: int) -> str:
        return f"row {self.handles([row])[0]!r}, column {str(self.columns[column])!r}"

    def handles(self, rows: Iterable[int]) -> list[str]:
        """What `drop_row` takes to leave out the rows at these places, and no others."""
        return row_handles(self.rows, rows, self.places)

    def left_out(self, what: str, columns: Any = ()) -> None:
        self.notes.append(Note("left_out", f"Left out: {what}.", columns=columns))

    def keep_rows(self, wanted: np.ndarray) -> None:
        """`wanted` is a mask. The rows keep their names and numbers."""
        self.places = np.flatnonzero(wanted) if self.places is None else self.places[wanted]
        self.X, self.rows = take_rows(self.X, wanted), self.rows[wanted]
        self.annotations = self.annotations[wanted].reset_index(drop=True)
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


def among(names: pd.Index, wanted: Sequence[str]) -> np.ndarray:
    """A mask of all the names that are wanted, repeats included."""
    if not wanted:
        return np.zeros(len(names), bool)
    places = positions(split_lists(wanted, names), names)
    return names.isin(names[[place for place in places if place is not None]])


def rows_among(rows: pd.Index, wanted: Sequence[str]) -> np.ndarray:
    """As `among`, but a number that is no row's name counts the rows from 1."""
    mask, wanted = among(rows, wanted), split_lists(wanted, rows)
    for name, place in zip(wanted, positions(wanted, rows) if wanted else (), strict=True):
        if place is None and name.isdecimal() and 0 < int(name) <= len(rows):
            mask[int(name) - 1] = True
    return mask


def row_handles(rows: pd.Index, wanted: Iterable[int], places: Any = None) -> list[str]:
    """Each row's name or, if that is empty or shared, its number in the file."""
    is_vague = rows.duplicated(keep=False) | (rows == "")
    numbers = {i: str((i if places is None else places[i]) + 1) for i in wanted}
    return [n if is_vague[i] and n not in rows else str(rows[i]) for i, n in numbers.items()]


def split_lists(wanted: Sequence[str], names: Iterable[object]) -> list[str]:
    """Split "a,b" into its names. Commas that belong to one of `names` stay."""
    if not any("," in name for name in wanted):
        return list(wanted)
    known, found = {str(name).strip().casefold() for name in names}, []
    longest = 1 + max((name.count(",") for name in known), default=0)
    for pieces in (name.split(",") for name in wanted):
        while pieces:
            sizes = range(min(longest, len(pieces)), 1, -1)
            size = next((n for n in sizes if ",".join(pieces[:n]).strip().casefold() in known), 1)
            found.append(",".join(pieces[:size]).strip())
            del pieces[:size]
    return [name for name in found if name]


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


def position(name: str, names: Iterable[object], asker: Part) -> int:
    names = list(names)
    (place,) = positions([name], names)
    if place is None:
        raise InputError(asker, f" {name!r} is not there; it has {listing(names)}")
    return place


def choose_matrix(names: Sequence[str], options: Options) -> str:
    """The matrix asked for; or else the model's, the only one, or the one called X."""
    if options.matrix is not None:
        # An AnnData layer or obsm entry may be named without its group.
        short = [name for name in names if name.partition("/")[2] == options.matrix]
        if len(short) == 1 and options.matrix not in names:
            return short[0]
        return names[position(options.matrix, names, Option("matrix"))]
    if options.usual_matrix is not None and options.usual_matrix in names:
        return options.usual_matrix
    if len(names) == 1:
        return names[0]
    if "X" in names:
        return "X"
    if not names:
        raise InputError("it holds no matrix")
    raise InputError("choose one of its matrices with ", Option("matrix"), f": {listing(names)}")
