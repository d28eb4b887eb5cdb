"""The table of labels that `cluster` and `predict` both write, and its scores."""

import numpy as np
import pandas as pd

from streambasis.io import Data
from streambasis_bench.cli.inputs import say
from streambasis_bench.results.metrics import score_labels


def row_names(data: Data, taken: tuple[str, ...]) -> pd.Index:
    """The input's row names, under a heading that no other column of the table has."""
    heading = data.rows.name
    return data.rows.rename("row" if heading is None or heading in taken else heading)


def label_table(data: Data, clusters: np.ndarray) -> pd.DataFrame:
    """Also says how the clusters agree with the true classes, if there are any."""
    table = pd.DataFrame({"cluster": clusters}, row_names(data, ("cluster", "class")))
    if data.labels is not None:
        table["class"] = data.labels
        scores = score_labels(pd.factorize(data.labels)[0], clusters)
        say(
            "Against the classes: accuracy {accuracy:.1%}, purity {purity:.1%}, NMI {nmi:.3f}, "
            "ARI {ari:.3f}.".format(**scores)
        )
    return table.reset_index()
