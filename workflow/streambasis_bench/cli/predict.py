"""`streambasis predict`: label new rows with a saved model."""

import sys
import tempfile
from argparse import Namespace
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from streambasis.core import storage
from streambasis.io import Data, InputError
from streambasis.io.blocks import row_blocks, take_columns
from streambasis.io.data import listing, positions
from streambasis.preprocessing import Preparation
from streambasis_bench.cli.inputs import check_outputs, read_file, say
from streambasis_bench.cli.labels import label_table
from streambasis_bench.results.csv_files import write_csv


def run(settings: Namespace) -> int:
    if settings.model.is_dir():
        settings.model /= "model.npz"
    check_outputs(settings, [settings.out] if settings.out else [])
    estimator, stored = storage.read(settings.model)
    if not hasattr(estimator, "predict") or not hasattr(estimator, "n_features_in_"):
        raise InputError(f"{settings.model}: this {type(estimator).__name__} cannot label new rows")
    if not stored:  # Saved from Python, so there is no preparation.
        names = vars(estimator).pop("feature_names_in_", None)
        numbers = range(1, estimator.n_features_in_ + 1)
        stored = {"columns": list(numbers if names is None else names), "named": names is not None}

    columns = stored["columns"]
    data = read_file(
        settings,
        keep=[*settings.keep, *(columns if stored["named"] else ())],
        only=columns if stored["named"] else None,
        width=settings.width or _libsvm_width(stored),
        first_index=stored.get("first_index")
        if settings.first_index is None
        else settings.first_index,
        usual_matrix=stored.get("matrix"),
    )
    _match_columns(data, columns, stored["named"])
    preparation = Preparation(
        **{f.name: stored.get(f.name, f.default) for f in fields(Preparation)}
    )
    preparation.check(data)
    if steps := preparation.steps():
        say(f"Prepared as for the model: {', '.join(steps)}.")
    blocks = row_blocks(preparation.apply(data.X), "Labelling")
    table = label_table(data, np.concatenate([estimator.predict(rows) for _, rows in blocks]))
    if settings.out is None:
        with tempfile.TemporaryDirectory() as folder:
            write_csv(table, Path(folder, "labels.csv"))
            sys.stdout.write(Path(folder, "labels.csv").read_text(encoding="utf-8"))
    else:
        write_csv(table, settings.out)
        say(f"Wrote {settings.out}.")
    return 0


def _libsvm_width(stored: dict[str, Any]) -> int:
    """LIBSVM leaves out trailing zeros, so only the model knows how wide a file is."""
    from_libsvm = stored.get("first_index") is not None
    return int(stored["columns"][-1]) if from_libsvm else len(stored["columns"])


def _match_columns(data: Data, wanted: list[Any], named: bool) -> None:
    """Put the model's columns in its order. Without names on both sides, go by position."""
    if not (named and data.named) and len(wanted) == len(data.columns):
        if named or data.named:
            say("Columns are matched by position, as the file or the model has no names.")
        return
    places = positions(wanted, data.columns)
    missing = [name for name, place in zip(wanted, places, strict=True) if place is None]
    if missing and named and data.named:
        raise InputError(f"the file lacks columns that the model needs: {listing(missing)}")
    # Numbers identify columns only where the model itself skipped some, such as its classes.
    by_number = not missing and not data.named and int(wanted[-1]) == len(data.columns)
    if not (named and data.named) and not by_number:
        raise InputError(
            f"the model has {len(wanted):,} features and the file {len(data.columns):,}, with no "
            "names to match them by; see --drop, --labels and --transpose"
        )
    found = [place for place in places if place is not None]
    if len(unused := data.columns.delete(found)):
        say(f"Left out (not in the model): {listing(unused)}.")
    data.X, data.columns = take_columns(data.X, found), data.columns[found]
