"""The table `batches`: ways to align CellBench's batches, and how many unseen cells novelty finds.

Usage: python -m streambasis_bench.tables.batches RESULTS
"""

import json
import sys
from pathlib import Path

import pandas as pd

from streambasis.analysis.io.csv_files import write_csv
from streambasis_bench.results.evidence import Evidence
from streambasis_bench.results.products import scale_folder
from streambasis_bench.results.runs_file import read_runs
from streambasis_bench.running.choice import counted
from streambasis_bench.tables.panel_summary import TRACKS
from streambasis_bench.tables.writers import write_latex, write_markdown

NOTE = (
    "The scores are adjusted Rand indices on single cells, as means of three seeds. All methods "
    "start from the same 50 principal components. Without k, Leiden has the best of four "
    "resolutions on each set, which flatters it. For novelty, two plates are fitted without one "
    "line and without k, and the third is predicted, doublets included. These data shaped the "
    "alignment and the novelty."
)


def summarise(runs: pd.DataFrame) -> pd.DataFrame:
    """Over the seeds, at each method's best resolution."""
    runs = counted(runs.reindex(columns=list(dict.fromkeys([*runs, "track", "view"]))))
    runs = pd.concat([runs[:0], *(own for _, own in runs.groupby(["dataset", "view"], sort=False))])
    runs = runs.assign(
        method=runs["view"].astype(str) + "+" + runs["method"],
        resolution=[json.loads(point or "{}").get("resolution", 1.0) for point in runs["point"]],
    )
    keys = ["dataset", "track", "method"]
    cells = runs.groupby([*keys, "resolution"], sort=False)["ari"]
    cells = cells.agg(mean="mean", sd="std", n_seeds="size").reset_index()
    return cells.loc[cells.groupby(keys, sort=False)["mean"].idxmax()].round(4)


def as_text(cells: pd.DataFrame, flagged: pd.DataFrame) -> dict[str, pd.DataFrame]:
    tables = {}
    for track, own in cells.groupby("track", sort=False):
        means = own.pivot_table("mean", "method", "dataset", sort=False)
        means = means.assign(mean=means.mean(axis=1)).map("{:.2f}".format)
        tables[f"Cells in batches, {TRACKS[track]}"] = means.reset_index()
    for aligned, own in flagged.groupby("aligned"):
        text = own["found"].map("{:.0%}".format) + own["false_alarms"].map(" ({:.1%})".format)
        shares = own.assign(text=text).pivot(index="line", columns="plate", values="text")
        title = f"Cells of an unseen line found (false alarms), {'not ' * (not aligned)}aligned"
        tables[title] = shares.add_prefix("plate ").reset_index()
    return tables


def main(folder: str, *_: str) -> None:
    results = Path(folder)
    cells, flagged = summarise(read_runs(results)), Evidence(results).measured("novelty")
    tables, stem = as_text(cells, flagged), scale_folder(results) / "paper_tables/batches"
    write_csv(cells, stem.with_suffix(".csv"))
    write_csv(flagged.round(4), stem.with_name("batches_novelty.csv"))
    write_markdown(tables, stem.with_suffix(".md"), NOTE)
    write_latex(tables, stem.with_suffix(".tex"), NOTE)


if __name__ == "__main__":
    main(*sys.argv[1:])
