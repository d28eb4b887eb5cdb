"""Sort a table's columns into row names, classes, features, annotations and what is left out."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from streambasis.analysis.io.amounts import FRACTION, Numbers, as_numbers
from streambasis.analysis.io.data import (
    Data,
    Options,
    among,
    listing,
    positions,
    rows_among,
    split_lists,
)
from streambasis.analysis.io.faults import Faults
from streambasis.analysis.io.roles import KEY_NAME, RawTable, Roles
from streambasis.analysis.io.selection import numbered
from streambasis.analysis.io.values import (
    as_annotation,
    as_text,
    counts_rows,
    has_few_values,
    holds_na,
    indicators,
    is_prose,
    kind_of,
    may_be_ids,
    spells_dates,
)
from streambasis.core.notes import InputError, Note, Option, Part

Features = dict[int, Numbers]
LeftOut = dict[str, list[int]]  # By the reason.
FORMULAS = "formulas never computed"
BESIDE = "beside the text"
NUMBER_DATES = "numbers that read as dates"


def from_table(table: RawTable, options: Options) -> Data:
    roles = Roles(table.header, table.cells.shape[1], options)
    labels = None if roles.label is None else table.cells[roles.label].to_numpy()
    if options.transpose and options.labels and (first := table.cells[0] == options.labels).any():
        labels, table.cells = table.cells[first].iloc[0], table.cells[~first]
    if table.cells.empty:
        raise InputError("it has no rows below the header")

    dropped = _dropped(table, roles, options)
    features, left_out = _sort(table, roles, set(dropped.values()), options)
    if roles.text and not (options.keep or options.categorical or _embeds(table, features)):
        features, left_out[BESIDE] = {}, list(features)
    index = _index(table, roles, left_out, options) if roles.index is None else roles.index
    rows = _row_names(table, roles, index)
    described = sorted({*roles.handed_on, *left_out["text"], *left_out["dates"], *left_out[BESIDE]})
    described = [j for j in described if j != index or j in roles.handed_on or not rows.is_unique]
    notes = [*table.notes, *_choose_categories(table, roles, features, left_out, options)]
    notes += _notes(table, roles, features, left_out, index)
    if not features and not roles.categorical and not roles.text and not roles.unknown:
        prose = [roles.name(j) for j in left_out["text"] if is_prose(table.cells[j])]
        _refuse_lack_of_features(left_out["text"], prose, notes)

    if options.transpose:
        used = ~among(rows, [*options.drop_row, *options.drop])
    else:
        used = ~rows_among(rows, options.drop_row)
    Faults(table, roles, rows, options).check(features, used, notes)

    if isinstance(labels, pd.Series):
        labels = labels[list(features)].to_numpy()
    columns = [(roles.name(j), numbers.values) for j, numbers in features.items()]
    described = [] if options.transpose else sorted({*described, *roles.categorical})
    names = dict(zip(described, numbered(pd.Index(map(roles.name, described))), strict=True))
    known = set(options.indicators)
    if options.only is None and (
        with_na := [names[j] for j in described if holds_na(table.cells[j])]
    ):
        # North America or sodium, unless the numbers show that this file marks its gaps so.
        is_gap = any(holds_na(table.cells[j]) for j in features)
        known |= set() if is_gap else {f"{name}=na" for name in with_na}
        reading = (
            "a gap, as it is among the numbers" if is_gap else "a value; an empty cell is a gap"
        )
        notes.append(Note("na", f"In {listing(with_na)}, NA is {reading}.", columns=with_na))
    annotations = {names[j]: as_annotation(table.cells[j], names[j], known) for j in described}
    for j in roles.categorical:
        columns += indicators(annotations[names[j]], names[j]).items()
    X = np.column_stack([np.empty((len(rows), 0)), *(values for _, values in columns)])
    data = Data(X, rows, [name for name, _ in columns], labels, named=table.header is not None)
    data.notes, data.dropped = notes, set(dropped)
    if index is not None and not _is_identifier(table, roles, left_out, index):
        data.private_rows = rows
    data.matrix, data.files = table.matrix, table.files
    data.annotations = pd.DataFrame(annotations, range(len(rows)))
    data.categorical = [names[j] for j in roles.categorical]
    data.text = [names[j] for j in roles.text]
    data.batch = None if roles.batch is None else names[roles.batch]
    return data


def _dropped(table: RawTable, roles: Roles, options: Options) -> dict[str, int]:
    """The file's columns that are not wanted, whatever they hold."""
    features = list(table.cells[roles.index or 0]) if options.transpose else []
    asked = split_lists(options.drop, [*roles.names, *features])
    if options.transpose:  # Here `drop` means a feature, and so a row, if there is such a row.
        places = positions(asked, features) if asked else []
        asked = [name for name, place in zip(asked, places, strict=True) if place is None]
        asked = [*asked, *split_lists(options.drop_row, roles.names)] if table.header else []
    found = dict(zip(asked, positions(asked, roles.names), strict=True))
    if not options.transpose:
        shown = {roles.name(j): j for j, name in enumerate(roles.names) if not name}
        found = {name: shown.get(name) if j is None else j for name, j in found.items()}
        # A 0/1 column such as "colour=red" is made later.
        lacking = [name for name, j in found.items() if j is None and "=" not in name]
        roles.unknown += [(Option("drop"), name) for name in lacking]
    return {name: j for name, j in found.items() if j is not None}


def _sort(
    table: RawTable, roles: Roles, dropped: set[int], options: Options
) -> tuple[Features, LeftOut]:
    # A model's other columns may hold anything, gaps included.
    only_kept = options.only is not None and None not in positions(options.only, table.header or ())
    taken = {roles.label, roles.index, *roles.handed_on}
    features, left_out = {}, defaultdict(list)
    for j, name in enumerate(roles.names):
        column, is_kept = table.cells[j], j in roles.kept
        if j in taken:
            continue
        kind = "asked" if j in dropped else "numbers" if is_kept else table.kinds.get(j)
        kind = kind or kind_of(column)
        if kind == "empty" and j in table.formulas:
            kind = FORMULAS
        elif kind == "numbers" and not is_kept and _identifies(table, roles, j):
            kind = "identifiers"
        elif kind in ("numbers", "vectors") and only_kept and not is_kept:
            kind = "not in the model"
        elif kind == "numbers":
            numbers = as_numbers(column, table.decimal, options.decimal is not None)
            is_sure = is_kept or j in table.entry_of
            if not is_sure and counts_rows(numbers.values, first=j == 0):
                kind = "identifiers"
            elif not is_sure and spells_dates(numbers.values):
                kind = NUMBER_DATES
            else:
                features[j] = numbers
                continue
        if name or kind != "empty":
            left_out[kind].append(j)
    return features, left_out


def _embeds(table: RawTable, features: Features) -> bool:
    """Whether the numbers beside documents are their embeddings, not a year and a rating."""
    n_fractional = sum((numbers.values % 1 > 0).any() for numbers in features.values())
    return len(features) >= 32 or n_fractional >= 8 or any(j in table.entry_of for j in features)


def _identifies(table: RawTable, roles: Roles, j: int) -> bool:
    if j < table.levels or j not in roles.ids or j in table.entry_of:
        return j < table.levels
    text, name = table.cells[j].dropna().astype(str), roles.names[j]
    if name and text.str.contains(FRACTION).any():
        return False
    return text.is_unique or bool(KEY_NAME.fullmatch(name))


def _index(table: RawTable, roles: Roles, left_out: LeftOut, options: Options) -> int | None:
    """The column that names the rows: one of distinct values if there is any."""
    cells, identifiers = table.cells, left_out["identifiers"]
    texts = sorted(left_out["text"] + left_out["dates"] + left_out[NUMBER_DATES])
    named = [j for j in (*range(table.levels), *roles.ids) if j in texts or j in identifiers]
    whole = [j for j in texts if not cells[j].hasnans]
    distinct = [j for j in named + identifiers + whole if cells[j].dropna().is_unique]
    if options.transpose:  # Names of features, of which a few may repeat.
        named = [j for j in sorted(whole + identifiers) if 2 * cells[j].nunique() > len(cells)]
    return next(iter(distinct + named), None)


def _is_identifier(table: RawTable, roles: Roles, left_out: LeftOut, j: int) -> bool:
    """Any other column of names may hold people's, which a page to be shared must not show."""
    is_named_so = j in roles.ids and roles.names[j].casefold() != "name"
    return j == roles.index or j < table.levels or j in left_out["identifiers"] or is_named_so


def _row_names(table: RawTable, roles: Roles, index: int | None) -> pd.Index:
    if index is None:
        return pd.Index(range(1, len(table.cells) + 1))
    column = table.cells[index]
    is_text = pd.api.types.infer_dtype(column) in ("string", "datetime64")
    names = column.astype("string").fillna("").str.strip() if is_text else as_text(column)
    return pd.Index(np.asarray(names, object), name=roles.names[index] or None)


def _choose_categories(
    table: RawTable, roles: Roles, features: Features, left_out: LeftOut, options: Options
) -> list[Note]:
    """Those of `categorical="all"`, or of a table that is mostly such. They join `roles`."""
    is_settled = roles.categorical or roles.text or options.transpose
    if not roles.wants_all and (is_settled or not options.chooses_categories):
        return []
    texts = [j for j in left_out["text"] if j not in roles.ids and j >= table.levels]
    chosen = [j for j in texts if has_few_values(table.cells[j])]
    if not roles.wants_all and len(chosen) <= len(features):
        return []
    codes = [j for j, numbers in features.items() if not (numbers.values % 1 > 0).any()]
    chosen = chosen or [j for j in codes if has_few_values(table.cells[j])]
    for j in chosen:
        features.pop(j, None)
    roles.categorical += chosen
    left_out["text"] = [j for j in left_out["text"] if j not in chosen]
    names = [roles.name(j) for j in chosen]
    why = "" if roles.wants_all else ", since they are most of the table"
    note = Note("categories", f"Used as categories{why}: {listing(names)}.", columns=names)
    return [note] if chosen or roles.wants_all else []


def _notes(
    table: RawTable, roles: Roles, features: Features, left_out: LeftOut, index: int | None
) -> Iterator[Note]:
    if index is not None:
        is_distinct = table.cells[index].dropna().is_unique
        text = f"Names of rows: column {roles.names[index] or index + 1!r}"
        yield Note("row_names", text + ("." if is_distinct else ", in which some repeat."))
    for kind, group in left_out.items():
        if names := [roles.name(j) for j in group if j != index]:
            yield _left_out(kind, names)
    if amounts := {j: f.example for j, f in features.items() if f.example is not None}:
        (j, row), names = next(iter(amounts.items())), [roles.name(j) for j in amounts]
        example = f"{table.cells[j].iloc[row]!r} is {features[j].values[row]:.12g}"
        yield Note("amounts", f"Read as numbers: {listing(names)} ({example}).", columns=names)
    if names := [roles.name(j) for j in roles.ids if j in features and j not in table.entry_of]:
        text = f"Used as a feature, since its values name no rows: {listing(names)}."
        yield Note("doubtful_feature", text, columns=names)
    if 0 in features and index is None and 0 not in roles.kept and may_be_ids(features[0].values):
        text = f"Column {roles.name(0)!r} is a feature, though its whole numbers all differ; "
        remedy = "if they name the rows, pass ", Option("index", roles.name(0)), "."
        yield Note("doubtful_feature", text, *remedy, columns=[roles.name(0)])


def _left_out(kind: str, names: list[str]) -> Note:
    """A warning where the user is likely to have meant the columns as features."""
    text = f"Left out ({kind}): {listing(names)}."
    remedies: dict[str, tuple[Part, ...]] = {
        "vectors": ("Only vectors of one length, saved as lists in Parquet, are used.",),
        FORMULAS: ("To use them, open the workbook in a spreadsheet program and save it.",),
        NUMBER_DATES: ("If they are measurements, ", Option("keep", names), " uses them."),
    }
    if kind not in remedies:
        return Note("left_out", text, columns=names)
    silence = " To do without them, pass ", Option("drop", names)
    return Note.warning("left_out", f"{text} ", *remedies[kind], *silence, columns=names)


def _refuse_lack_of_features(texts: list[int], prose: list[str], notes: list[Note]) -> None:
    parts: list[Part] = ["it has no column of numbers or categories to use as a feature."]
    parts += [part for note in notes for part in (" ", *note.parts)]
    if texts:
        parts += [" To cluster documents, name their column with ", Option("text")]
    raise InputError(*parts, fixes=[Option("text", prose)] if prose else [])
