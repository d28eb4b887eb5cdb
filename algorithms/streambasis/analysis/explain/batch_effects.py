"""Warn when clusters follow the batches that were not aligned."""

import re

import numpy as np
import pandas as pd
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score

from streambasis.analysis.io.data import FILE
from streambasis.analysis.prepare.batches import MAX_BATCHES
from streambasis.core.notes import Note, Option

OF_ANY_ROWS = re.compile(r"^file$|batch", re.IGNORECASE)
OF_CELLS = re.compile(
    r"batch|orig.ident|(?<![a-z])(file|sample|donor|patient|subject|individual|replicate|plate|lane"
    r"|run|channel|library|protocol|tech(nology)?|chemistry|platform|assay|method|study|data_?set"
    r"|experiment|site)s?(id|name)?(?![a-z])",
    re.IGNORECASE,
)
EXPLAINED = 0.2  # Batches that only differ in their shares of each type stay well under this.


def check_batches(
    annotations: pd.DataFrame,
    clusters: np.ndarray,
    notes: list[Note],
    are_cells: bool = True,
    option: str = "batch",
) -> None:
    """By the mutual information, as a share of the column's entropy or, if less, the clusters'."""
    shares = {}
    for name, column in annotations.items():
        if (OF_CELLS if are_cells else OF_ANY_ROWS).search(str(name)):
            codes, values = pd.factorize(column, use_na_sentinel=False)
            most = min(entropy(np.bincount(codes)), entropy(np.bincount(clusters)))
            if most > 0 and len(values) <= MAX_BATCHES:
                by_chance = (len(values) - 1) * clusters.max() / len(clusters)
                shares[str(name)] = (mutual_info_score(codes, clusters) - by_chance) / most
    if max(shares.values(), default=0) < EXPLAINED:
        return
    name = max(shares, key=lambda name: round(shares[name], 2))
    text = (
        f"The clusters follow {'the files' if name == FILE else f'the column {name!r}'}, so they "
        "may show batches and not kinds. To remove the differences between batches, pass "
    )
    notes.append(Note.warning("batch_effect", text, Option(option, name), columns=[name]))
