"""The report of `streambasis fit`."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from streambasis.core.notes import Spelling
from streambasis.explain.findings import Findings
from streambasis.explain.layout import colour, lay_out
from streambasis.io.labels import has_class

MAX_CLUSTERS = 60
MAX_FEATURES = 40
UNSURE = 0.7
WIDTH, HEIGHT, MARGIN = 600, 440, 20


def render_report(found: Findings, name: str, command: str, spell: Spelling) -> str:
    """`name` is the input's, and `command` makes the same clusters again."""
    sizes, largest = np.bincount(found.clusters), found.largest(MAX_CLUSTERS)
    n_clusters, n_rows = int(np.count_nonzero(sizes)), len(found.clusters)
    how = "You asked for that number." if found.settings.n_clusters else (
        "That number was found from the data."
    )  # fmt: skip
    summary = [
        f"{type(found.estimator).__name__} put {n_rows:,} rows in {n_clusters:,} "
        f"cluster{'s' * (n_clusters > 1)}. {how}"
    ]
    if found.confidence is not None and n_clusters > 1:
        unsure = np.count_nonzero(found.confidence < UNSURE)
        summary.append(
            f"Rows that lie between clusters, with a confidence under {UNSURE}: "
            + (f"{unsure:,} ({unsure / n_rows:.1%})." if unsure else "none.")
        )
    page = jinja2.Template(
        Path(__file__).with_suffix(".html").read_text("utf-8"),
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    return page.render(
        title=f"Clusters in {name}",
        summary=summary,
        notes=found.data.notes,
        spell=spell,
        map=_map(found, largest),
        clusters=[_cluster(number, found, sizes) for number in largest],
        hidden=n_clusters - len(largest),
        features=found.telling_features(largest, min(MAX_FEATURES, max(15, 4 * len(largest)))),
        facts={"Command": command, "Version": f"streambasis {version('streambasis')}"},
    )


def _map(found: Findings, numbered: np.ndarray) -> dict[str, Any]:
    by_direction = getattr(found.estimator, "view_", "euclidean") != "euclidean"
    columns = None if found.recipe.preparation.steps() else found.data.columns
    layout = lay_out(found.X, found.clusters, by_direction, columns)
    points = layout.points * [1, -1]
    low, span = points.min(axis=0), np.ptp(points, axis=0)
    room = np.array([WIDTH, HEIGHT]) - 2 * MARGIN
    shares = np.divide(points - low, span, out=np.full(points.shape, 0.5), where=span > 0)
    points = (MARGIN + shares * room).round(1)
    own, names = layout.clusters, found.data.rows[layout.rows]
    labels = [(*points[i], own[i], colour(own[i])) for i in layout.middles(numbered).values()]
    part = f"{len(own):,} of the {len(found.clusters):,} rows. " * (len(own) < len(found.clusters))
    return {
        "size": (WIDTH, HEIGHT),
        "radius": round(float(np.clip(80 / np.sqrt(len(own)), 2.2, 5)), 1),
        "points": list(zip(*points.T, names, own, map(colour, own), strict=True)),
        "labels": labels,
        "caption": part + layout.caption,
    }


def _cluster(number: int, found: Findings, sizes: np.ndarray) -> dict[str, Any]:
    members = found.clusters == number
    markers = found.markers[found.markers["cluster"] == number].head(5)
    markers = markers[markers["effect_size"].abs() >= 0.5]
    typical = found.representatives[found.representatives["cluster"] == number]
    common = None
    if found.data.labels is not None:
        classes = found.data.labels[members]
        counts = pd.Series(classes[has_class(classes)]).value_counts()
        common = "none known"
        if len(counts):
            common = f"{counts.index[0]} ({counts.iloc[0]:,} of {counts.sum():,})"
    return {
        "number": number,
        "colour": colour(number),
        "size": f"{sizes[number]:,}",
        "share": f"{sizes[number] / sizes.sum():.0%}"
        if 100 * sizes[number] > sizes.sum()
        else "<1%",
        "bar": round(100 * sizes[number] / sizes.max(), 1),
        "confidence": None
        if found.confidence is None
        else f"{found.confidence[members].mean():.2f}",
        "common": common,
        "markers": list(zip(markers["feature"], markers["effect_size"], strict=True)),
        "typical": [str(name) for name in typical.iloc[:3, 2]],
    }
