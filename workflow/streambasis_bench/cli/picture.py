"""The picture of a clustering: where the rows lie, and which features tell the clusters apart."""

import warnings
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from streambasis.core.atomic import replacing
from streambasis.core.blocks import sample_rows
from streambasis.io import Data
from streambasis.prepare.preparation import Preparation

MAX_POINTS = 5000
MAX_FEATURES = 20
MAX_CLUSTERS = 30
# Okabe and Ito's palette; seven colours with four markers tell 28 clusters apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#555555")
MARKERS = "o^sD"


def draw_clusters(
    data: Data, preparation: Preparation, X: Any, clusters: np.ndarray, path: Path
) -> None:
    shown = sample_rows(data.X, MAX_POINTS)
    names, sizes = np.unique(clusters[shown], return_counts=True)
    names = np.sort(names[np.argsort(-sizes)[:MAX_CLUSTERS]])
    # Users' names are text, not mathematics; a glyph that the font lacks is no cause for alarm.
    with matplotlib.rc_context({"text.parse_math": False}), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        figure = Figure(figsize=(11, 5.5), layout="constrained")
        left, right = figure.subplots(1, 2, width_ratios=(3, 2))
        _scatter(left, X[shown], clusters[shown], names)
        part = "" if len(shown) == len(clusters) else f"{len(shown):,} of "
        left.set_title(f"{part}{len(clusters):,} rows, by cluster")
        _profiles(
            right, preparation.as_features(data.X[shown]), clusters[shown], names, data.columns
        )
        with replacing(path) as partial:
            figure.savefig(partial, dpi=150)


def _scatter(axes: Axes, rows: Any, clusters: np.ndarray, names: np.ndarray) -> None:
    rows = rows.toarray() if sparse.issparse(rows) and min(rows.shape) <= 2 else rows
    points = np.zeros((rows.shape[0], 2))
    spread = StandardScaler(with_mean=False).fit(rows).var_
    if spread.any():
        pca = PCA(min(2, *rows.shape), random_state=0)
        points[:, : pca.n_components] = pca.fit_transform(rows)
    size = np.clip(12_000 / len(points), 4, 30)
    x, y = points[~np.isin(clusters, names)].T
    axes.scatter(x, y, s=size, c="#cccccc", linewidths=0)
    for i, name in enumerate(names):
        (x, y), colour = points[clusters == name].T, COLOURS[i % len(COLOURS)]
        axes.scatter(
            x, y, s=size, c=colour, marker=MARKERS[i % 4], alpha=0.7, linewidths=0, label=name
        )
        box = {"boxstyle": "circle,pad=0.2", "fc": "white", "ec": colour, "lw": 1.5}
        axes.text(np.median(x), np.median(y), str(name), ha="center", va="center", bbox=box)
    # The numbers above hide each other where clusters share a centre, as subspaces do.
    axes.legend(
        loc="upper center",
        bbox_to_anchor=(0.5, -0.12),
        ncols=10,
        frameon=False,
        markerscale=np.sqrt(40 / size),
        columnspacing=0.8,
        handletextpad=0,
    )
    axes.set(xlabel="First principal component", ylabel="Second principal component")


def _profiles(axes: Axes, rows: Any, clusters: np.ndarray, names: np.ndarray, columns: Any) -> None:
    scaler = StandardScaler(with_mean=False).fit(rows)
    means = np.array([np.ravel(rows[clusters == name].mean(axis=0)) for name in names])
    scores = (means - scaler.mean_) / scaler.scale_
    # Each cluster in turn names its most raised feature, so that small clusters show too.
    turns = np.argsort(-scores, axis=1)[:, :MAX_FEATURES].T.ravel()
    chosen = np.array(list(dict.fromkeys(turns))[:MAX_FEATURES])
    chosen = chosen[np.argsort(scores[:, chosen].argmax(axis=0), kind="stable")]
    limit = np.clip(np.abs(scores[:, chosen]).max(), 0.1, 3)
    image = axes.imshow(scores[:, chosen].T, cmap="RdBu_r", vmin=-limit, vmax=limit, aspect="auto")
    axes.set_xticks(range(len(names)), map(str, names), fontsize=10 if len(names) < 15 else 6)
    axes.set_yticks(range(len(chosen)), [" ".join(str(columns[j]).split())[:28] for j in chosen])
    axes.set(xlabel="Cluster", ylabel="Feature", title="What sets the clusters apart")
    label = "Cluster mean − overall mean (standard deviations)"
    axes.figure.colorbar(image, label=label, extend="both" if limit == 3 else "neither")
