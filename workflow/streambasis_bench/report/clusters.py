"""The report of `streambasis fit`."""

import re
from argparse import Namespace
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from streambasis.io import Data
from streambasis.io.labels import has_class
from streambasis_bench.report.embedding import Embedding
from streambasis_bench.report.page import write_page

MAX_CLUSTERS = 60
MAX_FEATURES = 40
UNSURE = 0.7
WIDTH, HEIGHT, MARGIN = 600, 440, 20
# Okabe and Ito's palette, then Tol's muted one. The numbers tell clusters apart where these repeat.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#999933",
           "#882255", "#44aa99", "#555555", "#aa4499", "#117733", "#cc6677")  # fmt: skip


@dataclass(frozen=True)
class Findings:
    data: Data
    clusters: np.ndarray
    confidence: np.ndarray | None
    effects: np.ndarray  # Clusters by features.
    markers: pd.DataFrame
    representatives: pd.DataFrame
    warnings: list[str]


def write_cluster_report(
    path: Path, found: Findings, embedding: Embedding, estimator: Any, settings: Namespace
) -> None:
    sizes = np.bincount(found.clusters)
    n_clusters, n_rows = int(np.count_nonzero(sizes)), len(found.clusters)
    largest = np.sort(np.argsort(-sizes, kind="stable")[: min(MAX_CLUSTERS, n_clusters)])
    how = "You asked for that number." if settings.clusters else (
        "That number was found from the data; --resolution or -k changes it."
    )  # fmt: skip
    summary = [
        f"{type(estimator).__name__} put {n_rows:,} rows in {n_clusters:,} "
        f"cluster{'s' * (n_clusters > 1)}. {how}"
    ]
    if found.confidence is not None and n_clusters > 1:
        unsure = np.count_nonzero(found.confidence < UNSURE)
        summary.append(
            f"Rows that lie between clusters, with a confidence under {UNSURE}: "
            + (f"{unsure:,} ({unsure / n_rows:.1%})." if unsure else "none.")
        )
    scores = [note for note in found.data.notes if note.startswith("Against the classes")]
    write_page(
        path,
        "clusters.html",
        title=f"Clusters in {settings.file.name or settings.file}",
        summary=summary + scores,
        warnings=[_with_flags(message) for message in found.warnings],
        notes=[note for note in found.data.notes if note not in scores],
        map=_map(embedding, found, largest),
        clusters=[_cluster(number, found, sizes) for number in largest],
        hidden=n_clusters - len(largest),
        features=_features(found, largest),
        facts={
            "Command": settings.command_line,
            "Version": f"streambasis {version('streambasis')}",
        },
    )


def _with_flags(message: str) -> tuple[str, str]:
    """The sentence, and the flags at its end, which are shown ready to copy."""
    parts = re.fullmatch(r"(.*?, pass) (--.*[^.])", message, re.DOTALL)
    return (parts[1], parts[2]) if parts else (message, "")


def _colour(cluster: int) -> str:
    return COLOURS[cluster % len(COLOURS)]


def _map(embedding: Embedding, found: Findings, numbered: np.ndarray) -> dict[str, Any]:
    points = embedding.points * [1, -1]
    low, span = points.min(axis=0), np.ptp(points, axis=0)
    room = np.array([WIDTH, HEIGHT]) - 2 * MARGIN
    shares = np.divide(points - low, span, out=np.full(points.shape, 0.5), where=span > 0)
    points = (MARGIN + shares * room).round(1)
    own, names = found.clusters[embedding.rows], found.data.rows[embedding.rows]
    labels = []
    for cluster in np.intersect1d(numbered, own):
        members = points[own == cluster]  # On a member, since a curved cluster's middle is empty.
        x, y = members[np.linalg.norm(members - np.median(members, axis=0), axis=1).argmin()]
        labels.append((x, y, cluster, _colour(cluster)))
    part = f"{len(own):,} of the {len(found.clusters):,} rows. " * (len(own) < len(found.clusters))
    return {
        "size": (WIDTH, HEIGHT),
        "radius": round(float(np.clip(80 / np.sqrt(len(own)), 2.2, 5)), 1),
        "points": list(zip(*points.T, names, own, map(_colour, own), strict=True)),
        "labels": labels,
        "caption": part + embedding.caption,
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
        "colour": _colour(number),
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


def _features(found: Findings, clusters: np.ndarray) -> list[tuple[str, list[float]]]:
    """Each cluster in turn names its next marker, so that small clusters show too."""
    turns = found.markers[found.markers["cluster"].isin(clusters)].sort_values(
        "rank", kind="stable"
    )
    most = min(MAX_FEATURES, max(15, 4 * len(clusters)))
    chosen = turns.drop_duplicates("feature").head(most).sort_values(["cluster", "rank"])["feature"]
    effects = found.effects[np.ix_(clusters, found.data.columns.get_indexer(chosen))]
    return list(zip(map(str, chosen), effects.T.tolist(), strict=True))
