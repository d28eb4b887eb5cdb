"""Work out from a table's first rows where its header and its data are."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from streambasis.analysis.io.amounts import FRACTION, MEANT_AS_NUMBER, MISSING, NUMBER
from streambasis.analysis.io.data import Options, positions
from streambasis.analysis.io.roles import ID_NAME
from streambasis.core.notes import InputError, Note, Option

# The rows that hold anything, by their lines. These are numbered as a spreadsheet shows them.
Rows = dict[int, list[str]]


@dataclass(frozen=True)
class Layout:
    names: list[str] | None  # None if there is no header.
    width: int
    skip: int  # Lines above the data.
    notes: list[Note]


def find_layout(records: list[list[str]], options: Options) -> Layout:
    rows = {n: [cell.strip() for cell in row] for n, row in enumerate(records, 1)}
    rows = {n: row for n, row in rows.items() if any(row) and not row[0].startswith("sep=")}
    if not rows:
        raise InputError("it is empty")
    notes: list[Note] = []
    header = skip = options.header
    if header is None or skip is None:
        header, skip = _header(rows, options, notes)
    body = {n: row for n, row in rows.items() if n > skip}
    if header and header not in rows:
        raise InputError(Option("header", header), " names a line that is empty or too far down")
    if not body:
        raise InputError("it has no rows below the header")

    if not header:
        text = f"No header: line {min(body)} is data (see "
        notes.append(Note("header", text, Option("header"), ")."))
    if above := [n for n in rows if n < (header or skip + 1)]:
        start = " ".join(rows[above[0]]).strip()[:40]
        text = f"Left out {len(above)} line(s) above the table, starting {start!r}."
        notes.append(Note("title", text))
    usual = Counter(map(len, body.values())).most_common(1)[0][0]
    names = rows[header] if header else None
    one_short = names and len(names) == usual - 1 and any(row[-1] for row in body.values())
    if names and one_short and not any(FRACTION.match(row[0]) for row in body.values()):
        names = ["", *names]  # R writes no name above its row names.
        text = "The header is one name short: the first column is taken to have none."
        notes.append(Note("header", text))
    if names and sum(bool(NUMBER.fullmatch(name)) for name in names) > len(names) / 2:
        text = f"Line {header} is taken as the header, though it holds numbers."
        notes.append(Note("header", text))
    expected = len(names) if names else usual
    for n, row in body.items():
        if any(row[expected:]):
            raise InputError(f"line {n} has {len(row)} cells where {expected} are expected")
    width = max(expected, *map(len, body.values()))
    return Layout(names and names + [""] * (width - len(names)), width, skip, notes)


def filled_rows(cells: pd.DataFrame, layout: Layout, notes: list[Note]) -> pd.DataFrame:
    """Those of the rows below the header that hold anything, indexed by their lines."""
    filled = cells.set_axis(cells.index + layout.skip + 1).dropna(how="all")
    if n_blank := int((np.diff(filled.index) - 1).sum()):
        notes.append(Note("blank_lines", f"Left out {n_blank:,} blank line(s) within the table."))
    return filled


def _header(rows: Rows, options: Options, notes: list[Note]) -> tuple[int, int]:
    """The header's line, 0 if there is none, and how many lines precede the data."""
    widest = max(map(len, rows.values()))
    full = [row for row in rows.values() if 2 * len(row) > widest]
    lower = full[len(full) // 2 :]  # Rows that are surely data.
    votes = Counter(j for row in lower for j, c in enumerate(row) if MEANT_AS_NUMBER.fullmatch(c))
    numeric = [j for j in sorted(votes) if 2 * votes[j] >= len(lower)]
    if not numeric:
        return _header_of_words(rows, lower, options)

    headers: list[int] = []
    for n, row in rows.items():
        if headers and options.transpose and row[0] == options.labels:
            continue
        cells = [row[j] for j in numeric if j < len(row)]
        numbers = [cell for cell in cells if MEANT_AS_NUMBER.fullmatch(cell)]
        words = sum(cell.lower() not in MISSING for cell in cells) - len(numbers)
        # R's header is one name short, so it may end before the last column of numbers.
        spans = len(row) >= max(numeric[-1], min(2, len(lower[0])))
        is_above_counter = numeric == [0] and not row[0] and all(row[1:])  # As pandas writes it.
        if spans and ((words > len(numbers) and 2 * words >= len(cells)) or is_above_counter):
            headers.append(n)
        elif numbers and (2 * len(numbers) > len(numeric) or (spans and row[-1])):
            if headers or not _names_are_numbers(n, row, numbers, lower, options, notes):
                break
            headers.append(n)
    # A title is shorter than the header or, if padded with separators, fills one cell.
    headers[:-1] = [
        n for n in headers[:-1] if len(rows[n]) >= len(rows[headers[-1]]) and any(rows[n][1:])
    ]
    if len(headers) > 1:
        text = f"lines {headers[-2]} and {headers[-1]} both look like the header; delete one, or "
        raise InputError(text, "pass ", fix := Option("header", headers[-1]), fixes=[fix])
    return (headers[0], headers[0]) if headers else (0, n - 1)


def _header_of_words(rows: Rows, lower: list[list[str]], options: Options) -> tuple[int, int]:
    """With no numbers to go by: the first full row, unless its cells recur in their columns."""
    usual = Counter(sum(map(bool, row)) for row in lower).most_common(1)[0][0]
    least = min(usual, max(2, usual - 1))  # Row names may have no heading.
    n, first = next((n, row) for n, row in rows.items() if sum(map(bool, row)) >= least)
    below = {(j, c) for m, row in rows.items() if m > n for j, c in enumerate(row)}
    is_data = 2 * sum(cell in below for cell in enumerate(first)) > len(first)
    asked = [name for name in (options.labels, *options.text, *options.categorical) if name]
    is_named = any(place is not None for place in positions(asked, first))
    return (0, n - 1) if is_data and not is_named else (n, n)


def _names_are_numbers(
    n: int,
    row: list[str],
    numbers: list[str],
    lower: list[list[str]],
    options: Options,
    notes: list[Note],
) -> bool:
    """Whether a first row with numbers is a header: years, wavelengths, or pandas' 0, 1, 2."""
    if row[0] not in [other[0] for other in lower if other is not row] and (
        ID_NAME.fullmatch(row[0]) or not (row[0] or NUMBER.fullmatch(lower[0][0]))
    ):
        return True
    if any(name in row and name not in numbers for name in (options.labels, options.index)):
        return True
    if _names_follow_a_word(n, row, numbers, lower, notes):
        return True
    if len(numbers) < 2 or not all(cell.isdecimal() for cell in numbers):
        return False
    fractions = any(NUMBER.fullmatch(c) and not c.lstrip("-").isdecimal() for c in lower[-1])
    counting = numbers == [str(j) for j in range(len(numbers))]
    is_shuffled = len(numbers) > 2 and sorted(map(int, numbers)) == list(range(len(numbers)))
    if (counting and (fractions or not row[0] or len(numbers) > 4)) or (
        is_shuffled and _all_have_fractions(row, lower)
    ):
        return True
    rising = all(float(a) < float(b) for a, b in pairwise(numbers))
    if len(numbers) > 2 and (counting or (fractions and rising)):
        either = Option("header", n), ", or ", Option("header", 0), " for data"
        raise InputError(f"line {n} may be names or data; pass ", *either)
    return False


def _names_follow_a_word(
    n: int, row: list[str], numbers: list[str], lower: list[list[str]], notes: list[Note]
) -> bool:
    """As in "gene,101,102,103": distinct numbers, in an order or of a size that the data lack."""

    def values(cells: list[str]) -> list[float]:
        return [float(cell.replace(",", ".")) for cell in cells if NUMBER.fullmatch(cell)]

    def steps(cells: list[float]) -> set[float]:
        return {round(b - a, 9) for a, b in pairwise(cells)}

    own, others = values(numbers), [values(other) for other in lower[-50:] if other is not row]
    if NUMBER.fullmatch(row[0]) or not others or len(set(own)) < max(len(own), 3):
        return False
    whole = all(cell.isdecimal() for cell in numbers)
    beyond = min(own) > max(max(other, default=0) for other in others)
    rising = min(steps(own)) > 0 and not all(min(steps(o), default=1) >= 0 for o in others)
    even = len(steps(own)) == 1 and not any(len(steps(other)) == 1 for other in others[:5])
    stands_out = whole and (beyond or len(own) >= 5 or _all_have_fractions(row, lower))
    if (rising and len(own) >= 8) or (even and stands_out):
        return True
    if stands_out:
        repeats = sum(len(set(other)) < len(other) for other in others) > 0.9 * len(others)
        if beyond and repeats and len({len(cell) for cell in numbers}) == 1:
            return True
        if beyond or repeats or even or rising or any(v % 1 for v in others[-1]):
            text = f"Line {n} ({row[0]!r}) is read as data, but its whole numbers all differ. "
            either = Option("header", n), "; ", Option("header", 0), " says that they are data."
            notes.append(Note.warning("header", text, "If they name the columns, pass ", *either))
    return False


def _all_have_fractions(row: list[str], lower: list[list[str]]) -> bool:
    """Whether a row of whole numbers is unlike any of the data, of which there are enough."""
    others = [other for other in lower if other is not row]
    return len(others) >= 5 and all(any(map(FRACTION.match, other)) for other in others)
