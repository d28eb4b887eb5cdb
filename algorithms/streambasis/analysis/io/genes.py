"""What single-cell files say about their columns."""

from typing import Any

import numpy as np
import pandas as pd

from streambasis.analysis.io.data import Data, Options, among, listing
from streambasis.analysis.io.values import as_annotation
from streambasis.core.notes import Note

GENE = "Gene Expression"  # Cell Ranger's name for the kind, which AnnData files inherit.


def keep_genes(data: Data, kinds: Any, options: Options) -> None:
    """Antibodies, guides and peaks are counted on other scales, and would swamp the genes."""
    kinds = np.asarray(kinds, dtype=str)
    is_gene = np.isin(kinds, (GENE, ""))  # An outer join of files leaves kinds blank.
    if is_gene.all() or not is_gene.any():
        return
    asked = among(data.columns, options.keep) & ~data.columns.isin(data.columns[is_gene])
    if (others := ~is_gene & ~asked).any():
        names = listing(np.unique(kinds[others]))
        data.left_out(f"{others.sum():,} features of type {names}", data.columns[others])
        data.keep_columns(np.flatnonzero(~others).tolist())


def describe_genes(data: Data, var: pd.DataFrame, options: Options) -> None:
    """Name the columns from AnnData's `var`, and leave out those that are no genes."""
    texts = {str(name): var[name].astype(str) for name in var if var[name].dtype.kind in "OSU"}
    names = {key: text for key, text in texts.items() if text.nunique() > 0.9 * len(text)}
    data.aliases = [pd.Index(text.to_numpy()) for text in names.values()]
    # Converters from R number the genes, and put their symbols in a column.
    words = [key for key, text in names.items() if not text.str.isdecimal().all()]
    if words and data.columns.astype(str).str.isdecimal().all():
        data.aliases.append(data.columns)
        data.columns = pd.Index(names[words[0]].to_numpy())
        text = f"Names of features: var[{words[0]!r}], since the index holds numbers."
        data.notes.append(Note("feature_names", text))
    kinds = pd.Series("", range(len(var)), object)
    for name in (name for name in var if str(name) in texts and (texts[str(name)] == GENE).any()):
        kinds = kinds.mask(kinds == "", as_annotation(var[name], name)).fillna("")
    keep_genes(data, kinds, options)
