"""CSV and TSV files."""

import warnings
from pathlib import Path

import pandas as pd

from streambasis.analysis.io.amounts import decimal_mark
from streambasis.analysis.io.data import Options, check_bytes, check_shape
from streambasis.analysis.io.records import check_quotes, find_separator, read_head, split
from streambasis.analysis.io.roles import RawTable, Roles
from streambasis.analysis.io.table_layout import Layout, filled_rows, find_layout
from streambasis.analysis.io.text import open_file, read_lines
from streambasis.core.notes import InputError
from streambasis.core.progress import busy

# From version 3.1 pandas has one converter, which is exact, and no longer takes this argument.
PANDAS = tuple(int(part) for part in pd.__version__.split(".")[:2])
EXACT_FLOATS = {"float_precision": "round_trip"} if PANDAS < (3, 1) else {}


def read_table(path: Path, options: Options) -> RawTable:
    with busy("Reading"):
        head = read_head(path, options.encoding)
        separator = find_separator(head)
        n_lines = size = has_quotes = 0
        for line in read_lines(path, options.encoding):
            n_lines, size, has_quotes = n_lines + 1, size + len(line), has_quotes or '"' in line
        notes = check_quotes(read_lines(path, options.encoding), separator) if has_quotes else []
        rows = list(split(head, separator))
        layout = find_layout(rows, options)
        check_shape((n_lines, layout.width), options.transpose)
        check_bytes(8 * n_lines * layout.width)
        if n_lines * layout.width > 10 * size + 10**6:
            raise InputError(f"most of its rows are far shorter than its {layout.width:,} columns")
        texts = [(j, c.strip()) for row in rows[layout.skip :] for j, c in enumerate(row[:200])]
        decimal = options.decimal or decimal_mark(texts, separator)
        cells = _cells(path, options, layout, separator, decimal)
    notes = layout.notes + notes
    return RawTable(filled_rows(cells, layout, notes), layout.names, decimal, True, notes)


def _cells(
    path: Path, options: Options, layout: Layout, separator: str, decimal: str | None
) -> pd.DataFrame:
    """Where the decimal mark is in doubt all stays text, so that each column can be judged."""
    as_text = Roles(layout.names, layout.width, options).as_text
    with open_file(path, options.encoding) as file, warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # Such columns are checked later.
        return pd.read_csv(
            file,
            sep=separator,
            decimal=decimal or ".",
            skiprows=layout.skip,
            header=None,
            names=range(layout.width),
            index_col=False,
            dtype=dict.fromkeys(as_text, str) if decimal else str,
            keep_default_na=False,
            na_values=[""],
            skip_blank_lines=False,
            skipinitialspace=True,
            **EXACT_FLOATS,
        )
