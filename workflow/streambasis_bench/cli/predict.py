"""`streambasis predict`: label new rows with a saved model."""

import sys
import tempfile
from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import binom

from streambasis.core.blocks import per_row
from streambasis.io import Data
from streambasis.io.csv_files import write_csv
from streambasis.io.data import listing, warn
from streambasis.prepare.recipe import Recipe, read_model
from streambasis.tl import confidence
from streambasis_bench.cli.inputs import check_outputs, read_file, say
from streambasis_bench.cli.labels import label_table

BY_CHANCE = 0.02  # The share of rows like the fitted ones whose novelty is above 1, at most.
MANY = 0.05


def run(settings: Namespace) -> int:
    if settings.model.is_dir():
        settings.model /= "model.npz"
    check_outputs(settings, [settings.out] if settings.out else [])
    estimator, recipe = read_model(settings.model)
    data = _read_like(recipe, settings)
    n_said = len(data.notes)
    rows = recipe.prepare(data, fill=settings.missing == "fill")
    if steps := recipe.preparation.steps():
        data.notes.append(f"Prepared as for the model: {', '.join(steps)}.")
    for message in data.notes[n_said:]:
        say(message)

    if rows.empty.any():
        warn(
            f"{rows.empty.sum():,} row(s) have next to no counts, so their clusters mean nothing: "
            f"{listing(data.rows[rows.empty], 3)}. --min-counts leaves such rows out."
        )
    clusters, measures = per_row(estimator.predict, rows.X, "Labelling"), {}
    if hasattr(estimator, "novelty"):
        measures["confidence"] = np.where(rows.empty, 0, confidence(estimator, rows.X))
        measures["novelty"] = recipe.novelty(estimator, rows)
        filled = ~rows.empty
        _say_novel(measures["novelty"][filled] > 1, clusters[filled], data.rows[filled])
    table = label_table(data, clusters, **measures)
    if settings.out is None:
        with tempfile.TemporaryDirectory() as folder:
            write_csv(table, Path(folder, "labels.csv"))
            sys.stdout.write(Path(folder, "labels.csv").read_text(encoding="utf-8"))
    else:
        write_csv(table, settings.out)
        say(f"Wrote {settings.out}.")
    return 0


def _read_like(recipe: Recipe, settings: Namespace) -> Data:
    """Read the file as the model's own was read, unless a flag says otherwise."""
    if recipe.fills_gaps and settings.missing is None:
        settings.missing = "fill"
    # LIBSVM leaves out trailing zeros, so only the model knows how wide a file is.
    width = len(recipe.columns) if recipe.first_index is None else int(recipe.columns[-1])
    return read_file(
        settings,
        keep=[*settings.keep, *(recipe.plain_columns if recipe.named else ())],
        only=recipe.plain_columns if recipe.named else None,
        categorical=recipe.categorical,
        width=settings.width or width,
        first_index=recipe.first_index if settings.first_index is None else settings.first_index,
        usual_matrix=recipe.matrix,
    )


def _say_novel(novel: np.ndarray, clusters: np.ndarray, names: Any) -> None:
    """A warning if there are more than chance explains, in all or in one cluster."""
    message = f"{novel.sum():,} of {len(novel):,} rows fit no cluster (novelty above 1)"
    sizes, found = np.bincount(clusters), np.bincount(clusters, novel)
    crowded = (found > 3 * MANY * sizes) & (binom.sf(found - 1, sizes, BY_CHANCE) < 1e-4)
    many = (
        novel.sum() > MANY * len(novel) and binom.sf(novel.sum() - 1, len(novel), BY_CHANCE) < 0.025
    )
    if not many and not crowded.any():
        say(f"{message}.")
        return
    warn(
        f"{message}: {listing(names[novel], 3)}. They are given the nearest, most often cluster "
        f"{found.argmax()}, but may be of a kind that the model has not seen, or be measured "
        "differently."
    )
