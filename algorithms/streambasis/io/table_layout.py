"""Work out from a table's first lines its separator, its decimal mark and its header."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from streambasis.io.data import InputError, Options, warn

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", "."}
NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
# Also what only a person reads as a number: (5), 5-, 1 234,5, $5, 5%, <0.1.
MEANT_AS_NUMBER = re.compile(
    rf"{NUMBER.pattern}|[-+]?inf(inity)?|true|false|[-+−(<>$€£ ]*\d[\d.,'’\s]*[-%)$€£]?",
    re.IGNORECASE,
)
FRACTION = re.compile(r"^[-+]?\d*[.,]0*[1-9]")
GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
# Such a column is no measurement even if its values repeat, as a patient's do over visits.
KEY_NAME = re.compile(r"(?i:(.*[\W_])?(id|uuid|barcode)|id[\W_].*|unnamed: 0|)|.*[a-z](ID|Id)")
# The rest are also names of measurements (NO, a UV index), so their values must be distinct.
ID_NAME = re.compile(rf"(?=.)({KEY_NAME.pattern})|(?i:index|idx|row|name|sample|no\.?|#)")


@dataclass(frozen=True)
class Layout:
    separator: str
    decimal: str
    names: list[str] | None  # None if there is no header.
    width: int
    skip: int  # Rows above the data.
    notes: list[str]


def find_layout(lines: list[str], options: Options, separator: str | None = None) -> Layout:
    separator = separator or _separator(lines)
    records = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    # Numbered as a spreadsheet shows them.
    rows = {n: [cell.strip() for cell in row] for n, row in enumerate(records, 1)}
    rows = {n: row for n, row in rows.items() if any(row) and not row[0].startswith("sep=")}
    if not rows:
        raise InputError("it is empty")
    header, skip = (options.header,) * 2 if options.header is not None else _header(rows, options)
    body = {n: row for n, row in rows.items() if n > skip}
    if header and header not in rows:
        raise InputError(f"row {header}, given as --header, is empty or too far down")
    if not body:
        raise InputError("it has no rows below the header")

    notes = [] if header else [f"No header: row {min(body)} is data (see --header)."]
    if above := [n for n in rows if n < (header or skip + 1)]:
        start = " ".join(rows[above[0]]).strip()[:40]
        notes.append(f"Left out {len(above)} line(s) above the table, starting {start!r}.")
    usual = Counter(map(len, body.values())).most_common(1)[0][0]
    names = rows[header] if header else None
    one_short = names and len(names) == usual - 1 and any(row[-1] for row in body.values())
    if names and one_short and not any(FRACTION.match(row[0]) for row in body.values()):
        names = ["", *names]  # R writes no name above its row names.
        notes.append("The header is one name short: the first column is taken to have none.")
    if names and sum(bool(NUMBER.fullmatch(name)) for name in names) > len(names) / 2:
        notes.append(f"Row {header} is taken as the header, though it holds numbers.")
    expected = len(names) if names else usual
    for n, row in body.items():
        if any(row[expected:]):
            raise InputError(f"row {n} has {len(row)} cells where {expected} are expected")
    width = max(expected, *map(len, body.values()))
    names = names and names + [""] * (width - len(names))
    return Layout(
        separator, options.decimal or _decimal(body, separator), names, width, skip, notes
    )


def _separator(lines: list[str]) -> str:
    """The one that sets most numbers apart. Sniffing by regularity falls for decimal commas."""
    sample = [line[:2000] for line in lines if line.strip()][-50:]

    def numbers(separator: str) -> int:
        rows = csv.reader(sample, delimiter=separator, skipinitialspace=True)
        cells = (cell.strip() for row in rows if len(row) > 1 for cell in row)
        return sum(bool(NUMBER.fullmatch(cell)) for cell in cells)

    best = max("\t;|,", key=numbers)
    if numbers(best):
        return best
    used = [mark for mark in "\t;|," if mark in "".join(sample[-1:])]
    return used[0] if used else " " if numbers(" ") else ","


def _header(rows: dict[int, list[str]], options: Options) -> tuple[int, int]:
    """The header's row, 0 if there is none, and how many rows precede the data."""
    widest = max(map(len, rows.values()))
    full = [row for row in rows.values() if 2 * len(row) > widest]
    lower = full[len(full) // 2 :]  # Rows that are surely data.
    votes = Counter(j for row in lower for j, c in enumerate(row) if MEANT_AS_NUMBER.fullmatch(c))
    numeric = [j for j in sorted(votes) if 2 * votes[j] >= len(lower)]
    if not numeric:
        raise InputError("it has no column of numbers")

    headers: list[int] = []
    for n, row in rows.items():
        if headers and options.transpose and row[0] == options.labels:
            continue
        cells = [row[j] for j in numeric if j < len(row)]
        numbers = [cell for cell in cells if MEANT_AS_NUMBER.fullmatch(cell)]
        words = sum(cell.lower() not in MISSING for cell in cells) - len(numbers)
        # R's header is one name short, so it may end before the last column of numbers.
        spans = len(row) >= max(numeric[-1], min(2, len(lower[0])))
        if spans and words > len(numbers) and 2 * words >= len(cells):
            headers.append(n)
        elif numbers and (2 * len(numbers) > len(numeric) or (spans and row[-1])):
            if headers or not _names_are_numbers(n, row, numbers, lower, options):
                break
            headers.append(n)
    # A title is shorter than the header or, if padded with separators, fills one cell.
    headers[:-1] = [
        n for n in headers[:-1] if len(rows[n]) >= len(rows[headers[-1]]) and any(rows[n][1:])
    ]
    if len(headers) > 1:
        raise InputError(
            f"rows {headers[-2]} and {headers[-1]} both look like the header; delete one, or pass "
            f"--header {headers[-1]}"
        )
    return (headers[0], headers[0]) if headers else (0, n - 1)


def _names_are_numbers(
    n: int, row: list[str], numbers: list[str], lower: list[list[str]], options: Options
) -> bool:
    """Whether a first row with numbers is a header: years, wavelengths, or pandas' 0, 1, 2."""
    if row[0] not in [other[0] for other in lower if other is not row] and (
        ID_NAME.fullmatch(row[0]) or not (row[0] or NUMBER.fullmatch(lower[0][0]))
    ):
        return True
    if any(name in row and name not in numbers for name in (options.labels, options.index)):
        return True
    if _names_follow_a_word(n, row, numbers, lower):
        return True
    if len(numbers) < 2 or not all(cell.isdecimal() for cell in numbers):
        return False
    fractions = any(NUMBER.fullmatch(c) and not c.lstrip("-").isdecimal() for c in lower[-1])
    counting = numbers == [str(j) for j in range(len(numbers))]
    if counting and (fractions or not row[0] or len(numbers) > 4):
        return True
    rising = all(float(a) < float(b) for a, b in pairwise(numbers))
    if len(numbers) > 2 and (counting or (fractions and rising)):
        raise InputError(f"row {n} may be names or data; pass --header {n}, or --header 0 for data")
    return False


def _names_follow_a_word(
    n: int, row: list[str], numbers: list[str], lower: list[list[str]]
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
    if (rising and len(own) >= 8) or (even and whole and (beyond or len(own) >= 5)):
        return True
    if whole and (beyond or len(own) >= 5):
        repeats = sum(len(set(other)) < len(other) for other in others) > 0.9 * len(others)
        if beyond and repeats and len({len(cell) for cell in numbers}) == 1:
            return True
        if beyond or repeats or even or rising or any(v % 1 for v in others[-1]):
            warn(
                f"Row {n} ({row[0]!r}) is read as data, but its whole numbers all differ. If they "
                f"name the columns, pass --header {n}; --header 0 says that they are data."
            )
    return False


def _decimal(body: dict[int, list[str]], separator: str) -> str:
    cells = [(n, j, cell) for n, row in body.items() for j, cell in enumerate(row[:200])]
    whole = {j for _, j, cell in cells if cell.isdecimal()}
    marked = [(n, j, c) for n, j, c in cells if ("," in c or "." in c) and NUMBER.fullmatch(c)]
    clear = Counter("," in cell for _, _, cell in marked if not GROUPED.fullmatch(cell))
    if clear:
        return "," if clear[True] > clear[False] else "."
    for n, j, cell in marked:
        if "," in cell or separator == ";" or (separator != "," and j in whole):
            raise InputError(
                f"{cell!r} in row {n} may have a decimal mark or a thousands separator; pass "
                "--decimal with the mark, or save the numbers without separators"
            )
    return "."
