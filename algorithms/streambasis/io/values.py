"""What one column of a table holds: numbers, dates, vectors or text."""

import re
from collections.abc import Container
from typing import Any

import numpy as np
import pandas as pd

from streambasis.io.amounts import MEANT_AS_NUMBER, MISSING, NUMBER
from streambasis.io.data import InputError, check_bytes

MAX_CATEGORIES = 1000
FEW_VALUES = 50
# Fewer than among numbers: "none" and "-" are answers too.
NO_TEXT = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "?")
MONTH = r"(jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}\.?"
TIME = r"\d\d?:\d\d[\d:.,]*\s?([ap]m)?\s?([a-z]{1,4}|[-+][\d:]+)?"
DATE = re.compile(
    r"([a-z]{2,9}\.?,?\s)?("  # The day of the week.
    r"\d{1,4}(?P<mark>[-./]\s?|\s(?=\d\d?\s\d{4})|(?<=\d{4})\s)\d\d?(?P=mark)\d{1,4}\.?"
    r"|(19|20)\d\d[-/][01]\d|[01]?\d[-/](19|20)\d\d|\d{4}年\d\d?月(\d\d?日)?"
    rf"|(\d{{1,4}}(st|nd|rd|th|\.)?[-/\s]?)?{MONTH}([-/\s]\d\d?(st|nd|rd|th)?,?)?[-/\s]\d{{2,4}}"
    rf"|\d\d?{MONTH}\d{{2,4}}"
    rf")(,?[t\s]{TIME})?|{TIME}",
    re.IGNORECASE,
)
# As Python, NumPy, R and databases print one, or as a bare run of fractions.
ENTRY = r"(np\.\w+\()?[-+]?\d+\.?\d*(e[-+]?\d+)?\)?"
VECTOR = re.compile(
    rf"(\w{{0,6}}[\[({{]{{1,3}}\s*{ENTRY}[,;\s]+{ENTRY}([,;\s]+{ENTRY}|\s*[\]}}])"
    r"|(-?\d+\.\d+(e[-+]?\d+)?[,;|\s]+){2}-?\d+\.\d).*",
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
    kinds = (NUMBER, "numbers"), (DATE, "dates"), (VECTOR, "vectors"), (MEANT_AS_NUMBER, "numbers")
    for pattern, kind in kinds:
        if texts and 2 * sum(bool(pattern.fullmatch(text)) for text in texts) >= len(texts):
            return kind
    return "text"


def as_text(values: Any) -> np.ndarray:
    """Each value as a person would type it: 3 for 3.0, and "" for a missing one."""
    codes, distinct = pd.factorize(values)
    names = [
        value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value).strip()
        for value in distinct
    ]
    return np.array([re.sub(r"^(-?\d+)\.0$", r"\1", name) for name in names] + [""], object)[codes]


def as_annotation(column: pd.Series, name: str, indicators: Container[str] = ()) -> pd.Series:
    """As text, with NaN for a gap. An NA that a model knows as a category stays one."""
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
    """Whether all are like 20250131, of which a measurement has one chance in thirty."""
    known = values[~np.isnan(values)]
    if len(known) < 4 or known.min() < 19000101 or known.max() > 21001231 or (known % 1).any():
        return False
    return bool(pd.to_datetime(known.astype(int), format="%Y%m%d", errors="coerce").notna().all())


def may_be_ids(values: np.ndarray) -> bool:
    return not (values % 1).any() and 1 < len(np.unique(values)) == len(values)
