"""Read a job's rows, leave out those that hold too little, and note what was done."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from streambasis.analysis.io import Data, Options
from streambasis.analysis.io.data import FILE
from streambasis.analysis.io.labels import has_class
from streambasis.analysis.io.selection import leave_out
from streambasis.analysis.prepare.batches import batch_codes
from streambasis.analysis.prepare.counts import (
    AMBIENT,
    are_whole,
    depths,
    droplet_bound,
    empty_droplets,
)
from streambasis.analysis.prepare.joining import read_joined
from streambasis.analysis.prepare.settings import AnalysisSettings
from streambasis.core.blocks import per_row, sample_rows
from streambasis.core.notes import Listener, Note, Notes, Option

CELL_FORMATS = ("cellranger", "h5", "h5ad", "zarr", "anndata")
MANY_GENES = 2000
LARGEST_LOGARITHM = 50
RAW_SHARE = 0.25  # Nearly empty rows are nine in ten of a raw matrix, and rare in a filtered one.
MANY_GAPS = 0.2  # of all values


def read_rows(source: Any, settings: AnalysisSettings, listener: Listener) -> Data:
    """`source` is a path, a table in memory, or a tuple of such. `listener` hears of each note."""
    data = read_joined(source, settings)
    if (data.matrix or "").startswith("obsm/"):  # As scanpy does, prefer the genes of `raw`.
        genes = Options(format=settings.format, usual_matrix="raw")
        data.read_genes = partial(read_joined, source, genes)
    if settings.min_counts:
        shallow = depths(data.X)[0] < settings.min_counts
        leave_out(data, shallow, f"under {settings.min_counts:,} counts")
    n_rows, n_columns = data.X.shape
    facts = [f"{n_rows:,} rows"] + [f"{n_columns:,} features"] * (n_columns > 0)
    facts += ["sparse"] * sparse.issparse(data.X)
    if data.labels is not None:
        facts.append(f"{len(set(data.labels[has_class(data.labels)])):,} classes")
    first = Note("read", f"Read {source_name(source)}: {', '.join(facts)}.")
    data.notes = Notes([first, *data.notes], listener)
    return data


def note_gaps(data: Data, are_means: bool) -> None:
    """Ask before they are filled."""
    gaps = per_row(lambda rows: (rows != rows).sum(axis=1), data.X, "Finding gaps")
    if len(rows := data.rows[gaps > 0]):
        way = "with their columns' means" if are_means else "from the most similar rows"
        text = f"Filled {gaps.sum():,} missing value(s) in {len(rows):,} row(s) {way}."
        is_much = bool(gaps.mean() > MANY_GAPS * len(data.columns))
        remedy = " That is much of the table; see ", Option("drop"), " and ", Option("missing")
        data.notes.append(Note("filled", text, *remedy * is_much, rows=rows, is_warning=is_much))


def source_name(source: Any) -> str:
    if isinstance(source, tuple):
        return ", ".join(map(source_name, source))
    return str(source) if isinstance(source, Path) else f"the {type(source).__name__}"


def settle_counts(data: Data, settings: AnalysisSettings) -> AnalysisSettings:
    """Single-cell files hold counts if their values are whole, or too large to be logarithms.

    A table may hold anything, so there it only asks.
    """
    if settings.counts is not None:
        return settings
    rows, whole = data.X[sample_rows(data.X, 1000)], are_whole(data.X)
    are_cells = data.named and data.format in CELL_FORMATS
    has_genes = data.named and len(data.columns) >= MANY_GENES
    estimated = has_genes and rows.min() >= 0 and rows.max() > LARGEST_LOGARITHM
    if counts := bool(are_cells and (whole or estimated)):
        reason = "all are whole numbers" if whole else "they are too large to be logarithms"
        text = f"Taken for counts, as {reason}; "
        data.notes.append(Note("counts", text, Option("counts", False), " says otherwise."))
    elif whole and has_genes and rows.max() > 1:
        text = "The values look like counts, and are used as they are. For genes, pass "
        data.notes.append(Note.warning("counts", text, Option("counts", True)))
    return replace(settings, counts=counts)


def settle_droplets(data: Data, settings: AnalysisSettings) -> np.ndarray | None:
    """Leave out the empty droplets among counts, or warn of them. Returns the bound for one."""
    if not settings.counts:
        return None
    if settings.min_counts is not None:
        return np.array([settings.min_counts, np.inf])
    totals, genes = depths(data.X)
    if totals.min() < 0:  # These are no counts, which the preparation will say.
        return None
    # One protocol's cells can be as shallow as another's empty droplets.
    codes = batch_codes(data.annotations, data.batch or (FILE if data.joined else None))[0]
    bounds = np.array(
        [droplet_bound(totals[codes == c], genes[codes == c]) for c in np.unique(codes)]
    )
    bound = bounds.min(axis=0)
    empty = empty_droplets(totals, genes, bounds[codes].T)
    # A raw matrix is mostly droplets with next to nothing. In a filtered one, every row is a cell.
    sizes = np.bincount(codes)
    is_raw = np.bincount(codes, empty & (totals <= AMBIENT)) >= RAW_SHARE * sizes
    is_raw |= np.bincount(codes, empty) >= (1 - RAW_SHARE) * sizes
    if not (empty := empty & is_raw[codes]).any():
        return np.minimum(bound, [totals[totals > 0].min(initial=np.inf), np.inf])
    most = totals[empty].max()
    if settings.is_fit:
        leave_out(data, empty, f"empty droplets, of at most {most:,.0f} counts")
        text = f"{len(data.rows):,} cells remain; "
        if may_be_cells := bool(np.median(totals[empty]) > AMBIENT):
            text += f"most of the others have over {AMBIENT} counts, and may be cells too; "
        remedy = Option("min_counts"), " sets your own bound."
        note = Note("empty_droplets", text, *remedy, is_warning=may_be_cells)
    else:
        note = Note.warning(
            "empty_droplets",
            f"{empty.sum():,} of {len(empty):,} rows look like empty droplets, and are clustered "
            "with the cells. To leave them out, pass ",
            Option("min_counts", int(most) + 1),
            rows=data.rows[empty],
        )
    data.notes.append(note)
    return bound
