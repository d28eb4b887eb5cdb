"""Read and prepare the file that a command names, and say what was done."""

import os
import sys
from argparse import Namespace
from dataclasses import fields
from pathlib import Path
from typing import Any

from scipy import sparse

from streambasis.io import Data, InputError, Options, read
from streambasis.preprocessing import Preparation


def say(message: str) -> None:
    """To standard error, since standard output may carry labels."""
    print(message, file=sys.stderr)


def read_file(settings: Namespace, **instead: Any) -> Data:
    given = {f.name: getattr(settings, f.name) for f in fields(Options) if f.name in settings}
    data = read(settings.file, Options(**given | instead))
    n_rows, n_columns = data.X.shape
    storage = ", sparse" if sparse.issparse(data.X) else ""
    classes = "" if data.labels is None else f", {len(set(data.labels)):,} classes"
    data.notes.insert(
        0, f"Read {settings.file}: {n_rows:,} rows, {n_columns:,} features{storage}{classes}."
    )
    say("\n  ".join(data.notes))
    return data


def prepare(data: Data, n_clusters: int, settings: Namespace) -> tuple[Preparation, Any]:
    if n_clusters > len(data.rows):
        raise InputError(f"{n_clusters:,} clusters cannot be found in {len(data.rows):,} rows")
    preparation = Preparation.fit(data, settings.counts, settings.standardize, settings.pca)
    if steps := preparation.steps():
        data.notes.append(f"Prepared: {', '.join(steps)}.")
        say(data.notes[-1])
    return preparation, preparation.apply(data.X)


def check_outputs(settings: Namespace, outputs: list[Path]) -> None:
    """Results must not replace what they were made from."""
    inputs = [settings.file, settings.labels, getattr(settings, "model", None)]
    for output in filter(os.path.exists, outputs):
        if any(path and os.path.exists(path) and output.samefile(path) for path in inputs):
            raise InputError(f"{output} is an input and would be overwritten; choose another --out")
