"""Name the rows and columns that would mislead a clustering, going by their values."""

import re
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from streambasis.analysis.explain.extremes import (
    FEW,
    SAMPLE,
    distances_from_centre,
    dwarfing,
    largest_deviations,
    outstanding,
    total_row,
)
from streambasis.analysis.io import TABLES, Data
from streambasis.analysis.io.data import listing
from streambasis.analysis.prepare.counts import depths
from streambasis.analysis.prepare.moments import Moments, column_moments
from streambasis.analysis.prepare.preparation import Preparation
from streambasis.analysis.prepare.reading import CELL_FORMATS
from streambasis.analysis.prepare.typed import owners
from streambasis.core.blocks import dense, sample_rows
from streambasis.core.notes import Note, Option, Part

BARCODE = re.compile(r"[ACGT]{12}")
ENSEMBL_GENE = re.compile(r"^ENS[A-Z]*[GT]\d{11}")


def check_orientation(data: Data, counts: bool, transposed: bool) -> None:
    def mostly(pattern: re.Pattern[str], names: Any) -> bool:
        return 2 * sum(bool(pattern.search(str(name))) for name in names[:100]) > len(names[:100])

    n_rows, n_columns = data.X.shape
    if mostly(BARCODE, data.columns) and not mostly(BARCODE, data.rows):
        sign = f"Its features are named like cells ({listing(data.columns[:1])})"
    elif mostly(ENSEMBL_GENE, data.rows):
        sign = f"Its rows are named like genes ({listing(data.rows[:1])})"
    elif counts and data.format in TABLES and not transposed and n_rows > max(5000, 2 * n_columns):
        sign = f"It has {n_rows:,} rows but only {n_columns:,} genes"
    else:
        return
    remedy = "leave out" if transposed else "pass"
    text = f"{sign}. To cluster the cells and not the genes, {remedy} "
    data.notes.append(Note.warning("orientation", text, Option("transpose", True)))


def check_rows(data: Data, preparation: Preparation, X: Any) -> None:
    """Warn of the few rows that lie far outside the rest."""
    far = outstanding(distances_from_centre(X), 4)
    if preparation.counts:  # Normalising hides a row's size.
        far |= outstanding(depths(data.X)[0], 10)
    elif preparation.scale is not None and not sparse.issparse(data.X):
        far |= outstanding(largest_deviations(data.X), 5)  # So does a scale that it has set.
    total = total_row(data.X)
    if total is not None:
        far[total] = True
    if far.any():
        names = data.rows[far]
        fault = "lie far outside the rest" if len(names) > 1 else "lies far outside the rest"
        fault = "is the sum of the others" if total is not None and len(names) == 1 else fault
        text = (
            f"{_subject('Row', names)} {fault}, and can bend the clusters. To leave out a total, "
            "an annotation or a mistake, pass "
        )
        remedy = Option("drop_row", data.handles(np.flatnonzero(far)))
        data.notes.append(Note.warning("far_rows", text, remedy, rows=names))


def _usual_rows(data: Data, preparation: Preparation) -> Any:
    """Some rows to judge columns by, without those that are far out; None if there are none."""
    far = [name for note in data.notes if note.kind == "far_rows" for name in note.rows]
    chosen = sample_rows(data.X, SAMPLE)
    rows = data.X[chosen[~data.rows[chosen].isin(far)]]
    has_set_scales = far and preparation.scale is not None and not preparation.counts
    # Cells' columns are all genes, and a hormone's may well have most of the counts.
    are_genes = preparation.counts and data.format in CELL_FORMATS
    return None if min(rows.shape) < 2 or has_set_scales or are_genes else rows


def check_columns(data: Data, preparation: Preparation, by_direction: bool = False) -> None:
    """Warn of the few columns that dwarf the others."""
    if (rows := _usual_rows(data, preparation)) is None:
        return
    if preparation.counts:  # Such a column sets each row's total, by which all others are divided.
        shares = np.ravel(rows.sum(axis=0)) / max(rows.sum(), 1e-300)
        large = np.flatnonzero(outstanding(shares, 10) & (shares > 0.02))
        large = large if shares[large].sum() > 0.1 else large[:0]
        measure = f"with {min(shares[large].sum(), 0.999):.1%} of all counts"
        other_way: list[Part] = []
    else:
        moments, weights = column_moments(rows), preparation.weights(rows.shape[1])
        large = dwarfing(spreads := np.sqrt(moments.variances[0]) * weights)
        share = (spreads[large] ** 2).sum() / max((spreads**2).sum(), 1e-300)
        measure = f"with {min(share, 0.999):.1%} of all variance"
        if not len(large) and by_direction and preparation.centre is None:
            large, measure = dwarfing(np.hypot(spreads, moments.means[0] * weights)), "in size"
        other_way = ["Measurements in other units need ", Option("standardize", True), ". "]
        n_numbers = owners(data.columns, data.categorical).count(None)
        if data.categorical and 2 * len(large) > n_numbers > 1:  # These are the data.
            text = "The numbers dwarf the categories. To put all on one scale, pass "
            data.notes.append(Note.warning("large_columns", text, Option("standardize", True)))
            return
    if len(large):
        fault = f"dwarf{'s' * (len(large) == 1)} the others, {measure}. "
        remedy = "To leave out a code, a date, a position or a tally"
        _advise_dropping(data, "large_columns", large, fault, *other_way, remedy)


def check_total_column(data: Data, preparation: Preparation) -> None:
    is_named = any(note.kind == "large_columns" for note in data.notes)
    rows = None if is_named else _usual_rows(data, preparation)
    if rows is not None and (total := total_row(rows.T)) is not None:
        fault = "is the sum of the others, which so count twice. To leave it out"
        _advise_dropping(data, "total_column", [total], fault)


def check_clusters(data: Data, preparation: Preparation, moments: Moments) -> None:
    """Warn of a column that alone sets the clusters apart, or splits most of them into twins."""
    spreads = np.sqrt(moments.pooled(slice(None)).variances[0])
    # In standard deviations, so that this holds whichever way the model has scaled the columns.
    weights = (preparation.weights(len(spreads)) > 0) / np.where(spreads > 0, spreads, np.inf)
    used, filled = np.flatnonzero(weights), moments.sizes[:, 0] > 0
    sizes, means = moments.sizes[filled, 0], (moments.means * weights)[np.ix_(filled, used)]
    has_cause = any(note.kind in ("far_rows", "large_columns") for note in data.notes)
    if min(means.shape) < 2 or has_cause:  # The first cause would be blamed on others.
        return
    noise = (moments.scatter.sum(axis=0) * weights**2)[used] / max(sizes.sum() - len(sizes), 1)
    between = sizes @ (means - sizes @ means / sizes.sum()) ** 2
    between = np.maximum(between - (len(sizes) - 1) * noise, 0)  # Less what chance gives.
    column, fault = int(between.argmax()), "alone decides the clusters"
    if not between[column] > 0.85 * between.sum():
        if len(used) < 4 or len(sizes) > 200:  # In few dimensions, twins come about by chance.
            return
        distances = cdist(means, means, "sqeuclidean") + np.diag(np.full(len(sizes), np.inf))
        twinned = np.zeros(len(used))
        for own, size, row in zip(means, sizes, distances, strict=True):
            others = np.argsort(row)[: min(len(row) - 1, 10)]
            gaps = (means[others] - own) ** 2
            twinned += size * ((gaps > 0.9 * row[others, None]) & (gaps > 9 * noise)).any(axis=0)
        column, fault = int(twinned.argmax()), "alone splits clusters that are otherwise alike"
        if twinned[column] < 0.6 * sizes.sum():
            return
    values = dense(data.X[sample_rows(data.X, SAMPLE)][:, [used[column]]])
    if not (values % 1).any():  # A measurement may well do so, and no harm is done.
        remedy = "If it is a code, a date or a position and no measurement"
        _advise_dropping(data, "deciding_column", [used[column]], f"{fault}. {remedy}")


def _advise_dropping(data: Data, kind: str, places: Any, *fault: Part) -> None:
    names = data.columns[places]
    parts = f"{_subject('Column', names)} ", *fault, ", pass "
    remedy = Option("drop", list(map(str, names)))
    data.notes.append(Note.warning(kind, *parts, remedy, columns=names))


def _subject(kind: str, names: Any) -> str:
    return f"{kind}{'s' * (len(names) > 1)} {listing(names, FEW)}"
