"""The report: one page that loads nothing from elsewhere, and in which all text is escaped."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from streambasis.analysis.explain import wording
from streambasis.analysis.explain.findings import Findings
from streambasis.analysis.explain.layout import colour, lay_out
from streambasis.analysis.explain.typical import shortened
from streambasis.analysis.io.labels import has_class
from streambasis.core.blocks import dense
from streambasis.core.notes import Spelling

MAX_CLUSTERS = 60
MAX_FEATURES = 40
MAX_UNCERTAIN = 50
WIDTH, HEIGHT, MARGIN = 600, 440, 20


def render_report(
    found: Findings, name: str, command: str, spell: Spelling, files: Sequence[str] = ()
) -> str:
    """`name` is the input's, `command` makes the same clusters again, and `files` lie beside it."""
    largest = found.largest(MAX_CLUSTERS)
    sureness = np.ones(len(found.clusters)) if found.confidence is None else found.confidence
    unsure = sureness < wording.UNSURE
    listed = np.argsort(sureness, kind="stable")[: min(unsure.sum(), MAX_UNCERTAIN)]
    page = jinja2.Template(
        Path(__file__).with_suffix(".html").read_text("utf-8"),
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    return page.render(
        title=f"Clusters in {name}",
        summary=wording.summary(found),
        notes=found.data.notes,
        map=_map(found, largest, unsure),
        clusters=[_cluster(found, number) for number in largest],
        hidden=len(np.unique(found.clusters)) - len(largest),
        features=found.telling_features(largest, min(MAX_FEATURES, max(15, 4 * len(largest)))),
        n_uncertain=None if found.confidence is None else int(unsure.sum()),
        uncertain=[(found.data.rows[i], found.clusters[i], sureness[i]) for i in listed],
        bound=wording.UNSURE,
        files=[file for file in files if not file.endswith(".html")],
        command=command,
        version=version("streambasis"),
        spell=spell,
        colour=colour,
    )


def _map(found: Findings, numbered: np.ndarray, unsure: np.ndarray) -> dict[str, Any]:
    data, layout = found.data, lay_out(found.points, found.clusters)
    if len(data.columns) == 2 and not data.categorical:  # These need no projection to be seen.
        caption = "Across: {}. Upwards: {}.".format(*data.columns)
        layout = replace(layout, points=dense(data.X[layout.rows]).astype(float), caption=caption)
    points = layout.points * [1, -1]
    low, span = points.min(axis=0), np.ptp(points, axis=0)
    shares = np.divide(points - low, span, out=np.full(points.shape, 0.5), where=span > 0)
    points = (MARGIN + shares * (np.array([WIDTH, HEIGHT]) - 2 * MARGIN)).round(1)
    rows, n_rows = layout.rows, len(found.clusters)
    part = f" It shows {len(rows):,} of the {n_rows:,} rows." * (len(rows) < n_rows)
    drawn = list(zip(*points.T, data.rows[rows], layout.clusters, unsure[rows], strict=True))
    return {
        "size": (WIDTH, HEIGHT),
        "radius": round(float(np.clip(80 / np.sqrt(len(rows)), 2.4, 5)), 1),
        "points": drawn,
        "labels": [(*points[i], number) for number, i in layout.middles(numbered).items()],
        "caption": layout.caption + part,
    }


def _cluster(found: Findings, number: int) -> dict[str, Any]:
    members = found.clusters == number
    typical = found.representatives[found.representatives["cluster"] == number].head(3)
    common = None
    if found.data.labels is not None:
        classes = found.data.labels[members]
        counts = pd.Series(classes[has_class(classes)]).value_counts().sort_index()
        common = "none known"
        if len(counts):
            common = f"{counts.idxmax()} ({counts.max():,} of {counts.sum():,})"
    return {
        "number": number,
        "size": int(members.sum()),
        "share": members.mean(),
        "confidence": None if found.confidence is None else found.confidence[members].mean(),
        "common": common,
        "traits": wording.traits(found, number),
        "associations": wording.associations(found, number),
        "typical": [shortened(name, 40) for name in typical.iloc[:, 2]],
        "excerpts": list(typical["excerpt"]) if found.data.text else [],
    }
