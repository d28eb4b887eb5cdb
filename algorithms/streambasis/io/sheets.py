"""Excel workbooks and Parquet files. Their columns are sorted as those of a CSV file are."""

import csv
import tempfile
import warnings
import zipfile
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from streambasis.io.columns import Roles, from_cells
from streambasis.io.data import (
    Data,
    InputError,
    Options,
    check_bytes,
    check_shape,
    choose_matrix,
    listing,
)
from streambasis.io.table import read_table
from streambasis.io.table_layout import NUMBER


def read_xlsx(path: Path, options: Options) -> Data:
    import openpyxl

    with zipfile.ZipFile(path) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()))
    with (
        warnings.catch_warnings(action="ignore"),  # About styles and other parts that are not used.
        path.open("rb") as file,
        closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book,
    ):
        names = [sheet.title for sheet in book.worksheets if any(_rows(sheet))]
        if not names:
            raise InputError("it is empty")
        tables = [name for name in names if _has_numbers(book[name])]
        name = choose_matrix(names if options.matrix else tables or names[:1], options)
        rows, width = [], 0
        for row in _rows(book[name]):
            rows.append(row)
            width = max(width, len(row))
            check_bytes(8 * len(rows) * width)
    margin = min(next(j for j, cell in enumerate(row) if cell) for row in rows if row)
    # A sheet has titles, blank rows and numbers typed as text, just as its CSV export has.
    with tempfile.TemporaryDirectory() as folder:
        export = Path(folder, "sheet.csv")
        with export.open("w", encoding="utf-8", newline="") as text:
            csv.writer(text).writerows((row + [""] * (width - len(row)))[margin:] for row in rows)
        data = read_table(export, replace(options, encoding="utf-8"), separator=",")
    data.matrix = name
    if others := [other for other in names if other != name]:
        data.notes.insert(0, f"Sheet {name!r}. Left out: {listing(others)}.")
    return data


def _has_numbers(sheet: Any) -> bool:
    """Unlike a sheet of remarks."""
    return sum(any(map(NUMBER.fullmatch, row)) for row in islice(_rows(sheet), 100)) > 1


def _rows(sheet: Any) -> Any:
    sheet.reset_dimensions()  # Some programs declare a wrong size, which would cut the sheet.
    for cells in sheet.iter_rows(values_only=True):
        row = ["" if cell is None else " ".join(str(cell).split()) for cell in cells]
        while row and not row[-1]:
            row.pop()
        yield row


def read_parquet(path: Path, options: Options) -> Data:
    import pyarrow.dataset

    source = pyarrow.dataset.dataset(path, format="parquet")
    shape = source.count_rows(), len(source.schema)
    check_shape(shape, options.transpose)
    check_bytes(8 * shape[0] * shape[1])
    frame = pd.read_parquet(path)
    if frame.index.names != [None] or not isinstance(frame.index, pd.RangeIndex):
        if frame.index.nlevels == 1 and options.index is None and frame.index.is_unique:
            options = replace(options, index=str(frame.index.name or "") or None)
        headings = [name or "" for name in frame.index.names]
        frame = frame.reset_index(names=headings, allow_duplicates=True)
    frame = pd.concat([_spread(column) for _, column in frame.items()], axis=1)
    roles = Roles.find([str(name).strip() for name in frame], frame.shape[1], options)
    frame = frame.set_axis(range(frame.shape[1]), axis=1).set_axis(range(1, len(frame) + 1))
    data = from_cells(frame, roles, options.decimal or ".", options)
    data.files = [Path(file) for file in source.files] if path.is_dir() else []
    return data


def _spread(column: pd.Series) -> pd.Series | pd.DataFrame:
    """A column of equally long vectors, such as embeddings, becomes a column for each entry."""
    if column.dtype != object or not any(isinstance(c, np.ndarray | dict) for c in column):
        return column
    if len({getattr(cell, "shape", None) for cell in column}) == 1 and np.ndim(column.iloc[0]):
        vectors = pd.DataFrame(np.stack(column.tolist()), column.index)
        return vectors.add_prefix(f"{column.name}_")
    return column.astype(str)
