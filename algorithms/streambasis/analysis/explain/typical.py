"""Each cluster's most typical rows."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from streambasis.analysis.explain.labels import row_names
from streambasis.analysis.io import Data
from streambasis.analysis.prepare.documents import documents
from streambasis.analysis.prepare.moments import column_moments
from streambasis.core.blocks import row_blocks

REPRESENTATIVES = 5
SURE = 0.9
EXCERPT = 160  # Characters.


def representative_table(
    data: Data, points: Any, clusters: np.ndarray, confidence: np.ndarray | None
) -> pd.DataFrame:
    """The rows nearest to their cluster's mean, those of low confidence last."""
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
        table["excerpt"] = [shortened(text, EXCERPT) for text in documents(data)[table.index]]
    return table.reset_index(drop=True)


def shortened(text: object, most: int) -> str:
    line = " ".join(str(text).split())
    return line if len(line) <= most else f"{line[: most - 1].rstrip()}…"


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
