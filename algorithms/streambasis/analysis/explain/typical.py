"""Each cluster's most typical rows."""

import re
import unicodedata
from bisect import bisect_left
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from streambasis.analysis.explain.labels import row_names
from streambasis.analysis.io import Data
from streambasis.analysis.prepare.documents import documents, word_pattern
from streambasis.analysis.prepare.moments import column_moments
from streambasis.core.blocks import row_blocks

REPRESENTATIVES = 5
SURE = 0.9
LOOSE, TIGHTER = 0.9, 0.85  # Shares of the variance of all rows, and of the loose cluster's.
EXCERPT = 160  # Characters.
MOST_WORDS = 20_000  # Of a document, that are searched for its excerpt.


def representative_table(
    data: Data,
    points: Any,
    clusters: np.ndarray,
    confidence: np.ndarray | None,
    markers: pd.DataFrame,
) -> pd.DataFrame:
    """The rows nearest to their cluster's mean, those of low confidence last.

    The index gives their places among the rows.
    """
    sureness = np.ones(len(clusters)) if confidence is None else confidence
    table = pd.DataFrame({"cluster": clusters, "distance": _from_centres(points, clusters)})
    table = table.assign(unsure=sureness < SURE)[sureness > 0]
    table = table.sort_values(["cluster", "unsure", "distance"])
    table = table.groupby("cluster").head(REPRESENTATIVES).drop(columns="unsure")
    names = row_names(data, ("cluster", "rank", "distance", "confidence", "class", "excerpt"))
    table.insert(1, "rank", table.groupby("cluster").cumcount() + 1)
    table.insert(2, names.name, names[table.index])
    if confidence is not None:
        table["confidence"] = confidence[table.index].astype(float).round(4)
    if data.labels is not None:
        table["class"] = data.labels[table.index]
    if data.text:
        words = markers.groupby("cluster")["feature"].apply(list)
        pairs = zip(documents(data)[table.index], table["cluster"], strict=True)
        table["excerpt"] = [excerpt(text, words.get(cluster, [])) for text, cluster in pairs]
    return table


def excerpt(text: str, words: list[str]) -> str:
    """The stretch that holds most of these words, of which the earlier count more."""
    line = unicodedata.normalize("NFC", " ".join(text.split()))
    worth = {word: 1 / (3 + rank) for rank, word in enumerate(words)}
    found = islice(re.finditer(word_pattern(True), line), MOST_WORDS)
    hits = [(each.start(), word) for each in found if (word := each[0].lower()) in worth]
    starts = [start for start, _ in hits]

    def held(start: int) -> float:
        within = hits[bisect_left(starts, start) : bisect_left(starts, start + EXCERPT - 15)]
        return sum(worth[word] for word in dict.fromkeys(word for _, word in within))

    start = max([0, *starts], key=held) if len(line) > EXCERPT else 0
    return shortened("… " * (start > 0) + line[start:], EXCERPT)


def shortened(text: object, most: int) -> str:
    line = " ".join(str(text).split())
    return line if len(line) <= most else f"{line[: most - 1].rstrip()}…"


def leftovers(points: Any, clusters: np.ndarray) -> np.ndarray:
    """The clusters whose rows are hardly more alike than all rows are, while most others' are."""
    if not clusters.any():
        return clusters[:0]
    moments = column_moments(points, groups=clusters)
    spreads = moments.variances.sum(axis=1) / (moments.pooled(slice(None)).variances.sum() + 1e-300)
    others = np.array([np.median(np.delete(spreads, each)) for each in range(len(spreads))])
    return np.flatnonzero((spreads > LOOSE) & (others < TIGHTER * spreads))


def _from_centres(X: Any, clusters: np.ndarray) -> np.ndarray:
    centres, squares = column_moments(X, groups=clusters).means, []
    for part, rows in row_blocks(X, "Finding typical rows"):
        own = clusters[part]
        if sparse.issparse(rows):
            products = (rows @ centres.T)[np.arange(len(own)), own]
            squares.append((rows * rows).sum(axis=1) - 2 * products + (centres**2).sum(axis=1)[own])
        else:
            squares.append(((rows - centres[own]) ** 2).sum(axis=1))
    return np.sqrt(np.maximum(np.concatenate(squares), 0))
