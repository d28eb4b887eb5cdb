"""Split delimited text into rows of cells, and see that no quotation mark swallows a row."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from streambasis.analysis.io.amounts import NUMBER, is_amount
from streambasis.analysis.io.text import MAX_LINE, read_lines
from streambasis.core.notes import InputError, Note

Shape = tuple[bool, ...]

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))  # Documents outgrow the default.


def read_rows(path: Path, encoding: str = "utf-8-sig") -> dict[int, list[str]]:
    """The cells of a small file's rows that hold anything, by the lines on which they start."""
    separator = find_separator(read_head(path, encoding))
    check_quotes(read_lines(path, encoding), separator)
    rows = _records(read_lines(path, encoding), separator)
    return {n: [cell.strip() for cell in row] for n, row, _ in rows if "".join(row).strip()}


def read_head(path: Path, encoding: str) -> list[str]:
    """Enough of the first lines to tell a table's layout."""
    head: list[str] = []
    size = 0
    for line in islice(read_lines(path, encoding), 1000):
        if (size := size + len(line)) > 2**19 and len(head) >= 20:
            break
        head.append(line)
    return head


def split(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def split_line(line: str, separator: str) -> list[str]:
    """Where no cell may span lines, a quotation mark without its partner is a mere character."""
    cells = next(split([line.rstrip("\r\n"), "\n"], separator))
    return line.rstrip("\r\n").split(separator) if cells and "\n" in cells[-1] else cells


def find_separator(head: list[str]) -> str:
    """Of those that give rows of one width, the one that puts most characters into numbers.

    The width alone would fall for decimal commas, and the numbers alone for those in documents.
    CleverCSV does not serve: it splits a column of sentences at spaces, and misreads quoted lists.
    """
    regular: dict[str, float] = {}
    numbers = {}
    for mark in "\t;|, ":
        # A stray quotation mark leaves few rows, so look at the bare lines too.
        for rows in list(split(head, mark)), [split_line(line, mark) for line in head[-50:]]:
            rows = [row for row in rows if "".join(row).strip()][-50:]
            widths = Counter(len(row) for row in rows if len(row) > 1)
            share = max(widths.values(), default=0) / max(len(rows), 1)
            if share > regular.get(mark, -1):
                cells = (cell.strip() for row in rows if len(row) > 1 for cell in row[:200])
                regular[mark], numbers[mark] = share, sum(map(len, filter(is_amount, cells)))
    best = max(regular[mark] for mark in "\t;|,")
    likely = [m for m in "\t;|," if regular[m] > best / 2 and (numbers[m] or regular[m] > 0.5)]
    if likely:
        return max(likely, key=lambda mark: (numbers[mark], regular[mark] * (not numbers[mark])))
    return " " if numbers[" "] and regular[" "] > 0.5 else ","


def check_quotes(lines: Iterable[str], separator: str) -> list[Note]:
    """A quoted cell may hold line breaks, but not lines that are shaped like rows of the table."""
    first = n_joined = 0
    shapes: set[Shape] = set()  # Of the table's rows.
    inside: Counter[tuple[Shape, Shape]] = Counter()  # Of a line, and of its opening one.
    for number, row, own in _records(lines, separator):
        is_one_line = len(own) == 1 and not (row and "\n" in row[-1])
        if len(row) > 1 and (number <= 1000 or not is_one_line):
            shapes.add(_shape(row))
        if is_one_line:
            continue
        try:
            next(split(own, separator, strict=True))
        except csv.Error:
            raise _stray_quote(number) from None
        opening, *below = (_shape(split_line(line, separator)) for line in own)
        # A title or a header is not shaped like the rows.
        is_on_top = not first and not any(map(any, shapes))
        inside.update((s, s if is_on_top and any(s) else opening) for s in below)
        first, n_joined = first or number, n_joined + sum(bool(line.strip()) for line in own[1:])
    alike = [(s, n) for (s, opening), n in inside.items() if {s, opening} <= shapes]
    if 2 * sum(n for shape, n in alike if any(shape)) > n_joined:
        raise _stray_quote(first)
    n_like_rows = sum(n for _, n in alike)
    text = (
        f"{n_joined:,} line(s) lie between quotation marks, the first of which opens in line "
        f"{first:,}. They are read as text within a cell, not as rows."
    )
    return [Note("line_breaks", text, is_warning=2 * n_like_rows > n_joined)] if n_joined else []


def _records(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str], list[str]]]:
    """Each row's first line number, its cells and its lines."""
    own: list[str] = []

    def noting() -> Iterator[str]:
        for line in lines:
            own.append(line)
            yield line

    number = 1
    try:
        for row in split(noting(), separator):
            yield number, row, own
            number, own = number + len(own), []
    except csv.Error:  # A cell has outgrown the limit on a line.
        raise _stray_quote(number) from None


def _shape(row: list[str]) -> Shape:
    """Which cells are numbers; of a wide row, only the first are looked at."""
    first = tuple(bool(NUMBER.fullmatch(cell.strip())) for cell in row[:20])
    return first + (False,) * (len(row) - len(first))


def _stray_quote(line: int) -> InputError:
    return InputError(
        f'a quotation mark (") opens a cell in line {line:,} and is not closed there, so it would '
        'swallow the rows below; delete it, or write it twice inside a quoted cell: """wide"'
    )
