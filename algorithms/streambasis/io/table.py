"""CSV and TSV files."""

import warnings
from pathlib import Path

import pandas as pd

from streambasis.core.progress import busy
from streambasis.io.columns import Roles, from_cells
from streambasis.io.data import Data, InputError, Options, check_bytes, check_shape
from streambasis.io.table_layout import Layout, find_layout
from streambasis.io.text import open_file, read_lines

# From version 3.1 pandas has one converter, which is exact, and no longer takes this argument.
PANDAS = tuple(int(part) for part in pd.__version__.split(".")[:2])
EXACT_FLOATS = {"float_precision": "round_trip"} if PANDAS < (3, 1) else {}


def read_table(path: Path, options: Options, separator: str | None = None) -> Data:
    with busy("Reading"):
        layout = _survey(path, options, separator)
        roles = Roles.find(layout.names, layout.width, options)
        cells = _cells(path, options, layout, roles.as_text)
    data = from_cells(cells, roles, layout.decimal, options)
    data.notes[:0] = layout.notes
    return data


def _survey(path: Path, options: Options, separator: str | None) -> Layout:
    """One quick pass, to find the layout and to refuse what would not fit."""
    head: list[str] = []
    n_lines = size = 0
    for n_lines, line in enumerate(read_lines(path, options.encoding), 1):
        size += len(line)
        if n_lines <= 20 or (n_lines <= 1000 and size < 2**19):
            head.append(line)
    layout = find_layout(head, options, separator)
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
            **EXACT_FLOATS,
        )
    cells.index += layout.skip + 1
    return cells.dropna(how="all")
