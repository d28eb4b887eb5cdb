"""The report's map and its table of markers, as the picture of `cluster`."""

import warnings
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from streambasis.analysis.explain.findings import Findings
from streambasis.analysis.explain.layout import Layout, colour, lay_out
from streambasis.core.atomic import replacing

MAX_POINTS = 5000
MAX_FEATURES = 20
MAX_CLUSTERS = 30
SHAPES = "o^sDv"


def draw_clusters(found: Findings, path: Path) -> None:
    layout = lay_out(found.X, found.clusters, most=MAX_POINTS, linear=True)
    numbered = found.largest(MAX_CLUSTERS)
    # Users' names are text, not mathematics; a glyph that the font lacks is no cause for alarm.
    with matplotlib.rc_context({"text.parse_math": False}), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        figure = Figure(figsize=(11, 5.5), layout="constrained")
        left, right = figure.subplots(1, 2, width_ratios=(3, 2))
        _map(left, layout, numbered)
        _effects(right, found.telling_features(numbered, MAX_FEATURES))
        with replacing(path) as partial:
            figure.savefig(partial, dpi=150)


def _map(axes: Axes, layout: Layout, numbered: np.ndarray) -> None:
    size = np.clip(12_000 / len(layout.points), 4, 30)
    x, y = layout.points[~np.isin(layout.clusters, numbered)].T
    axes.scatter(x, y, s=size, c="#cccccc", linewidths=0)
    for number, place in layout.middles(numbered).items():
        (x, y), shape = layout.points[layout.clusters == number].T, SHAPES[number % len(SHAPES)]
        axes.scatter(x, y, size, colour(number), marker=shape, alpha=0.7, lw=0, label=number)
        box = {"boxstyle": "circle,pad=0.2", "fc": "white", "ec": colour(number), "lw": 1.5}
        x, y = layout.points[place]
        axes.text(x, y, str(number), ha="center", va="center", bbox=box)
    # The numbers above hide each other where clusters share a centre, as subspaces do.
    axes.figure.legend(
        loc="outside lower left", ncols=15, frameon=False, markerscale=np.sqrt(40 / size)
    )
    axes.set(title="The rows, by cluster", xlabel=layout.caption)


def _effects(axes: Axes, effects: pd.DataFrame) -> None:
    image = axes.imshow(effects.to_numpy(), cmap="RdBu_r", vmin=-4, vmax=4, aspect="auto")
    n_features, n_clusters = effects.shape
    axes.set_xticks(range(n_clusters), map(str, effects), fontsize=10 if n_clusters < 15 else 6)
    axes.set_yticks(range(n_features), [" ".join(name.split())[:28] for name in effects.index])
    axes.set(xlabel="Cluster", ylabel="Feature", title="What sets the clusters apart")
    label = "Cluster mean − mean elsewhere (standard deviations)"
    axes.figure.colorbar(image, label=label, extend="both")
