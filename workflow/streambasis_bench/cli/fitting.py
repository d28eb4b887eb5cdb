"""What `fit` and `cluster` share: from the flags and a file's rows to a fitted estimator."""

import pkgutil
from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from streambasis.core.progress import progress
from streambasis.io import Data, InputError
from streambasis.io.data import listing
from streambasis.prepare.gene_novelty import GeneNovelty
from streambasis.prepare.moments import Moments, column_moments
from streambasis.prepare.preparation import column_means
from streambasis.prepare.recipe import Recipe
from streambasis_bench.cli.arguments.clustering import FIT_ESTIMATORS
from streambasis_bench.cli.inputs import prepare, say
from streambasis_bench.cli.suspects import check_clusters


@dataclass(frozen=True)
class Fitted:
    recipe: Recipe
    X: Any  # The prepared rows.
    clusters: np.ndarray
    moments: Moments  # Of the input's features, in each cluster.


def make_estimator(settings: Namespace) -> Any:
    kind = pkgutil.resolve_name(FIT_ESTIMATORS[settings.method])
    estimator = kind(settings.clusters, random_state=settings.seed)
    free = estimator.get_params().keys() - {"n_clusters", "random_state", "callback"}
    for name, value in settings.set:
        if name not in free:
            raise InputError(f"--set {name}: {settings.method} takes {listing(sorted(free), 30)}")
        if value is None and name in ("assign_labels", "cluster_on"):
            raise InputError(f"--set {name}=None would give no clusters")
    return estimator.set_params(**dict(settings.set))


def fit_file(estimator: Any, data: Data, settings: Namespace) -> Fitted:
    preparation, X = prepare(data, settings.clusters, settings)
    settings.out.resolve().mkdir(parents=True, exist_ok=True)  # Fail before the long step.
    with progress(f"Fitting {settings.method}", None, "steps") as bar:
        estimator.set_params(callback=lambda _: bar.update())
        try:
            clusters = estimator.fit_predict(X)
        except TypeError as error:
            if not settings.set:
                raise
            raise InputError(f"--set: {error}") from error
    sizes = np.bincount(clusters, minlength=settings.clusters or 0)
    say(f"Rows in each cluster: {', '.join(map(str, sizes[:30]))}{', ...' * (len(sizes) > 30)}.")
    moments = column_moments(data.X, preparation.as_features, clusters)
    check_clusters(data, preparation, moments)

    fills_gaps = settings.missing == "fill"
    means = moments.pooled(slice(None)).means[0]
    if preparation.counts:  # Here the moments are those of logarithms.
        means = column_means(data.X) if fills_gaps else None
    recipe = Recipe(
        [str(name) for name in data.columns],
        data.named,
        data.first_index,
        data.matrix,
        list(settings.categorical),
        means,
        fills_gaps,
        preparation,
    )
    if preparation.counts and hasattr(estimator, "novelty"):
        recipe.gene_novelty = GeneNovelty.fit(data.X, clusters)
    return Fitted(recipe, X, clusters, moments)


def clear_outputs(paths: list[Path]) -> None:
    """Should writing fail, an earlier run's files must not pass for this run's.

    A link or a pipe is the user's own arrangement, and is written through.
    """
    for path in paths:
        if path.is_file() and not path.is_symlink():
            path.unlink()
