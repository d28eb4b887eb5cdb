"""runs.csv: a row for each run, or for each sequence of a run on a collection."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from streambasis.analysis.io.csv_files import read_csv

VERSION = 2  # A file without that column is of version 1.
COUNTS = ("seed", "n_samples", "n_features", "n_clusters")
MEASURED = (
    *("accuracy", "purity", "nmi", "ari", "largest_share", "ev", "error"),
    *("fit_seconds", "label_seconds", "peak_mb"),
)
OF_REPRESENTATIONS = ("subspace_error", "connectivity")
COLUMNS = (
    *("experiment", "dataset", "requested", "method", "label", *COUNTS, "status", "reason"),
    *(*MEASURED, "dimension", "corruption", "n_components", "settings", "warnings"),
    *("cpu", "blas", "versions", "commit", "other_machine", "record"),
    *(*OF_REPRESENTATIONS, "sequence", "point", "own_settings", "dtype", "row_length"),
    *("protocol", "borrowed", "cpu_seconds", "row_scaling", "format_version"),
)
LATER_TEXT_COLUMNS = ("sequence", "point", "own_settings", "dtype", "protocol")
TEXT_COLUMNS = (
    *("experiment", "dataset", "requested", "method", "label", "status", "reason"),
    *("settings", "warnings", "cpu", "blas", "versions", "commit", "record", *LATER_TEXT_COLUMNS),
    "row_scaling",
)

# What the files of version 0.1.0 leave unsaid.
FIRST_FLOAT32 = (
    *("lrr", "lrr2", "ssc", "pcp", "ensc", "ssc-omp", "kmeans", "pca-kmeans", "knn-spectral"),
)
FIRST_ROW_LENGTHS = {
    **dict.fromkeys(["subspace_clustering", "controls"], 1.0),
    **dict.fromkeys(["matrix_factorization", "factorization_time"], 200.0),
    **dict.fromkeys(["factorization_convergence", "mixture_embedding"], 200.0),
    **dict.fromkeys(["mnist_atoms", "pbmc_embedding"], 200.0),
}


def committed_name(series: str) -> str:
    """The name of a series' file of runs among the committed tables. The suite's series is ""."""
    return f"{series}_runs.csv" if series else "runs.csv"


def read_runs(results: Path) -> pd.DataFrame:
    """The runs.csv in the folder `results`, or that file itself."""
    path = results / "runs.csv" if results.is_dir() else results
    runs = with_later_columns(read_csv(path, TEXT_COLUMNS))
    if "experiment" not in runs:  # The panel's, as version 0.1.0 wrote them.
        runs = runs.assign(experiment="panel", requested="panel." + runs["dataset"], cpu="")
    return runs


def with_later_columns(runs: pd.DataFrame) -> pd.DataFrame:
    """Fill in the columns that version 0.1.0 did not write, as its defaults had them."""
    if (
        "format_version" in runs
        and (version := pd.to_numeric(runs["format_version"]).max()) > VERSION
    ):
        raise ValueError(f"These runs have format version {version:g}. Upgrade streambasis.")
    later: dict[str, Any] = dict.fromkeys(LATER_TEXT_COLUMNS, "") | {"borrowed": False}
    later |= dict.fromkeys([*OF_REPRESENTATIONS, "row_length", "cpu_seconds"], np.nan)
    if {"method", "commit"} <= set(runs):
        later["dtype"] = np.where(runs["method"].isin(FIRST_FLOAT32), "float32", "float64")
    if {"experiment", "record"} <= set(runs):  # Not from `compare`, which scaled no rows.
        later["row_length"] = runs["experiment"].map(FIRST_ROW_LENGTHS).astype(float)
    later["format_version"] = VERSION
    return runs.assign(**{name: value for name, value in later.items() if name not in runs})
