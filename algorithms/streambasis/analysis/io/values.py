"""What one column of a table holds: numbers, dates, vectors or text."""

import re
from collections.abc import Container
from typing import Any

import numpy as np
import pandas as pd

from streambasis.analysis.io.amounts import MISSING, NUMBER, is_amount
from streambasis.analysis.io.data import InputError, check_bytes

MAX_CATEGORIES = 1000
FEW_VALUES = 50
# Fewer than among numbers: "none" and "-" are answers too.
NO_TEXT = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "?")
MONTH = r"(jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}\.?"
TIME = r"\d\d?:\d\d[\d:.,]*\s?([ap]m)?\s?([a-z]{1,4}|[-+][\d:]+)?"
DATE = re.compile(
    r"([a-z]{2,9}\.?,?\s)?("  # The day of the week.
    r"\d{1,4}(?P<mark>[-./]\s?|\s(?=\d\d?\s\d{4})|(?<=\d{4})\s)\d\d?(?P=mark)\d{1,4}\.?"
    r"|\d{8}t\d{4,6}z?|(19|20)\d\d[-/][01]\d|[01]?\d[-/](19|20)\d\d|\d{4}年\d\d?月(\d\d?日)?"
    rf"|(\d{{1,4}}(st|nd|rd|th|\.)?[-/\s]?)?{MONTH}([-/\s]\d\d?(st|nd|rd|th)?,?)?[-/\s]\d{{2,4}}"
    rf"|\d\d?{MONTH}\d{{2,4}}|{MONTH}\s+\d\d?\s{TIME}\s\d{{4}}"
    rf")(,?[t\s]{TIME})?|{TIME}",
    re.IGNORECASE,
)
DIGITS_OF_DATES = {8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
# As Python, NumPy, R and databases print one, or as a bare run of numbers. (18, 25] is a range.
ENTRY = r"(np\.\w+\()?[-+]?\d+\.?\d*(e[-+]?\d+)?\)?"
VECTOR = re.compile(
    r"(?!\([^,]*,[^,]*\]$)"
    rf"(\w{{0,6}}[\[({{]{{1,3}}\s*{ENTRY}[,;\s]+{ENTRY}([,;\s]+{ENTRY}|\s*[\]}}])"
    r"|(-?\d+\.\d+(e[-+]?\d+)?[,;|\s]+){2}-?\d+\.\d|(-?\d+[,;|\s]+){7}-?\d).*",
    re.DOTALL,
)


def kind_of(column: pd.Series) -> str:
    """One of "numbers", "dates", "vectors", "text" and "empty", by most of the cells."""
    cells = column.dropna()
    if cells.empty or column.dtype.kind in "biufMm":
        return "empty" if cells.empty else "dates" if column.dtype.kind in "Mm" else "numbers"
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "text"
    texts = [text for c in cells.head(10_000) if (text := str(c).strip()).lower() not in MISSING]
    texts = texts[:: len(texts) // 500 + 1]
    for pattern, kind in (NUMBER, "numbers"), (DATE, "dates"), (VECTOR, "vectors"):
        if texts and 2 * sum(bool(pattern.fullmatch(text)) for text in texts) >= len(texts):
            return kind
    n_amounts = sum(is_amount(text.lstrip("<> ")) for text in texts)
    return "numbers" if texts and 2 * n_amounts >= len(texts) else "text"


def as_text(values: Any) -> np.ndarray:
    """Each value as a person would type it: 3 for 3.0, and "" for a missing one."""
    codes, distinct = pd.factorize(values)
    names = [
        value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value).strip()
        for value in distinct
    ]
    return np.array([re.sub(r"^(-?\d+)\.0$", r"\1", name) for name in names] + [""], object)[codes]


def holds_na(column: pd.Series) -> bool:
    return column.dtype.kind not in "biufMm" and "na" in {
        text.casefold() for text in as_text(column.drop_duplicates())
    }


def as_annotation(column: pd.Series, name: str, indicators: Container[str] = ()) -> pd.Series:
    """As text, with NaN for a gap. A word for a gap is a value if it is among the `indicators`."""
    text = pd.Series(as_text(column), dtype=object)
    gaps = [word for word in NO_TEXT if f"{name}={word}" not in indicators]
    return text.mask(text.str.casefold().isin(gaps))


def has_few_values(column: pd.Series) -> bool:
    most = MAX_CATEGORIES if isinstance(column.dtype, pd.CategoricalDtype) else FEW_VALUES
    return 1 < column.nunique() <= min(most, max(2, len(column) / 2))


def is_prose(column: pd.Series) -> bool:
    """Whether most cells have more words than a name or an address has."""
    return bool(column.dropna().head(500).astype(str).str.count(r"\s+").median() >= 7)


def indicators(column: pd.Series, name: str) -> dict[str, np.ndarray]:
    """A column of 0 and 1 for each category, named "colour=red". An empty cell is in none."""
    text = np.array([cell.casefold() for cell in as_text(column)], object)
    categories = sorted(set(text) - {""})
    if len(categories) > MAX_CATEGORIES:
        raise InputError(
            f"the categorical column {name!r} has {len(categories):,} values; "
            f"the limit is {MAX_CATEGORIES:,}"
        )
    check_bytes(8 * len(text) * len(categories))
    return {f"{name}={category}": (text == category).astype(float) for category in categories}


def counts_rows(values: np.ndarray, first: bool) -> bool:
    """Whether it runs n, n + 1, ... for longer than a measurement would by chance."""
    long_enough = len(values) >= (4 if first else 10)
    return long_enough and values[0] % 1 == 0 and bool((np.diff(values) == 1).all())


def spells_dates(values: np.ndarray) -> bool:
    """Whether all are like 20250131, with or without a time, or like 01.2025 in several months."""
    known = values[~np.isnan(values)]
    if len(known) < 4 or not 1 < known.min() <= known.max() < 1e14:
        return False
    if known.max() < 13:
        years = np.round(known % 1 * 1e4, 6)
        is_telling = np.ptp(known) > 2 and any(years % 100)  # Unlike 1.1984 and 1.2011, or 4.2.
        return bool(is_telling and np.isin(years, range(1950, 2051)).all())
    form = DIGITS_OF_DATES.get(len(str(int(known.min()))))
    if form is None or (known % 1).any():
        return False
    dates = pd.to_datetime(known.astype(int), format=form, errors="coerce")
    return bool(dates.year.isin(range(1900, 2101)).all())


def may_be_ids(values: np.ndarray) -> bool:
    return not (values % 1).any() and 1 < len(np.unique(values)) == len(values)
