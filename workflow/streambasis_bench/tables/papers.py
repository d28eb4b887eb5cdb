"""The papers' tables, the controls and the field's benchmarks, from runs.csv.

Usage: python -m streambasis_bench.tables.papers RESULTS NAME
"""

import sys
from pathlib import Path

import pandas as pd

from streambasis_bench.results.places import place_of
from streambasis_bench.results.runs_file import OF_REPRESENTATIONS, read_runs
from streambasis_bench.tables.layout import write_table
from streambasis_bench.tables.metrics import ERRORS
from streambasis_bench.tables.summary import mean_rows, summarise

PUBLISHED = Path(__file__).parents[1] / "published"
TIMES = ("fit_seconds", "total_seconds")
METRICS = {
    "benchmarks": ("accuracy", *OF_REPRESENTATIONS, *TIMES),
    "motion": (*ERRORS, *OF_REPRESENTATIONS, *TIMES),
    "subspace_clustering": ("accuracy", *OF_REPRESENTATIONS, "fit_seconds"),
    "labelling_time": ("label_seconds",),
    "matrix_factorization": ("purity", "accuracy", "fit_seconds"),
    "controls": ("accuracy", "purity", *OF_REPRESENTATIONS, *TIMES),
}
LABELLING_STEPS = {"olrsc": "Spectral step (OLRSC)", "olrsc-f": "k-means (OLRSC-F)"}
# Rows that stand beside a published one although their data differ from it.
LIKE = {"synthetic": "synthetic", "iris-sklearn": "iris", "wine-sklearn": "wine"}


def papers_data(table: str) -> set[str]:
    """The data sets on which a table's paper reports, and that we have too."""
    return set(pd.read_csv(PUBLISHED / f"{table}.csv")["dataset"]) - set(LIKE)


def table_cells(runs: pd.DataFrame, table: str) -> pd.DataFrame:
    if table == "labelling_time":
        runs = runs[(runs["experiment"] == "subspace_clustering")]
        runs = runs.assign(label=runs["method"].map(LABELLING_STEPS)).dropna(subset="label")
    else:
        runs = runs[runs["experiment"] == table]
    runs = runs.assign(
        comparable=~runs["requested"].isin(LIKE), requested=runs["requested"].replace(LIKE)
    )
    path = PUBLISHED / f"{table}.csv"
    published = pd.read_csv(path) if path.exists() else None
    cells = summarise(runs, METRICS[table], published, split_motions=table == "motion")
    if table == "benchmarks" and len(means := mean_rows(cells, "accuracy")):
        return pd.concat([cells, means], ignore_index=True)
    return cells


def main(folder: str, table: str) -> None:
    cells = table_cells(read_runs(Path(folder)), table)
    write_table(cells, Path(folder, "paper_tables", table), place=place_of(table))


if __name__ == "__main__":
    main(*sys.argv[1:])
