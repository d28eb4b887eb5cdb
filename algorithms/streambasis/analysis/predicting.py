"""Label new rows with a fitted model."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from streambasis.analysis.explain.labels import (
    confidence,
    label_table,
    note_agreement,
    note_empty_rows,
)
from streambasis.analysis.explain.suspects import check_orientation
from streambasis.analysis.io import Data
from streambasis.analysis.io.data import FILE, listing
from streambasis.analysis.prepare.batches import settle_batch
from streambasis.analysis.prepare.reading import note_gaps, read_rows
from streambasis.analysis.prepare.recipe import Recipe
from streambasis.analysis.prepare.settings import AnalysisSettings
from streambasis.core.blocks import per_row
from streambasis.core.notes import Listener, Note, Option

BY_CHANCE = 0.02  # The share of rows like the fitted ones whose novelty is above 1, at most.
BY_CHANCE_IN_CELLS = 0.04  # With the novelty of their genes, whose bound is tighter.
MANY = 0.05


class Prediction(NamedTuple):
    data: Data
    X: Any  # The rows as the estimator took them.
    labels: pd.DataFrame


def predict_rows(
    estimator: Any, recipe: Recipe, source: Any, settings: AnalysisSettings, listener: Listener
) -> Prediction:
    asked, settings = settings.batch, recipe.reading(settings)
    data = read_rows(source, settings, listener)
    settle_batch(data, asked)
    check_orientation(data, False, settings.transpose)
    if data.has_gaps:
        note_gaps(data, are_means=settings.missing == "fill" or not recipe.passes_gaps)
    rows = recipe.prepare(data, fill=settings.missing == "fill")
    if steps := recipe.preparation.steps():
        data.notes.append(Note("prepared", f"Prepared as for the model: {', '.join(steps)}."))
    few = "have next to no counts. ", Option("min_counts"), " leaves such rows out."
    note_empty_rows(data, rows.empty, *(few if recipe.preparation.counts else ()))
    clusters, measures = per_row(estimator.predict, rows.X, "Labelling"), {}
    if hasattr(estimator, "novelty"):
        measures["confidence"] = np.where(rows.empty, 0, confidence(estimator, rows.X, clusters))
        measures["novelty"] = recipe.novelty(estimator, rows)
        filled = ~rows.empty
        novel = measures["novelty"][filled] > 1
        note = _novel_rows(novel, clusters[filled], data.rows[filled], recipe)
        may_be_batch = recipe.batches and not (recipe.batches.batch or data.batch)
        if note.is_warning and may_be_batch and not rows.new_batches:
            note.parts += " If they are another batch, pass ", Option("batch", FILE)
        data.notes.append(note)
    note_agreement(data, clusters)
    table = label_table(data, clusters, **measures)
    if recipe.main_classes is not None:
        table["main_class"] = pd.Series(recipe.main_classes).reindex(clusters, fill_value="").array
    if recipe.known_classes:
        voted, shares = recipe.known_classes.vote(estimator, rows.X)
        table["voted_class"] = np.where(rows.empty, "", voted)
        table["voted_share"] = np.where(rows.empty, 0, shares).round(4)
    return Prediction(data, rows.X, table)


def _novel_rows(novel: np.ndarray, clusters: np.ndarray, names: pd.Index, recipe: Recipe) -> Note:
    """A warning if there are more than chance explains, in all or in one cluster."""
    text = f"{novel.sum():,} of {len(novel):,} rows fit no cluster (novelty above 1)"
    sizes, found = np.bincount(clusters), np.bincount(clusters, novel)
    chance = BY_CHANCE_IN_CELLS if getattr(recipe.gene_novelty, "two_sided", False) else BY_CHANCE
    # bdtrc(k, n, p) is the binomial chance of more than k.
    crowded = (found > 3 * MANY * sizes) & (bdtrc(found - 1, sizes, chance) < 1e-4)
    many = novel.sum() > MANY * len(novel) and bdtrc(novel.sum() - 1, len(novel), chance) < 0.025
    if not many and not crowded.any():
        return Note("novel_rows", f"{text}.", rows=names[novel])
    return Note.warning(
        "novel_rows",
        f"{text}: {listing(names[novel], 3)}. They are given the nearest, most often cluster "
        f"{found.argmax()}, but may be of a kind that the model has not seen, or be measured "
        "differently.",
        rows=names[novel],
    )
