"""The report: one page that loads nothing from elsewhere, and in which all text is escaped."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from streambasis.analysis.explain import wording
from streambasis.analysis.explain.extremes import FEW
from streambasis.analysis.explain.findings import Findings
from streambasis.analysis.explain.layout import MAX_POINTS, colour, lay_out, place_badges
from streambasis.analysis.explain.names import public_names, public_notes
from streambasis.analysis.explain.typical import leftovers, shortened
from streambasis.analysis.io.labels import has_class
from streambasis.analysis.prepare.documents import documents
from streambasis.analysis.prepare.typed import owners
from streambasis.core.blocks import dense
from streambasis.core.notes import Spelling

MAX_CLUSTERS = 60
MAX_FEATURES = 40
MAX_UNCERTAIN = 50
N_TYPICAL, MAX_VALUES = 3, 24
DOCUMENT = 10_000  # Characters.
WIDTH, HEIGHT, MARGIN = 600, 440, 20
BADGE = 18  # Its radius on a phone.


def render_report(
    found: Findings,
    name: str,
    command: Callable[[int | None], str],
    spell: Spelling,
    files: Sequence[str] = (),
) -> str:
    """`name` is the input's, and `files` lie beside the page.

    `command` gives the one that makes these clusters again or, given a number, so many.
    """
    data, largest, names = found.data, found.largest(MAX_CLUSTERS), public_names(found.data)
    sureness = np.ones(len(found.clusters)) if found.confidence is None else found.confidence
    unsure = sureness < wording.UNSURE
    listed = np.argsort(sureness, kind="stable")[: min(unsure.sum(), MAX_UNCERTAIN)]
    typical = found.representatives.groupby("cluster").head(N_TYPICAL)
    noted = [name for note in data.notes for name in note.rows[:FEW]]
    named = [*listed, *typical.index, *np.flatnonzero(data.rows.isin(noted))[:MAX_POINTS]]
    loose = leftovers(found.points, found.clusters)
    page = jinja2.Template(
        Path(__file__).with_suffix(".html").read_text("utf-8"),
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    return page.render(
        title=f"Clusters in {name}",
        summary=wording.summary(found),
        notes=public_notes(data, data.notes),
        map=_map(found, largest, unsure, names, named),
        levels=_levels(found, command),
        clusters=[_cluster(found, k, typical, names) | {"is_loose": k in loose} for k in largest],
        hidden=len(np.unique(found.clusters)) - len(largest),
        features=found.telling_features(largest, min(MAX_FEATURES, max(15, 4 * len(largest)))),
        n_uncertain=None if found.confidence is None else int(unsure.sum()),
        uncertain=[(i, names[i], found.clusters[i], sureness[i]) for i in listed],
        bound=wording.UNSURE,
        files=[file for file in files if not file.endswith(".html")],
        command=command(None),
        version=version("streambasis"),
        spell=spell,
        colour=colour,
    )


def _levels(found: Findings, command: Callable[[int | None], str]) -> list[dict[str, Any]]:
    """Each level, with the clusters of the next coarser one that fall apart in it."""
    levels, coarser = [], None
    for k, stability in getattr(found.estimator, "levels_", ()):
        clusters = found.levels[k]
        splits: list[tuple[int, list[int]]] = []
        if coarser is not None:  # A cluster comes from the one that held most of its rows.
            parents = pd.crosstab(clusters, coarser).idxmax(axis=1)
            splits = [
                (p, list(own)) for p, own in parents.groupby(parents).groups.items() if len(own) > 1
            ]
        is_chosen = k == found.estimator.n_clusters_
        facts = {"count": k, "stability": stability, "is_chosen": is_chosen, "splits": splits}
        levels.append(facts | {"command": command(None if is_chosen else k)})
        coarser = clusters
    return [] if [level["count"] for level in levels] == [1] else levels


def _map(
    found: Findings, numbered: np.ndarray, unsure: np.ndarray, names: np.ndarray, named: list[int]
) -> dict[str, Any]:
    data, layout = found.data, lay_out(found.points, found.clusters, also=named)
    if len(data.columns) == 2 and not data.categorical:  # These need no projection to be seen.
        caption = "Across: {}. Upwards: {}.".format(*data.columns)
        layout = replace(layout, points=dense(data.X[layout.rows]).astype(float), caption=caption)
    points = layout.points * [1, -1]
    low, span = points.min(axis=0), np.ptp(points, axis=0)
    shares = np.divide(points - low, span, out=np.full(points.shape, 0.5), where=span > 0)
    points = (MARGIN + shares * (np.array([WIDTH, HEIGHT]) - 2 * MARGIN)).round(1)
    rows, n_rows = layout.rows, len(found.clusters)
    part = f" It shows {len(rows):,} of the {n_rows:,} rows." * (len(rows) < n_rows)
    drawn = list(zip(*points.T, rows, names[rows], layout.clusters, unsure[rows], strict=True))
    middles = layout.middles(numbered)
    badges = place_badges(points, layout.clusters, middles, BADGE, (WIDTH, HEIGHT))
    return {
        "size": (WIDTH, HEIGHT),
        "radius": round(float(np.clip(80 / np.sqrt(len(rows)), 2.4, 5)), 1),
        "points": drawn,
        "labels": [(*badges[k].round(1), *points[i], k) for k, i in middles.items()],
        "caption": layout.caption + part,
    }


def _cluster(
    found: Findings, number: int, typical: pd.DataFrame, names: np.ndarray
) -> dict[str, Any]:
    members, typical = found.clusters == number, typical[typical["cluster"] == number]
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
        "typical": [
            {"place": place, "name": shortened(names[place], 40), "excerpt": row.get("excerpt")}
            | _content(found, place, number)
            for place, row in typical.iterrows()
        ],
    }


def _content(found: Findings, place: int, cluster: int) -> dict[str, Any]:
    """A typical row's document, or its values in the columns that were clustered."""
    data = found.data
    if data.text:
        text = documents(replace(data, annotations=data.annotations.iloc[[place]])).iloc[0]
        return {"document": text[:DOCUMENT] + "…" * (len(text) > DOCUMENT), "entries": []}
    X = data.X if data.unfilled is None else data.unfilled
    row = pd.Series(dense(X[[place]])[0], data.columns.map(str))
    row = row[found.recipe.plain_columns].map(lambda x: "missing" if np.isnan(x) else f"{x:.7g}")
    categories = data.annotations[data.categorical].iloc[place].astype(object)
    row = pd.concat([row, categories.fillna("missing")])
    if len(row) > MAX_VALUES:  # Then only the cluster's markers.
        markers = found.markers.loc[found.markers["cluster"] == cluster, "feature"].map(str)
        made_from = owners(markers, data.categorical)
        telling = dict.fromkeys(a or b for a, b in zip(made_from, markers, strict=True))
        row = row[[name for name in telling if name in row.index][: MAX_VALUES // 2]]
    return {"document": "", "entries": list(row.items())}
