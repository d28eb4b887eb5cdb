"""runs.csv: a row for each run."""

from pathlib import Path

import pandas as pd

from streambasis_bench.results.csv_files import read_csv

TEXT_COLUMNS = (
    *("experiment", "dataset", "requested", "method", "label", "status", "reason"),
    *("settings", "warnings", "cpu", "blas", "versions", "commit", "record"),
)


def read_runs(results: Path) -> pd.DataFrame:
    """The runs.csv in the folder `results`."""
    return read_csv(results / "runs.csv", TEXT_COLUMNS)
