"""Read and prepare the file that a command names, and say what was done."""

import os
import sys
from argparse import Namespace
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from streambasis.core.blocks import map_rows, per_row
from streambasis.io import Data, InputError, Options, read
from streambasis.io.data import warn
from streambasis.io.labels import has_class
from streambasis.io.selection import leave_out
from streambasis.prepare.counts import depths, empty_droplets
from streambasis.prepare.preparation import Preparation, column_means, fill_gaps
from streambasis_bench.cli.suspects import check_columns, check_orientation, check_rows


def say(message: str) -> None:
    """To standard error, since standard output may carry labels."""
    print(message, file=sys.stderr)


def note(data: Data, message: str) -> None:
    """Say it, and keep it for the report."""
    data.notes.append(message)
    say(message)


def read_file(settings: Namespace, **instead: Any) -> Data:
    given = {f.name: getattr(settings, f.name) for f in fields(Options) if f.name in settings}
    data = read(settings.file, Options(**given | instead))
    if settings.min_counts:
        shallow = depths(data.X)[0] < settings.min_counts
        leave_out(data, shallow, f"under {settings.min_counts:,} counts")
    n_rows, n_columns = data.X.shape
    storage = ", sparse" if sparse.issparse(data.X) else ""
    classes = ""
    if data.labels is not None:
        classes = f", {len(set(data.labels[has_class(data.labels)])):,} classes"
    data.notes.insert(
        0, f"Read {settings.file}: {n_rows:,} rows, {n_columns:,} features{storage}{classes}."
    )
    if settings.missing == "fill":
        gaps = per_row(lambda rows: (rows != rows).sum(axis=1), data.X, "Finding gaps")
        data.notes.append(
            f"Filled {gaps.sum():,} missing value(s) in {np.count_nonzero(gaps):,} row(s) with "
            "their columns' means."
        )
    say("\n  ".join(data.notes))
    check_orientation(data, getattr(settings, "counts", False), settings.transpose)
    return data


def drop_empty_droplets(data: Data) -> None:
    totals, genes = depths(data.X)
    # With negative totals these are no counts, which the preparation will say.
    if totals.min() >= 0 and (empty := empty_droplets(totals, genes)).any():
        leave_out(data, empty, f"empty droplets, of at most {totals[empty].max():,.0f} counts")
        data.notes[-1] += f" {len(data.rows):,} cells remain; --min-counts sets your own bound."
        say(data.notes[-1])


def prepare(data: Data, n_clusters: int | None, settings: Namespace) -> tuple[Preparation, Any]:
    """Also warns of rows and columns that would mislead any method."""
    if (n_clusters or 1) > len(data.rows):
        raise InputError(f"{n_clusters:,} clusters cannot be found in {len(data.rows):,} rows")
    if settings.missing == "fill":
        means = column_means(data.X)
        data.X = map_rows(lambda rows: fill_gaps(rows, means), data.X, "Filling gaps")
    genes = getattr(settings, "genes", None)
    preparation = Preparation.fit(data, settings.counts, settings.standardize, settings.pca, genes)
    if steps := preparation.steps():
        note(data, f"Prepared: {', '.join(steps)}.")
    if settings.counts and not genes and settings.min_counts is None:
        _mention_empty_droplets(data)
    X = preparation.apply(data.X)
    far = check_rows(data, preparation, X)
    by_direction = getattr(settings, "method", None) in ("olrsc", "orpca")
    check_columns(data, preparation, far, by_direction)
    return preparation, X


def _mention_empty_droplets(data: Data) -> None:
    totals, genes = depths(data.X)
    if (empty := empty_droplets(totals, genes)).any():
        bound = int(totals[empty].max()) + 1
        warn(
            f"{empty.sum():,} of {len(empty):,} rows look like empty droplets, and are clustered "
            f"with the cells. To leave them out, pass --min-counts {bound}"
        )


def check_outputs(settings: Namespace, outputs: list[Path]) -> None:
    """Results must not replace what they were made from."""
    inputs = [settings.file, settings.labels, getattr(settings, "model", None)]
    for output in filter(os.path.isfile, outputs):
        if any(path and os.path.exists(path) and output.samefile(path) for path in inputs):
            raise InputError(f"{output} is an input and would be overwritten; choose another --out")
