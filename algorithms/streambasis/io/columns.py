"""Sort a table's columns into row names, classes, features and what is left out."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from streambasis.io.cells import (
    as_numbers,
    as_text,
    counts_rows,
    indicators,
    is_gap,
    is_text,
    may_be_ids,
)
from streambasis.io.data import (
    Data,
    InputError,
    Options,
    among,
    flags,
    listing,
    position,
    positions,
)
from streambasis.io.table_layout import FRACTION, ID_NAME, KEY_NAME

Features = dict[int, np.ndarray]
LeftOut = dict[str, list[int]]  # By the reason.


@dataclass(frozen=True)
class Roles:
    """What the header and the flags say of each column, by its position."""

    names: list[str]
    named: bool
    label: int | None
    index: int | None
    ids: list[int]
    kept: set[int | None]
    categorical: list[int]

    @classmethod
    def find(cls, header: list[str] | None, width: int, options: Options) -> "Roles":
        names = header or [str(j + 1) for j in range(width)]
        kept = set(positions(options.keep, names))
        (label,) = positions([options.labels], names) if options.labels else [None]
        label = None if options.transpose else label
        index = position(options.index, names, "--index") if options.index else None
        categorical = [position(name, names, "--categorical") for name in options.categorical]
        taken = {label, *kept, *categorical, *positions(options.drop, names)}
        ids = [j for j, name in enumerate(names) if ID_NAME.fullmatch(name) or not (name or j)]
        ids = [j for j in ids if j not in taken]
        return cls(names, header is not None, label, index, ids, kept, categorical)

    @property
    def as_text(self) -> set[int | None]:
        return {self.label, self.index, *self.ids, *self.categorical}


def from_cells(cells: pd.DataFrame, roles: Roles, decimal: str, options: Options) -> Data:
    """`cells` has a column for each position, and the rows' numbers in the file as its index."""
    labels = None
    if roles.label is not None:
        labels = cells[roles.label].to_numpy()
    elif options.transpose and options.labels and (cells[0] == options.labels).any():
        is_class = cells[0] == options.labels
        labels, cells = cells[is_class].iloc[0], cells[~is_class]

    dropped = _dropped(cells, roles, options)
    features, left_out = _sort(cells, roles, set(dropped.values()), decimal, options)
    index = _index(cells, roles, left_out, options) if roles.index is None else roles.index
    notes = _notes(roles, features, left_out, index)
    if not features and not roles.categorical:
        raise InputError("it has no column of numbers to use as a feature. " + " ".join(notes))

    rows = pd.Index(range(1, len(cells) + 1))
    if index is not None:
        text = cells[index].astype("string").fillna("").str.strip()
        text = as_text(cells[index]) if cells[index].dtype.kind == "f" else text.to_numpy(object)
        rows = pd.Index(text, name=roles.names[index] or None)
    used = ~among(rows, [*options.drop_row, *(options.drop if options.transpose else ())])
    if used[-1]:
        _refuse_totals(cells, rows[-1])
    for j, values in features.items():
        if (bad := used & ~np.isfinite(values)).any():
            _refuse_cells(cells[j][bad], roles.names[j] or str(j + 1), options)

    if isinstance(labels, pd.Series):
        labels = labels[list(features)].to_numpy()
    columns = [(roles.names[j] or str(j + 1), values) for j, values in features.items()]
    for j, name in zip(roles.categorical, options.categorical, strict=True):
        made = indicators(cells[j], name)
        notes.append(f"Column {name!r} became {len(made):,} columns of 0 and 1.")
        columns += made.items()
    X, names = np.column_stack([values for _, values in columns]), [name for name, _ in columns]
    return Data(X, rows, names, labels, named=roles.named, notes=notes, dropped=set(dropped))


def _dropped(cells: pd.DataFrame, roles: Roles, options: Options) -> dict[str, int]:
    """The file's columns that are not wanted, whatever they hold."""
    asked = list(options.drop)
    if options.transpose:  # Here --drop means a feature, and so a row, if there is such a row.
        places = positions(asked, cells[roles.index or 0]) if asked else []
        asked = [name for name, place in zip(asked, places, strict=True) if place is None]
        asked = [*asked, *options.drop_row] if roles.named else []
    places = positions(asked, roles.names)
    return {name: j for name, j in zip(asked, places, strict=True) if j is not None}


def _sort(
    cells: pd.DataFrame, roles: Roles, dropped: set[int], decimal: str, options: Options
) -> tuple[Features, LeftOut]:
    # A model's other columns may hold anything, gaps included.
    only_kept = options.only and roles.named and None not in positions(options.only, roles.names)
    features, left_out = {}, defaultdict(list)
    for j, name in enumerate(roles.names):
        column = cells[j]
        if j in (roles.label, roles.index, *roles.categorical):
            continue
        if j in dropped:
            kind = "asked"
        elif j not in roles.kept and column.isna().all():
            kind = "empty"
        elif j not in roles.kept and is_text(column):
            kind = "text"
        elif j in roles.ids and _identifies(column.dropna().astype(str), name):
            kind = "identifiers"
        elif only_kept and j not in roles.kept:
            kind = "not in the model"
        else:
            values = as_numbers(column, decimal)
            if j in roles.kept or not counts_rows(values, first=j == 0):
                features[j] = values
                continue
            kind = "identifiers"
        if name or kind != "empty":
            left_out[kind].append(j)
    return features, left_out


def _identifies(text: pd.Series, name: str) -> bool:
    if name and text.str.contains(FRACTION).any():
        return False
    return text.is_unique or bool(KEY_NAME.fullmatch(name))


def _index(cells: pd.DataFrame, roles: Roles, left_out: LeftOut, options: Options) -> int | None:
    """The column that names the rows. Its values must be distinct, unless they name features."""
    texts, identifiers = left_out["text"], left_out["identifiers"]
    for j in [j for j in roles.ids if j in texts or j in identifiers] + identifiers:
        if cells[j].dropna().is_unique:
            return j
    whole = [j for j in texts if not cells[j].hasnans]
    distinct = [j for j in whole if cells[j].is_unique]
    repeating = sorted(whole + identifiers) if options.transpose else []
    repeating = [j for j in repeating if 2 * cells[j].nunique() > len(cells)]
    return next(iter(distinct + repeating), None)


def _notes(roles: Roles, features: Features, left_out: LeftOut, index: int | None) -> list[str]:
    names, notes = roles.names, []
    if index is not None:
        notes.append(f"Names of rows: column {names[index] or index + 1!r}.")
    elif repeating := [names[j] or j + 1 for j in roles.ids if j not in features]:
        notes.append(f"Rows are numbered, since {listing(repeating)} repeats; see --index.")
    for kind, group in left_out.items():
        if shown := [names[j] or j + 1 for j in group if j != index]:
            notes.append(f"Left out ({kind}): {listing(shown)}.")
    if doubtful := [names[j] for j in roles.ids if j in features]:
        notes.append(f"Used as a feature, since its values name no rows: {listing(doubtful)}.")
    if 0 in features and index is None and 0 not in roles.kept and may_be_ids(features[0]):
        notes.append(
            f"Column {names[0]!r} is a feature, though its whole numbers all differ; "
            "if they name the rows, pass it as --index."
        )
    return notes


def _refuse_totals(cells: pd.DataFrame, name: object) -> None:
    for j, last in cells.iloc[-1].items():
        is_total = str(last).strip(" :").lower() in ("total", "totals", "grand total", "sum")
        if is_total and (cells[j] == last).sum() == 1:
            raise InputError(
                f"row {cells.index[-1]} ({last!r}) holds totals, not a sample; delete it, or pass "
                + flags("--drop-row", [name])
            )


def _refuse_cells(bad: pd.Series, name: str, options: Options) -> None:
    """`bad` are a feature's cells that hold no finite number."""
    gaps = np.array([is_gap(cell) for cell in bad])
    if (bad := bad[~gaps] if options.missing else bad).empty:
        return
    row, cell = bad.index[0], bad.iloc[0]
    fault = "is empty" if pd.isna(cell) else f"holds {str(cell)[:40]!r}, not a plain number"
    others = f" (and {len(bad) - 1:,} more in that column)" if len(bad) > 1 else ""
    remedy = "correct it, delete the row,"
    if is_gap(cell):
        remedy = "pass --missing fill to use the column's mean, --missing skip to skip such rows,"
    header = "; if it is the header, pass --header 1" if row == 1 else ""
    raise InputError(
        f"row {row}, column {name!r} {fault}{others}; {remedy} or leave the column out with "
        f"{flags('--drop', [name])}{header}"
    )
