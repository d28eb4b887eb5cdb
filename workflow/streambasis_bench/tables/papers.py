"""The papers' three tables and the controls, from runs.csv.

Usage: python -m streambasis_bench.tables.papers RESULTS
"""

import sys
from pathlib import Path

import pandas as pd

from streambasis_bench.results.runs_file import read_runs
from streambasis_bench.tables.cells import summarise, write_table

PUBLISHED = Path(__file__).parents[1] / "published"
METRICS = {
    "benchmarks": ("accuracy", "fit_seconds"),
    "motion": ("accuracy", "fit_seconds"),
    "subspace_clustering": ("accuracy", "fit_seconds"),
    "labelling_time": ("label_seconds",),
    "matrix_factorization": ("purity", "accuracy", "fit_seconds"),
    "controls": ("accuracy", "purity", "fit_seconds"),
}
LABELLING_STEPS = {"olrsc": "Spectral step (OLRSC)", "olrsc-f": "k-means (OLRSC-F)"}
# Rows that stand beside a published one although their data differ from it.
LIKE = {"synthetic": "synthetic", "iris-sklearn": "iris", "wine-sklearn": "wine"}


def table_cells(runs: pd.DataFrame, table: str) -> pd.DataFrame:
    if table == "labelling_time":
        runs = runs[(runs["experiment"] == "subspace_clustering")]
        runs = runs.assign(label=runs["method"].map(LABELLING_STEPS)).dropna(subset="label")
    else:
        runs = runs[runs["experiment"] == table]
    runs = runs.assign(
        comparable=~runs["requested"].isin(LIKE), requested=runs["requested"].replace(LIKE)
    )
    published = PUBLISHED / f"{table}.csv"
    return summarise(runs, METRICS[table], pd.read_csv(published) if published.exists() else None)


def main(folder: str) -> None:
    runs = read_runs(Path(folder))
    for table in METRICS:
        write_table(table_cells(runs, table), Path(folder, "paper_tables", table))


if __name__ == "__main__":
    main(*sys.argv[1:])
