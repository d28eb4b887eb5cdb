"""Numbers as people write them: with either decimal mark, a currency, a percent sign or groups."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", "."}
NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
FRACTION = re.compile(r"^[-+]?\d*[.,]0*[1-9]")
# A currency in letters needs its space, or the code EUR12 would be an amount.
SIGN = r"(?:US|[ACR])?\$|[¢-¥₠-₿円元]"
CODE = r"USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|Rs\.?|kr|zł|Kč"
BEFORE, AFTER = rf"{SIGN}|(?:{CODE})(?=\s)", rf"{SIGN}|%|(?<=\s)(?:{CODE})"
UNIT = re.compile(rf"(?<!\d)(?:{BEFORE})|(?:{AFTER})(?!\s*\d)")
# Also what only a person reads as a number, such as <0.1.
MEANT_AS_NUMBER = re.compile(
    rf"(?i:{NUMBER.pattern}|[-+]?inf(inity)?|true|false)"
    rf"|[-+−(<> ]{{0,4}}({BEFORE})?[-+−(\s]{{0,20}}\d[\d.,'’\s]*([-)]\s?)?({AFTER})?\)?"
)
NEGATIVE = re.compile(r"\((.+)\)|-(.+)|(.+)-")
EITHER_MARK = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
# By the decimal mark. India groups by two digits after the first three.
IN_GROUPS = {
    ".": re.compile(r"\+?[1-9]\d{0,2}(([,'’\s])\d{3}(\2\d{3})*|(,\d\d)+,\d{3})(\.\d*)?"),
    ",": re.compile(r"\+?[1-9]\d{0,2}([.'’\s])\d{3}(\1\d{3})*(,\d*)?"),
}


@dataclass(frozen=True)
class Numbers:
    values: np.ndarray  # NaN for a cell that is no number.
    example: int | None = None  # The place of a cell that was more than a plain number.
    either_mark: str | None = None  # A cell that may hold thousands or decimals.
    units: Sequence[str] = ()  # A cell of each unit, if the column mixes them.


def is_gap(cell: Any) -> bool:
    return bool(pd.isna(cell)) or str(cell).strip().lower() in MISSING


def is_amount(cell: str) -> bool:
    """Whether it is a number with either decimal mark."""
    return bool(MEANT_AS_NUMBER.fullmatch(cell)) and not all(
        np.isnan(_amount(cell, m)) for m in ".,"
    )


def decimal_mark(cells: Sequence[tuple[int, str]], separator: str = ",") -> str | None:
    """The mark that a table's texts point to, given with their columns; None if in doubt."""
    marked = [(j, cell) for j, cell in cells if "," in cell or "." in cell]
    if not marked:
        return "."
    plain = (c for _, c in marked if NUMBER.fullmatch(c) and not EITHER_MARK.fullmatch(c))
    if votes := Counter("," if "," in cell else "." for cell in islice(plain, 5000)):
        return "," if votes[","] > votes["."] else "."
    whole, is_doubtful = {j for j, cell in cells if cell.isdecimal()}, False
    for j, cell in (each for each in marked if MEANT_AS_NUMBER.fullmatch(each[1])):
        marks = [mark for mark in ".," if not np.isnan(_amount(cell, mark))]
        if len(marks) == 1:
            votes[marks[0]] += 1
        elif marks:
            is_doubtful |= "," in cell or separator == ";" or (separator != "," and j in whole)
    return "," if votes[","] > votes["."] else "." if votes or not is_doubtful else None


def as_numbers(column: pd.Series, decimal: str | None, is_given: bool = False) -> Numbers:
    """`decimal` is the table's mark. Unless the user gave it, a column may show that it differs."""
    if column.dtype.kind in "biuf":
        return Numbers(column.to_numpy(dtype=float, na_value=np.nan))
    codes, distinct = pd.factorize(column.to_numpy(object))
    values = np.array([_plain(cell, decimal or ".") for cell in distinct] + [np.nan])
    odd = [i for i in np.flatnonzero(np.isnan(values[:-1])) if not is_gap(distinct[i])]
    if decimal and not odd:
        return Numbers(values[codes])

    marks = decimal if decimal and is_given else ",." if decimal == "," else ".,"
    readings = [np.array([_amount(cell, mark) for cell in distinct] + [np.nan]) for mark in marks]
    filled = np.flatnonzero([not is_gap(cell) for cell in distinct])
    complete = [reading for reading in readings if not np.isnan(reading[filled]).any()]
    values = (complete or readings)[0]
    amounts = [i for i in filled if not np.isnan(values[i]) and values[i] != 0]
    texts = (str(distinct[i]) for i in reversed(amounts))
    units = {"".join(UNIT.findall(text)).rstrip("."): text for text in texts}
    if len(units.keys() - {""}) > 1 or ("%" in units and len(units) > 1):
        return Numbers(values[codes], units=list(units.values()))
    if len(complete) == 2 and len(differing := filled[np.not_equal(*complete)[filled]]):
        # Money seldom has three decimals, whatever the other columns use.
        is_money = bool(units.keys() - {"", "%"})
        if decimal is None or (is_money and (values[filled] % 1).any()):
            return Numbers(values[codes], either_mark=str(distinct[differing[0]]))
    example = next((int((codes == i).argmax()) for i in odd if not np.isnan(values[i])), None)
    return Numbers(values[codes], example)


def _plain(cell: Any, decimal: str) -> float:
    if isinstance(cell, str):
        if "_" in cell or ("." in cell and decimal == ","):
            return np.nan
        text = cell.strip().lower().replace("−", "-").replace(decimal, ".")
        cell = {"true": "1", "false": "0"}.get(text, text)
    try:
        return float(cell)
    except (TypeError, ValueError):
        return np.nan


def _amount(cell: Any, decimal: str) -> float:
    if not np.isnan(value := _plain(cell, decimal)) or not isinstance(cell, str):
        return value
    text, n_units = UNIT.subn("", cell.replace("−", "-"))
    text, sign = text.strip(), 1
    if n_units and text == "-":  # A spreadsheet's format for accounts writes zero so.
        return 0.0
    if negative := NEGATIVE.fullmatch(text):
        text, sign = "".join(negative.groups("")).strip(), -1
    if IN_GROUPS[decimal].fullmatch(text):
        text = re.sub(rf"[^\d{decimal}]", "", text)
    elif decimal == "," and EITHER_MARK.fullmatch(text) and re.search(r"[$£¥]\s*\d", cell):
        return np.nan  # $1,234 is never a dollar and a bit.
    if n_units > 1 or not NUMBER.fullmatch(text) or text[0] == "-":
        return np.nan
    return sign * _plain(text + "e-2" * ("%" in cell), decimal)
