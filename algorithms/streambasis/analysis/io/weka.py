"""Weka's ARFF files, whose header says which columns are numbers, categories and text."""

import re
from collections.abc import Iterator
from pathlib import Path

import arff
import pandas as pd

from streambasis.analysis.io.data import Options, check_bytes
from streambasis.analysis.io.roles import RawTable
from streambasis.analysis.io.text import read_lines
from streambasis.core.notes import InputError

DECLARATION = re.compile(
    r"""\s*(@attribute)\s+("[^"]*"|'[^']*'|[^\s{]+)\s*(?:(integer|real|numeric)|(date)|(.*))""",
    re.IGNORECASE,
)


def arff_table(path: Path, encoding: str = "utf-8-sig") -> pd.DataFrame:
    """Every column of the file, as floats, categories or text. A `?` is a gap."""
    rows = []
    try:
        content = arff.load(_lines(path, encoding), return_type=arff.DENSE_GEN)
        kinds = dict(content["attributes"])
        for row in content["data"]:
            rows.append(row)
            check_bytes(8 * len(rows) * len(kinds))
    except arff.ArffException as error:
        place = f"line {error.line}" if error.line > 0 else f"row {len(rows) + 1}"
        cause = str(error.message).replace("line %d", place)
        raise InputError(f"it cannot be read as ARFF: {cause[:200]}") from None
    types = {
        name: pd.CategoricalDtype(list(dict.fromkeys(filter(None, kind))))
        if isinstance(kind, list)
        else {"NUMERIC": float, "STRING": object}[kind]
        for name, kind in kinds.items()
    }
    return pd.DataFrame(rows, columns=list(kinds), dtype=object).astype(types)


def _lines(path: Path, encoding: str) -> Iterator[str]:
    """The library knows no dates and no ranges such as `integer [1,10]`, and rounds integers."""
    for line in read_lines(path, encoding):
        if match := DECLARATION.match(line):
            keyword, name, number, date, other = match.groups()
            line = f"{keyword} {name} {'numeric' if number else 'string' if date else other}"
        yield line.strip()


def read_arff(path: Path, options: Options) -> RawTable:
    frame = arff_table(path, options.encoding)
    return RawTable(frame.set_axis(range(frame.shape[1]), axis=1), list(frame))
