"""`streambasis cluster`: fit a method to a file and write what it found."""

import pkgutil
from argparse import Namespace
from typing import Any

import numpy as np
import pandas as pd

from streambasis.core import storage
from streambasis.io import Data, InputError
from streambasis.io.blocks import progress
from streambasis.io.data import listing
from streambasis.preprocessing import Preparation
from streambasis_bench.cli.arguments.clustering import ESTIMATORS
from streambasis_bench.cli.inputs import check_outputs, prepare, read_file, say
from streambasis_bench.cli.labels import label_table, row_names
from streambasis_bench.cli.picture import draw_clusters
from streambasis_bench.results.csv_files import write_csv

FILES = ("labels.csv", "model.npz", "atoms.csv", "representatives.csv", "clusters.png")


def run(settings: Namespace) -> int:
    estimator = _estimator(settings)
    paths = [settings.out / name for name in FILES]
    check_outputs(settings, paths)
    data = read_file(settings)
    preparation, X = prepare(data, settings.clusters, settings)
    settings.out.mkdir(parents=True, exist_ok=True)
    with progress(f"Fitting {settings.method}", None, "steps") as bar:
        estimator.set_params(callback=lambda _: bar.update())
        try:
            clusters = estimator.fit_predict(X)
        except TypeError as error:
            if not settings.set:
                raise
            raise InputError(f"--set: {error}") from error
    sizes = np.bincount(clusters, minlength=settings.clusters)
    say(f"Rows in each cluster: {', '.join(map(str, sizes[:30]))}{', ...' * (len(sizes) > 30)}.")

    for path in paths:  # An earlier run's files must not pass for this run's.
        path.unlink(missing_ok=True)
    labels, model, atoms, representatives, picture = paths
    write_csv(label_table(data, clusters), labels)
    columns = [str(name) for name in data.columns]
    extras = {"columns": columns, "named": data.named, "first_index": data.first_index}
    extras |= {"matrix": data.matrix, **vars(preparation)}
    storage.write(estimator, model, extras)
    write_csv(_atoms(estimator, data, preparation, columns), atoms)
    if hasattr(estimator, "representative_indices_"):
        write_csv(_representatives(estimator, data), representatives)
    draw_clusters(data, preparation, X, clusters, picture)
    say(f"Wrote to {settings.out}: {', '.join(path.name for path in paths if path.exists())}.")
    return 0


def _estimator(settings: Namespace) -> Any:
    kind = pkgutil.resolve_name(ESTIMATORS[settings.method])
    estimator = kind(settings.clusters, random_state=settings.seed)
    free = estimator.get_params().keys() - {"n_clusters", "random_state", "callback"}
    for name, value in settings.set:
        if name not in free:
            raise InputError(f"--set {name}: {settings.method} takes {listing(sorted(free), 30)}")
        if value is None and name in ("assign_labels", "cluster_on"):
            raise InputError(f"--set {name}=None would give no clusters")
    return estimator.set_params(**dict(settings.set))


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
