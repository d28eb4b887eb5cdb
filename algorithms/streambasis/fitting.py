"""The steps from rows that have been read to a fitted model."""

import warnings
from typing import Any

import numpy as np

from streambasis.core.blocks import map_rows
from streambasis.core.model_file import find_estimator
from streambasis.core.notes import InputError, Note, Option
from streambasis.core.progress import progress
from streambasis.explain.findings import Findings
from streambasis.explain.labels import note_agreement
from streambasis.explain.suspects import (
    check_clusters,
    check_columns,
    check_orientation,
    check_rows,
)
from streambasis.io import Data
from streambasis.io.data import listing
from streambasis.prepare.gene_novelty import GeneNovelty
from streambasis.prepare.moments import column_moments
from streambasis.prepare.preparation import Preparation, column_means, fill_gaps
from streambasis.prepare.reading import settle_counts
from streambasis.prepare.recipe import Recipe
from streambasis.prepare.settings import Settings

METHODS = {
    "neighbor-cut": "NeighborCut",
    "olrsc": "OLRSC",
    "online-cvxmf": "OnlineConvexMF",
    "orpca": "ORPCA",
    "online-mf": "OnlineMF",
}


def make_estimator(settings: Settings) -> Any:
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


def prepare_rows(data: Data, settings: Settings) -> tuple[Preparation, Any]:
    """Also warns of rows and columns that would mislead any method."""
    check_orientation(data, bool(settings.counts), settings.transpose)
    settings = settle_counts(data, settings)
    if (k := settings.n_clusters or 1) > len(data.rows):
        raise InputError(f"{k:,} clusters cannot be found in {len(data.rows):,} rows")
    if settings.missing == "fill":
        means = column_means(data.X)
        data.X = map_rows(lambda rows: fill_gaps(rows, means), data.X, "Filling gaps")
    preparation = Preparation.fit(
        data, bool(settings.counts), settings.standardize, settings.pca, settings.genes
    )
    if steps := preparation.steps():
        data.notes.append(Note("prepared", f"Prepared: {', '.join(steps)}."))
    X = preparation.apply(data.X)
    far = check_rows(data, preparation, X)
    check_columns(data, preparation, far, by_direction=settings.method in ("olrsc", "orpca"))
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


def fit_rows(estimator: Any, data: Data, settings: Settings) -> Findings:
    preparation, X = prepare_rows(data, settings)
    try:
        clusters = cluster_rows(estimator, X, data.notes)
    except TypeError as error:
        if not settings.set:
            raise
        raise InputError(Option("set"), f": {error}") from error
    sizes = np.bincount(clusters, minlength=settings.n_clusters or 0)
    shown = ", ".join(map(str, sizes[:30])) + ", ..." * (len(sizes) > 30)
    data.notes.append(Note("sizes", f"Rows in each cluster: {shown}."))
    moments = column_moments(data.X, preparation.as_features, clusters)
    check_clusters(data, preparation, moments)
    note_agreement(data, clusters)

    recipe = Recipe(
        columns=[str(name) for name in data.columns],
        named=data.named,
        first_index=data.first_index,
        matrix=data.matrix,
        categorical=list(settings.categorical),
        fills_gaps=settings.missing == "fill",
        preparation=preparation,
    )
    if not preparation.counts:
        recipe.means = moments.pooled(slice(None)).means[0]
    elif recipe.fills_gaps:  # The moments are those of logarithms.
        recipe.means = column_means(data.X)
    if preparation.counts and hasattr(estimator, "novelty"):
        recipe.gene_novelty = GeneNovelty.fit(data.X, clusters)
    return Findings(data, settings, estimator, recipe, X, clusters, moments)
