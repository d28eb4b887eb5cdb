"""Several files as one matrix, on the columns that they share."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from streambasis.analysis.io import TABLES, Data, Options, read
from streambasis.analysis.io.data import FILE, listing
from streambasis.analysis.io.matching import arrange, find_columns
from streambasis.analysis.io.selection import select
from streambasis.analysis.prepare.counts import are_whole
from streambasis.analysis.prepare.typed import owners
from streambasis.core.blocks import row_blocks, stack_blocks
from streambasis.core.notes import InputError, Note, Option


def read_joined(sources: Any, options: Options) -> Data:
    """A tuple holds several sources. Names of rows and a file of classes apply to the whole."""
    if not isinstance(sources, tuple):
        return read(sources, options)
    names = _file_names(sources)
    classes = options.labels if options.labels and Path(options.labels).is_file() else None
    each = replace(
        options, drop_row=(), missing=None if options.missing == "skip" else options.missing
    )
    each = replace(each, every_row=options.every_row or bool(options.drop_row))
    parts = _read_each(sources, replace(each, labels=None) if classes else each)
    lacking = [name for name, part in zip(names, parts, strict=True) if not part.batch]
    if 0 < len(lacking) < len(parts) and options.batch != FILE:
        raise InputError(Option("batch"), f" {options.batch!r} is not in {listing(lacking)}")
    first, notes = parts[0], _notes(parts, names)
    columns = _share_columns(parts, names, notes)
    origins = np.repeat(names, [len(part.rows) for part in parts])
    rows = first.rows.append([part.rows for part in parts[1:]])
    if rows.has_duplicates:
        rows = pd.Index([f"{a}:{b}" for a, b in zip(origins, rows, strict=True)], name=rows.name)
        notes.append(Note("renamed", f"Row names repeat, so each gets its file's: {rows[0]!r}."))
    annotations = pd.concat([part.annotations for part in parts], ignore_index=True)
    annotations = annotations.rename(columns={FILE: f"{FILE}.1"})
    labels = [np.full(len(p.rows), "", object) if p.labels is None else p.labels for p in parts]
    data = replace(
        first,
        X=stack_blocks(_blocks(parts)),
        rows=rows,
        columns=columns,
        labels=np.concatenate(labels) if options.labels and not classes else None,
        notes=notes,
        files=[file for part in parts for file in part.files],
        places=None,
        annotations=annotations.assign(**{FILE: pd.Categorical(origins, names)}),
        joined=True,
        private_rows=rows if any(part.private_rows is not None for part in parts) else None,
    )
    select(data, replace(options, labels=classes, transpose=False, drop=(), batch=None))
    return data


def _file_names(sources: tuple[Any, ...]) -> list[str]:
    """Without folders and endings, if that tells them apart. Tables in memory are numbered."""
    paths = [s if isinstance(s, Path) else Path(str(n)) for n, s in enumerate(sources, 1)]
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError(f"a file is given twice: {listing(paths)}")
    stems = [path.name.partition(".")[0] for path in paths]
    return stems if len(set(stems) - {""}) == len(paths) else list(map(str, paths))


def _read_each(sources: tuple[Any, ...], options: Options) -> list[Data]:
    """Only some of the files need have the column of classes."""
    parts, errors = [], []
    for source in sources:
        try:
            parts.append(read(source, options))
        except InputError as error:
            is_piped = isinstance(source, Path) and not (source.is_file() or source.is_dir())
            if Option("labels") not in error.parts or is_piped:
                raise
            errors.append(error)
            parts.append(read(source, replace(options, labels=None)))
    if len(errors) == len(parts):
        raise errors[0]
    return parts


def _notes(parts: list[Data], names: list[str]) -> list[Note]:
    """Each says which file it is about, unless it holds for all."""
    texts, notes = [set(map(str, part.notes)) for part in parts], []
    for name, part in zip(names, parts, strict=True):
        for note in part.notes:
            if not all(str(note) in own for own in texts):
                note.parts = f"{name}: ", *note.parts
            elif part is not parts[0]:
                continue
            notes.append(note)
    return notes


def _blocks(parts: list[Data]) -> Iterator[Any]:
    form = sparse.csr_array if any(sparse.issparse(part.X) for part in parts) else np.asarray
    dtype = np.result_type(*(part.X.dtype for part in parts))
    for part in parts:
        yield from (form(block, dtype=dtype) for _, block in row_blocks(part.X, "Joining"))


def _share_columns(parts: list[Data], names: list[str], notes: list[Note]) -> pd.Index:
    """Put each part in the columns that all have. A category may be absent from some."""
    first, widths = parts[0], [len(part.columns) for part in parts]
    if not any(widths):  # They hold only documents.
        return first.columns
    if not all(part.named for part in parts) and len(set(widths)) > 1:
        raise InputError(f"the files have {widths} columns, and no names to join them by")
    everything = first.columns.append([part.columns for part in parts]).unique()
    made = everything[pd.notna(owners(everything, first.categorical))]
    wanted = first.columns.append(made).unique()
    places = np.array([find_columns(part, wanted, first.named) for part in parts], object)
    kept = pd.notna(places).all(axis=0) | wanted.isin(made)
    if not kept.any():
        shown = (f"{n} has {listing(p.columns, 2)}" for n, p in zip(names, parts, strict=True))
        raise InputError(
            f"the files share no column: {'; '.join(shown)}; see ", Option("transpose")
        )
    sizes = " to ".join(f"{width:,}" for width in sorted({min(widths), max(widths)}))
    text = f"Joined on {kept.sum():,} shared columns; the files have {sizes}."
    notes.append(Note("joined", text, is_warning=bool(2 * kept.sum() < min(widths))))
    for part, own in zip(parts, places, strict=True):
        part.X = arrange(part, own[kept].tolist())
    first.aliases = [] if len(made) else [alias[kept] for alias in first.aliases]
    whole = np.array([are_whole(part.X) for part in parts])
    if whole.any() and not whole.all() and first.format not in TABLES:
        text = (
            f"Only {listing(np.array(names)[whole])} hold(s) whole numbers. Counts cannot be "
            "joined with normalised values. If the others hold estimated counts, pass "
        )
        notes.append(Note.warning("joined", text, Option("counts", True)))
    return wanted[kept]
