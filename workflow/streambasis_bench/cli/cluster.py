"""`streambasis cluster`: fit one of the papers' methods to a file, and write its atoms."""

from argparse import Namespace
from typing import Any

import numpy as np
import pandas as pd

from streambasis.io import Data
from streambasis.io.csv_files import write_csv
from streambasis.prepare.preparation import Preparation
from streambasis.prepare.recipe import write_model
from streambasis_bench.cli.fitting import clear_outputs, fit_file, make_estimator
from streambasis_bench.cli.inputs import check_outputs, read_file, say
from streambasis_bench.cli.labels import label_table, row_names
from streambasis_bench.cli.picture import draw_clusters

FILES = ("labels.csv", "model.npz", "atoms.csv", "representatives.csv", "clusters.png")


def run(settings: Namespace) -> int:
    estimator = make_estimator(settings)
    paths = [settings.out / name for name in FILES]
    check_outputs(settings, paths)
    data = read_file(settings)
    fitted = fit_file(estimator, data, settings)
    preparation, columns = fitted.recipe.preparation, fitted.recipe.columns

    labels, model, atoms, representatives, picture = paths
    if not (has_rows := hasattr(estimator, "representative_indices_")):
        paths.remove(representatives)
        representatives.unlink(missing_ok=True)
    clear_outputs(paths)
    write_csv(label_table(data, fitted.clusters), labels)
    write_model(estimator, fitted.recipe, model)
    write_csv(_atoms(estimator, data, preparation, columns), atoms)
    if has_rows:
        write_csv(_representatives(estimator, data), representatives)
    draw_clusters(data, preparation, fitted.X, fitted.clusters, picture)
    say(f"Wrote to {settings.out}: {', '.join(path.name for path in paths)}.")
    say("'streambasis fit' finds better clusters in most data, needs no -k, and writes a report.")
    return 0


def _atoms(
    estimator: Any, data: Data, preparation: Preparation, columns: list[str]
) -> pd.DataFrame:
    """A row for each atom, in the input's features."""
    if hasattr(estimator, "representative_indices_"):
        # From the real rows, so that nothing is lost to the principal components.
        rows = preparation.as_features(data.X[estimator.representative_indices_])
        atoms = estimator.weights_ @ rows
    else:
        atoms = preparation.restore(estimator.components_, hasattr(estimator, "cluster_on"))
    heading = "atom"
    while heading in columns:
        heading += "_"
    table = pd.DataFrame(atoms, columns=columns)
    return pd.concat([pd.DataFrame({heading: range(len(atoms))}), table], axis=1)


def _representatives(estimator: Any, data: Data) -> pd.DataFrame:
    """Every member of each atom's set, the heaviest first. Some have weight 0."""
    rows, sets = estimator.representative_indices_, estimator.representative_sets_
    names = row_names(data, ("atom", "weight", "cluster", "class"))
    table = pd.DataFrame({"atom": sets, names.name: names[rows]})
    table["weight"] = estimator.weights_[sets, np.arange(len(rows))]
    table["cluster"] = estimator.labels_[rows]
    if data.labels is not None:
        table["class"] = data.labels[rows]
    return table.sort_values(["atom", "weight"], ascending=[True, False])
