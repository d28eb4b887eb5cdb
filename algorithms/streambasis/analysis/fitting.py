"""The steps from rows that have been read to a fitted model."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from streambasis.analysis.explain.batch_effects import check_batches
from streambasis.analysis.explain.findings import Findings
from streambasis.analysis.explain.labels import main_classes, note_agreement, note_empty_rows
from streambasis.analysis.explain.markers import Features, note_unused_text
from streambasis.analysis.explain.suspects import (
    check_clusters,
    check_columns,
    check_orientation,
    check_rows,
    check_total_column,
)
from streambasis.analysis.explain.wording import note_model
from streambasis.analysis.io import Data
from streambasis.analysis.io.data import listing
from streambasis.analysis.prepare.batches import (
    WIDEST,
    align_batches,
    components_to_align,
    settle_batch,
)
from streambasis.analysis.prepare.counts import are_whole
from streambasis.analysis.prepare.documents import Vocabulary
from streambasis.analysis.prepare.gene_novelty import GeneNovelty
from streambasis.analysis.prepare.known_classes import KnownClasses
from streambasis.analysis.prepare.moments import Moments, column_moments
from streambasis.analysis.prepare.preparation import (
    Preparation,
    column_means,
    fill_gaps,
    without_values,
)
from streambasis.analysis.prepare.reading import (
    CELL_FORMATS,
    note_gaps,
    settle_counts,
    settle_droplets,
)
from streambasis.analysis.prepare.recipe import Recipe
from streambasis.analysis.prepare.settings import AnalysisSettings
from streambasis.analysis.prepare.typed import owners
from streambasis.core.blocks import map_rows, per_row, take_rows
from streambasis.core.labelling import without_rows
from streambasis.core.model_file import find_estimator
from streambasis.core.notes import InputError, Note, Option
from streambasis.core.progress import progress
from streambasis.neighbors.tables import MAX_COLUMNS
from streambasis.neighbors.variables import MAX_NUMBERS

METHODS = {
    "neighbor-cut": "NeighborCut",
    "olrsc": "OLRSC",
    "online-cvxmf": "OnlineConvexMF",
    "orpca": "ORPCA",
    "online-mf": "OnlineMF",
}
WIDE = 30  # With so many columns, a row of zeros is a blank and not a point like any other.


def make_estimator(settings: AnalysisSettings) -> Any:
    method = Option("method", settings.method)
    if settings.method not in METHODS:
        raise InputError(method, f" is none of {listing(METHODS)}")
    if settings.method != "neighbor-cut" and settings.n_clusters is None:
        raise InputError(method, " needs the number of clusters; pass ", Option("n_clusters"))
    kind = find_estimator(METHODS[settings.method])
    estimator = kind(settings.n_clusters, random_state=settings.seed)
    free = estimator.get_params().keys() - {"n_clusters", "random_state", "callback"}
    for name, value in settings.set.items():
        if name not in free:
            takes = f" {name}: {settings.method} takes {listing(sorted(free), 30)}"
            raise InputError(Option("set"), takes)
        if value is None and name in ("assign_labels", "cluster_on"):
            raise InputError(Option("set"), f" {name}=None would give no clusters")
    estimator.set_params(**settings.set)
    if settings.resolution is not None:
        estimator.set_params(resolution=settings.resolution)
    return estimator


def prepare_rows(
    data: Data, settings: AnalysisSettings, adapts: bool = False
) -> tuple[Preparation, Any]:
    """Also warns of rows and columns that would mislead. NeighborCut `adapts` to their units."""
    check_orientation(data, bool(settings.counts), settings.transpose)
    settle_batch(data, settings.batch)
    settings = settle_counts(data, settings)
    droplet_bound = settle_droplets(data, settings)
    if (k := settings.n_clusters or 1) > len(data.rows):
        raise InputError(f"{k:,} clusters cannot be found in {len(data.rows):,} rows")
    if data.has_gaps:
        note_gaps(data, are_means=not (adapts and _passes_gaps(data, settings)))
        data.unfilled, means = data.X, column_means(data.X)
        data.X = map_rows(lambda rows: fill_gaps(rows, means), data.X, "Filling gaps")
    counts, pca = bool(settings.counts), settings.pca
    if data.batch and pca is None and not counts:
        pca = components_to_align(data.X)
    preparation = Preparation.fit(data, counts, settings.standardize, pca, settings.genes)
    preparation.droplet_bound = droplet_bound
    if steps := preparation.steps():
        data.notes.append(Note("prepared", f"Prepared: {', '.join(steps)}."))
    X = preparation.apply(data.X)
    check_rows(data, preparation, X)
    is_evened_out = adapts and not counts and not pca and not sparse.issparse(X)
    if not is_evened_out:
        check_columns(data, preparation, by_direction=settings.method in ("olrsc", "orpca"))
    check_total_column(data, preparation)
    return preparation, X


def cluster_rows(estimator: Any, X: Any, notes: list[Note]) -> np.ndarray:
    """Fit the estimator. What it warns of is added to the notes."""
    own_callback = estimator.callback
    with (
        progress(f"Fitting {type(estimator).__name__}", None, "steps") as bar,
        warnings.catch_warnings(record=True) as warned,
    ):
        warnings.simplefilter("default", UserWarning)
        estimator.set_params(callback=own_callback or (lambda _: bar.update()))
        clusters = estimator.fit_predict(X)
        estimator.set_params(callback=own_callback)
    for warning in warned:
        notes.append(Note.warning("method", str(warning.message)))
    return clusters


def fit_rows(estimator: Any, data: Data, settings: AnalysisSettings) -> Findings:
    adapts = settings.method == "neighbor-cut"
    vocabulary = _words_as_columns(data) if data.text and not len(data.columns) else None
    preparation, X = prepare_rows(data, settings, adapts)
    recipe = _recipe(data, settings, preparation, vocabulary)
    X, empty = _for_estimator(X, data, recipe, settings, adapts)
    note_empty_rows(data, empty)
    model, clusters = _fit(estimator, X, empty & adapts, data.notes, settings)
    sizes = np.bincount(clusters, minlength=settings.n_clusters or 0)
    shown = ", ".join(map(str, sizes[:30])) + ", ..." * (len(sizes) > 30)
    data.notes.append(Note("sizes", f"Rows in each cluster: {shown}."))
    if adapts:
        note_model(estimator, data, recipe)

    moments = column_moments(data.X, preparation.as_features, clusters)
    if not vocabulary:
        check_clusters(data, preparation, moments)
    if settings.is_fit:
        note_unused_text(data)
        if not data.batch:
            check_batches(data.annotations, clusters, data.notes, _are_cells(data, preparation))
    note_agreement(data, clusters)
    if data.labels is not None:
        recipe.main_classes = main_classes(data.labels, clusters)
        if adapts:
            recipe.known_classes = KnownClasses.fit(model, X, np.where(empty, "", data.labels))
    if not preparation.counts:
        recipe.means = moments.pooled(slice(None)).means[0]
    elif recipe.fills_gaps or data.has_gaps:  # The moments are those of logarithms.
        recipe.means = column_means(data.X)
    if preparation.counts and adapts:
        recipe.gene_novelty = GeneNovelty.fit(data.X, clusters)
    features = _features(data, recipe, moments, clusters)
    return Findings(data, settings, estimator, model, recipe, X, clusters, features, empty)


def _for_estimator(
    X: Any, data: Data, recipe: Recipe, settings: AnalysisSettings, adapts: bool
) -> tuple[Any, np.ndarray]:
    """The prepared rows, aligned or as a typed table, and a mask of those that hold nothing."""
    preparation, empty, gaps = recipe.preparation, recipe.empty_rows(data.X), None
    if data.has_gaps:
        empty |= without_values(replace(data, X=data.unfilled))
    # Cells may come in a further batch, which then needs some of these to be aligned to.
    if data.batch or (adapts and _are_cells(data, preparation) and X.shape[1] <= WIDEST):
        recipe.batches, X = align_batches(X, data)
    elif adapts and data.has_gaps and _passes_gaps(data, settings):
        recipe.typed = recipe.passes_gaps = True
        gaps = np.isnan(data.unfilled)
    elif adapts and data.categorical and preparation.axes is None and not preparation.counts:
        recipe.typed = _is_narrow(data)
    return recipe.for_estimator(X, data.X, gaps), empty


def _are_cells(data: Data, preparation: Preparation) -> bool:
    return preparation.counts or data.format in CELL_FORMATS


def _is_narrow(data: Data) -> bool:
    """Beside categories the numbers are scaled one by one, which would harm an embedding."""
    n_numbers = owners(data.columns, data.categorical).count(None)
    is_embedding = bool(data.categorical) and n_numbers > MAX_NUMBERS
    return not is_embedding and n_numbers + len(data.categorical) <= MAX_COLUMNS


def _passes_gaps(data: Data, settings: AnalysisSettings) -> bool:
    """NeighborCut fills a gap from a like row. A column's mean would lie between the clusters."""
    is_plain = not (settings.missing or settings.counts or settings.pca or data.batch)
    is_table = data.format not in CELL_FORMATS and type(data.X) is np.ndarray
    return is_plain and is_table and _is_narrow(data)


def _fit(
    estimator: Any, X: Any, empty: np.ndarray, notes: list[Note], settings: AnalysisSettings
) -> tuple[Any, np.ndarray]:
    """The model that is to be stored, and its clusters, so that `predict` repeats them.

    Empty rows take no part in the fit, in which they would make a cluster of their own.
    """
    filled = X
    if empty.any() and not empty.all():
        filled = X[~empty] if isinstance(X, pd.DataFrame) else take_rows(X, ~empty)
    try:
        clusters = cluster_rows(estimator, filled, notes)
    except TypeError as error:
        if not settings.set:
            raise
        raise InputError(Option("set"), f": {error}") from error
    model = estimator
    if not settings.keep_rows:
        model = model.without_rows() if hasattr(model, "without_rows") else without_rows(model)
    # The spectral step has no rule for rows, so `predict` can only come near it.
    if getattr(estimator, "assign_labels", None) != "spectral":
        clusters = per_row(model.predict, X, "Labelling")
    model.labels_ = clusters if filled is X else clusters[~empty]
    return model, clusters


def _words_as_columns(data: Data) -> Vocabulary:
    vocabulary, data.X = Vocabulary.fit(data)
    data.columns = pd.Index(vocabulary.words)
    text = f"The text of {listing(data.text)} became the TF-IDF of {len(data.columns):,} words."
    data.notes.append(Note("prepared", text, columns=data.text))
    return vocabulary


def _recipe(
    data: Data, settings: AnalysisSettings, preparation: Preparation, vocabulary: Vocabulary | None
) -> Recipe:
    n_numbers = owners(data.columns, data.categorical).count(None)
    blanks = vocabulary is not None or preparation.counts or not 0 < n_numbers < WIDE
    return Recipe(
        columns=[str(name) for name in data.columns],
        named=data.named,
        first_index=data.first_index,
        matrix=data.matrix,
        categorical=data.categorical,
        fills_gaps=settings.missing == "fill",
        preparation=preparation,
        text=data.text if vocabulary else [],
        vocabulary=vocabulary,
        zero_is_empty=blanks,
    )


def _features(data: Data, recipe: Recipe, moments: Moments, clusters: np.ndarray) -> Features:
    """Words say more than the entries of an embedding do."""
    if recipe.vocabulary:
        return Features(data.columns, moments, "words")
    if data.text:
        vocabulary, rows = Vocabulary.fit(data)
        text = f"The text of {listing(data.text)} describes the clusters, and did not shape them."
        data.notes.append(Note("described", text, columns=data.text))
        return Features(pd.Index(vocabulary.words), column_moments(rows, groups=clusters), "words")
    if data.read_genes and (genes := _genes(data, data.read_genes, clusters)):
        return genes
    return Features(data.columns, moments, "genes" if recipe.preparation.counts else "values")


def _genes(data: Data, read: Callable[[], Data], clusters: np.ndarray) -> Features | None:
    """Components say nothing of a cell's kind, so the markers come from the file's genes."""
    try:
        genes = read()
    except InputError as error:
        data.notes.append(Note("described", "The markers are no genes: ", *error.parts))
        return None
    if data.places is not None:
        genes.keep_rows(np.isin(np.arange(len(genes.rows)), data.places))
    if genes.matrix == data.matrix or not genes.rows.equals(data.rows):
        return None
    data.notes.append(Note("described", f"The markers are genes of {genes.matrix!r}."))
    logs = Preparation(counts=are_whole(genes.X)).as_features
    return Features(genes.columns, column_moments(genes.X, logs, clusters), "genes")
