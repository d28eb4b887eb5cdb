"""Label new rows with a fitted model."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from streambasis.core.blocks import per_row
from streambasis.core.notes import Listener, Note, Option
from streambasis.explain.labels import confidence, label_table, note_agreement
from streambasis.explain.suspects import check_orientation
from streambasis.io.data import listing
from streambasis.prepare.reading import read_rows
from streambasis.prepare.recipe import Recipe
from streambasis.prepare.settings import Settings

BY_CHANCE = 0.02  # The share of rows like the fitted ones whose novelty is above 1, at most.
MANY = 0.05


def predict_rows(
    estimator: Any, recipe: Recipe, source: Any, settings: Settings, listener: Listener
) -> pd.DataFrame:
    settings = _as_for_model(recipe, settings)
    data = read_rows(source, settings, listener)
    check_orientation(data, False, settings.transpose)
    rows = recipe.prepare(data, fill=settings.missing == "fill")
    if steps := recipe.preparation.steps():
        data.notes.append(Note("prepared", f"Prepared as for the model: {', '.join(steps)}."))
    if len(empty := data.rows[rows.empty]):
        text = f"{len(empty):,} row(s) have next to no counts, so their clusters mean nothing: "
        remedy = Option("min_counts"), " leaves such rows out."
        data.notes.append(
            Note.warning("empty_rows", f"{text}{listing(empty, 3)}. ", *remedy, rows=empty)
        )
    clusters, measures = per_row(estimator.predict, rows.X, "Labelling"), {}
    if hasattr(estimator, "novelty"):
        measures["confidence"] = np.where(rows.empty, 0, confidence(estimator, rows.X))
        measures["novelty"] = recipe.novelty(estimator, rows)
        filled = ~rows.empty
        novel = measures["novelty"][filled] > 1
        data.notes.append(_novel_rows(novel, clusters[filled], data.rows[filled]))
    note_agreement(data, clusters)
    return label_table(data, clusters, **measures)


def _as_for_model(recipe: Recipe, settings: Settings) -> Settings:
    """Read the file as the model's own was read, unless an option says otherwise."""
    # LIBSVM leaves out trailing zeros, so only the model knows how wide a file is.
    width = len(recipe.columns) if recipe.first_index is None else int(recipe.columns[-1])
    return replace(
        settings,
        missing=settings.missing or ("fill" if recipe.fills_gaps else None),
        keep=[*settings.keep, *(recipe.plain_columns if recipe.named else ())],
        only=recipe.plain_columns if recipe.named else None,
        categorical=recipe.categorical,
        width=settings.width or width,
        first_index=recipe.first_index if settings.first_index is None else settings.first_index,
        usual_matrix=recipe.matrix,
    )


def _novel_rows(novel: np.ndarray, clusters: np.ndarray, names: pd.Index) -> Note:
    """A warning if there are more than chance explains, in all or in one cluster."""
    text = f"{novel.sum():,} of {len(novel):,} rows fit no cluster (novelty above 1)"
    sizes, found = np.bincount(clusters), np.bincount(clusters, novel)
    # bdtrc(k, n, p) is the binomial chance of more than k.
    crowded = (found > 3 * MANY * sizes) & (bdtrc(found - 1, sizes, BY_CHANCE) < 1e-4)
    many = novel.sum() > MANY * len(novel) and bdtrc(novel.sum() - 1, len(novel), BY_CHANCE) < 0.025
    if not many and not crowded.any():
        return Note("novel_rows", f"{text}.", rows=names[novel])
    return Note.warning(
        "novel_rows",
        f"{text}: {listing(names[novel], 3)}. They are given the nearest, most often cluster "
        f"{found.argmax()}, but may be of a kind that the model has not seen, or be measured "
        "differently.",
        rows=names[novel],
    )
