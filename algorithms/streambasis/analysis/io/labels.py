"""The true classes, from a file of their own: one a line, or beside the rows' names."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from streambasis.analysis.io.data import Data, InputError, Options, listing, position
from streambasis.analysis.io.records import split_line
from streambasis.analysis.io.text import read_lines
from streambasis.analysis.io.values import as_text
from streambasis.core.notes import Note, Option

NO_CLASS = ("", "na", "n/a", "#n/a", "<na>", "nan")


def has_class(labels: np.ndarray) -> np.ndarray:
    codes, names = pd.factorize(labels)
    return np.array([name.lower() not in NO_CLASS for name in names])[codes]


def read_labels(path: Path, data: Data, used: np.ndarray, options: Options) -> np.ndarray:
    """A class for each row. `used` marks the rows that are not about to be left out."""
    try:
        lines = [line.rstrip("\r\n") for line in read_lines(path, options.encoding)]
    except (InputError, UnicodeDecodeError):
        raise InputError(
            f"{path} is not a text file of classes; see ", Option("encoding")
        ) from None
    filled = [line for line in lines if line.strip()]
    if table := _as_table(filled):
        if (joined := _join(table, data, path, options)) is not None:
            return joined
        if options.labels_column:
            column = position(options.labels_column, table[0], Option("labels_column"))
            lines = filled = [row[column] for row in table[1:]]
        elif (
            len({row[0] for row in table}) == len(table) > 3 or len(set(filled)) == len(filled) > 9
        ):
            raise InputError(
                f"the names in {path} ({listing((row[0] for row in table), 3)}) are not those of "
                f"its rows ({listing(data.rows[:3])}); make them agree, or give one class a line"
            )
    elif options.labels_column:
        position(options.labels_column, filled[:1], Option("labels_column"))
        lines, filled = lines[lines.index(filled[0]) + 1 :], filled[1:]
    for classes in filled, lines:  # An empty line may stand for a row without a class.
        for rows in used, np.ones_like(used):
            if len(classes) == rows.sum():
                labels = np.full(len(rows), "", object)
                labels[rows] = classes
                return labels
    return np.array(filled, object)


def _as_table(lines: list[str]) -> list[list[str]] | None:
    """The cells, if most lines have the same number of them, and more than one."""
    for separator in "\t;, ":
        rows = [split_line(line, separator) for line in lines]
        ((width, count),) = Counter(map(len, rows)).most_common(1) or [(0, 0)]
        if width > 1 and count >= min(0.75 * len(rows), len(rows) - 1):
            while len(rows) > 1 and len(rows[0]) < width > len(rows[1]):  # A title.
                del rows[0]
            if len(rows[0]) == width - 1:  # R writes no name above its row names.
                rows[0].insert(0, "")
            rows = [[cell.strip() for cell in row] + [""] * (width - len(row)) for row in rows]
            columns = [j for j in range(width) if any(row[j] for row in rows)]
            return [[row[j] for j in columns] for row in rows if any(row)] if columns[1:] else None
    return None


def _join(table: list[list[str]], data: Data, path: Path, options: Options) -> np.ndarray | None:
    """By the column that holds the rows' names; None if there is no such column."""
    names = data.rows.astype(str)
    is_numbered = isinstance(data.rows, pd.RangeIndex)
    known = set(names)
    columns = list(zip(*table, strict=True))
    shared = [len(known.intersection(column)) for column in columns]
    key = int(np.argmax(shared))
    keys = columns[key]
    if is_numbered and keys[-len(names) :] == tuple(map(str, range(len(names)))):
        names = pd.Index(keys[-len(names) :])  # pandas counts from 0.
    elif is_numbered and (not known.issuperset(keys[1:]) or len(set(keys)) < len(keys)):
        return None  # Numbers are easily something else, so all of them must fit.
    if 2 * len(set(names).intersection(keys)) < max(1, min(len(table) - 1, len(known))):
        return None

    others = [j for j in range(len(columns)) if j != key]
    if options.labels_column:
        others = [position(options.labels_column, table[0], Option("labels_column"))]
    if len(others) > 1:
        headings = listing((table[0][j] for j in others), 30)
        raise InputError(
            f"choose the classes in {path} with ", Option("labels_column"), f": {headings}"
        )
    classes: dict[str, str] = {}
    for name, own in zip(keys, as_text(np.array(columns[others[0]], object)), strict=True):
        if classes.setdefault(name, own) != own and name in known:
            raise InputError(f"{path} gives {name!r} two classes, {classes[name]!r} and {own!r}")
    text = f"Classes from {path}, joined by name to {names.isin(classes).sum():,} rows."
    data.notes.append(Note("classes", text))
    return np.array([classes.get(name, "") for name in names], object)
