"""What one column of a table holds: numbers, text or categories."""

import re
from typing import Any

import numpy as np
import pandas as pd

from streambasis.io.data import InputError, check_bytes
from streambasis.io.table_layout import MEANT_AS_NUMBER, MISSING

MAX_CATEGORIES = 1000


def is_text(column: pd.Series) -> bool:
    if column.dtype.kind in "biuf" or isinstance(column.dtype, pd.CategoricalDtype):
        return column.dtype.kind not in "biuf"
    text = column.dropna().head(10_000).astype(str).str.strip()
    text = text[~text.str.lower().isin(MISSING)]
    return text.empty or 2 * text.str.fullmatch(MEANT_AS_NUMBER).sum() < len(text)


def is_gap(cell: Any) -> bool:
    return bool(pd.isna(cell)) or str(cell).strip().lower() in MISSING


def as_text(values: Any) -> np.ndarray:
    """Each value as a person would type it: 3 for 3.0, and "" for a missing one."""
    codes, distinct = pd.factorize(values)
    names = [v.decode() if isinstance(v, bytes) else str(v).strip() for v in distinct]
    return np.array([re.sub(r"^(-?\d+)\.0$", r"\1", name) for name in names] + [""], object)[codes]


def as_numbers(column: pd.Series, decimal: str) -> np.ndarray:
    """NaN for a cell that is no plain number."""
    if column.dtype.kind in "biuf":
        return column.to_numpy(dtype=float, na_value=np.nan)
    return np.array([_number(cell, decimal) for cell in column], dtype=float)


def _number(cell: Any, decimal: str) -> float:
    if not isinstance(cell, str):
        return np.nan if pd.isna(cell) else float(cell)
    if "_" in cell or ("." in cell and decimal == ","):
        return np.nan
    text = cell.strip().lower().replace("−", "-").replace(decimal, ".")
    try:
        return float({"true": "1", "false": "0"}.get(text, text))
    except ValueError:
        return np.nan


def indicators(column: pd.Series, name: str) -> dict[str, np.ndarray]:
    """A column of 0 and 1 for each category, named "colour=red". An empty cell is in none."""
    text = np.array([cell.casefold() for cell in as_text(column)], object)
    categories = sorted(set(text) - {""})
    if len(categories) > MAX_CATEGORIES:
        raise InputError(
            f"--categorical {name!r} has {len(categories):,} values; "
            f"the limit is {MAX_CATEGORIES:,}"
        )
    check_bytes(8 * len(text) * len(categories))
    return {f"{name}={category}": (text == category).astype(float) for category in categories}


def counts_rows(values: np.ndarray, first: bool) -> bool:
    """Whether it runs n, n + 1, ... for longer than a measurement would by chance."""
    long_enough = len(values) >= (4 if first else 10)
    return long_enough and values[0] % 1 == 0 and bool((np.diff(values) == 1).all())


def may_be_ids(values: np.ndarray) -> bool:
    return not (values % 1).any() and 1 < len(np.unique(values)) == len(values)
