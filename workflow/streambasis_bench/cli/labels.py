"""The table of labels that `fit`, `cluster` and `predict` all write, and its scores."""

import numpy as np
import pandas as pd

from streambasis.explain.scores import score_labels
from streambasis.io import Data
from streambasis.io.labels import has_class
from streambasis_bench.cli.inputs import note


def row_names(data: Data, taken: tuple[str, ...]) -> pd.Index:
    """The input's row names, under a heading that no other column of the table has."""
    heading = data.rows.name
    return data.rows.rename("row" if heading is None or heading in taken else heading)


def label_table(data: Data, clusters: np.ndarray, **measures: np.ndarray) -> pd.DataFrame:
    """Also says how the clusters agree with the true classes, if there are any."""
    table = pd.DataFrame({"cluster": clusters}, row_names(data, ("cluster", "class", *measures)))
    for name, values in measures.items():
        table[name] = np.round(values.astype(float), 4)
    if data.labels is not None:
        table["class"] = data.labels
        note(data, _agreement(data.labels, clusters))
    return table.reset_index()


def _agreement(labels: np.ndarray, clusters: np.ndarray) -> str:
    known = has_class(labels)
    if not known.any():
        return "No row has a class, so the clusters are not scored."
    scores = score_labels(pd.factorize(labels[known])[0], clusters[known])
    whose = "" if known.all() else f" of the {known.sum():,} rows that have one"
    return (
        f"Against the classes{whose}: accuracy {scores['accuracy']:.1%}, purity "
        f"{scores['purity']:.1%}, NMI {scores['nmi']:.3f}, ARI {scores['ari']:.3f}."
    )
