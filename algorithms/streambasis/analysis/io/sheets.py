"""Excel workbooks. A sheet has titles, blank rows and numbers typed as text, as a CSV file has."""

import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl
import pandas as pd

from streambasis.analysis.io.amounts import NUMBER, decimal_mark
from streambasis.analysis.io.data import Options, check_bytes, choose_matrix, listing
from streambasis.analysis.io.roles import RawTable
from streambasis.analysis.io.table_layout import filled_rows, find_layout
from streambasis.core.notes import InputError, Note

Places = list[tuple[int, int]]  # Rows and columns, from 0.


def read_xlsx(path: Path, options: Options) -> RawTable:
    with zipfile.ZipFile(path) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()))
        books = [name for name in archive.namelist() if name.endswith("workbook.xml")]
        is_stale = any(b'fullCalcOnLoad="1"' in archive.read(name) for name in books)
    with (
        warnings.catch_warnings(action="ignore"),  # About styles and other parts that are not used.
        path.open("rb") as file,
        closing(openpyxl.load_workbook(file, read_only=True)) as typed,
        closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as computed,
    ):
        names = [s.title for s in typed.worksheets if any(map(_values, _rows(s)))]
        if not names:
            raise InputError("it is empty")
        tables = [name for name in names if _has_numbers(computed[name])]
        name = choose_matrix(names if options.matrix else tables or names[:1], options)
        rows, formulas = _read(typed[name])
        if formulas:
            formulas = _fill_in_results(rows, formulas, computed[name], is_stale)
    table = _as_table(rows, formulas, options)
    table.matrix = name
    if others := [other for other in names if other != name]:
        table.notes.insert(0, Note("matrix", f"Sheet {name!r}. Left out: {listing(others)}."))
    return table


def _as_table(rows: list[list[Any]], formulas: Places, options: Options) -> RawTable:
    width = max(map(len, rows))
    rows = [row + [None] * (width - len(row)) for row in rows]
    margin = next((j for j in range(width) if any(row[j] is not None for row in rows)), 0)
    rows = [row[margin:] for row in rows]
    layout = find_layout([["" if c is None else str(c) for c in r] for r in rows[:1000]], options)
    body = rows[layout.skip :]
    texts = [(j, c) for row in body[:1000] for j, c in enumerate(row[:200]) if isinstance(c, str)]
    lines = defaultdict(set)
    for i, j in formulas:
        if i >= layout.skip:
            lines[j - margin].add(i + 1)
    cells = filled_rows(pd.DataFrame(body), layout, layout.notes)
    decimal = options.decimal or decimal_mark(texts)
    return RawTable(cells, layout.names, decimal, True, layout.notes, formulas=dict(lines))


def _read(sheet: Any) -> tuple[list[list[Any]], Places]:
    """The values, and where the formulas are."""
    rows: list[list[Any]] = []
    formulas, width = [], 0
    for cells in _rows(sheet):
        formulas += [(len(rows), j) for j, cell in enumerate(cells) if cell.data_type == "f"]
        rows.append(_values(cells))
        width = max(width, len(rows[-1]))
        check_bytes(8 * len(rows) * width)
    return rows, formulas


def _fill_in_results(rows: list[list[Any]], formulas: Places, sheet: Any, is_stale: bool) -> Places:
    """Returns the formulas that were never computed: they have no result, or 0 for all."""
    places = set(formulas)
    results: dict[tuple[int, int], Any] = {}
    for i, cells in enumerate(_rows(sheet)):
        results |= {(i, j): cell for j, cell in enumerate(cells) if (i, j) in places}
    are_fake = is_stale and not any(cell.value for cell in results.values())
    for (i, j), cell in results.items():
        rows[i][j] = None if are_fake else _value(cell)
    return [at for at, c in results.items() if are_fake or (c.value, c.data_type) == (None, "n")]


def _has_numbers(sheet: Any) -> bool:
    """Unlike a sheet of remarks."""
    rows = map(_values, islice(_rows(sheet), 100))
    return sum(any(NUMBER.fullmatch(str(cell)) for cell in row) for row in rows) > 1


def _rows(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # Some programs declare a wrong size, which would cut the sheet.
    return sheet.iter_rows()


def _values(cells: Any) -> list[Any]:
    row = list(map(_value, cells))
    while row and row[-1] is None:
        row.pop()
    return row


def _value(cell: Any) -> Any:
    return (" ".join(cell.value.split()) or None) if isinstance(cell.value, str) else cell.value
