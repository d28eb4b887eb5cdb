"""The atoms of the papers' methods, in the user's terms."""

import numpy as np
import pandas as pd

from streambasis.analysis.explain.findings import Findings
from streambasis.analysis.explain.labels import row_names


def atom_table(found: Findings) -> pd.DataFrame:
    """A row for each atom, in the input's features."""
    estimator, preparation = found.estimator, found.recipe.preparation
    if hasattr(estimator, "representative_indices_"):
        # From the real rows, so that nothing is lost to the principal components.
        rows = preparation.as_features(found.data.X[estimator.representative_indices_])
        atoms = estimator.weights_ @ rows
    else:
        atoms = preparation.restore(estimator.components_, hasattr(estimator, "cluster_on"))
    heading = "atom"
    while heading in found.recipe.columns:
        heading += "_"
    table = pd.DataFrame(atoms, columns=found.recipe.columns)
    return pd.concat([pd.DataFrame({heading: range(len(atoms))}), table], axis=1)


def member_table(found: Findings) -> pd.DataFrame:
    """Every member of each atom's set, the heaviest first. Some have weight 0."""
    estimator, data = found.estimator, found.data
    rows, sets = estimator.representative_indices_, estimator.representative_sets_
    names = row_names(data, ("atom", "weight", "cluster", "class"))
    table = pd.DataFrame({"atom": sets, names.name: names[rows]})
    table["weight"] = estimator.weights_[sets, np.arange(len(rows))]
    table["cluster"] = estimator.labels_[rows]
    if data.labels is not None:
        table["class"] = data.labels[rows]
    return table.sort_values(["atom", "weight"], ascending=[True, False])
