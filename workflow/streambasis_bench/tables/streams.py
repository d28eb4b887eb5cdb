"""The tables `tracking` and `streams`.

Usage: python -m streambasis_bench.tables.streams RESULTS NAME
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from streambasis.analysis.io.csv_files import write_csv
from streambasis_bench.datasets.scenarios import AT_ONCE
from streambasis_bench.results.products import scale_folder
from streambasis_bench.results.runs_file import read_runs
from streambasis_bench.tables.layout import MARKS
from streambasis_bench.tables.names import STATUSES, dataset_name
from streambasis_bench.tables.repeats import TUNED, spell
from streambasis_bench.tables.writers import Bold, write_latex, write_markdown

# Each metric's title, its format, and which end is best.
METRICS = {
    "ev": ("Expressed variance, mean over the stream", ".3f", max),
    "regain": ("Rows after the switch until the expressed variance is 0.95", ".0f", min),
    "ari": ("Adjusted Rand index, mean over the stream", ".2f", max),
    "final": ("The score at the end of the stream", ".2f", max),
    "rows_per_second": ("Rows learned in a second", ",.0f", max),
    "answered_rows_per_second": ("Rows in a second, with the time to answer", ",.0f", max),
    "peak_mb": ("Peak memory (MB)", ".0f", min),
}
SHOWN = {
    "tracking": ("ev", "regain", "rows_per_second", "peak_mb"),
    "streams": ("ari", "final", "rows_per_second", "answered_rows_per_second", "peak_mb"),
}
CELL = ["dataset", "scenario", "method"]
COLUMNS = [*CELL, "metric", "mean", "sd", "n_seeds", "label", "point", "status", "other_machine"]
NOTE = (
    "Mean ± standard deviation over seeds, at the setting that did best on other data. Under it "
    "stands the mean with the method's default. Bold marks the best of a column. Here the papers' "
    "methods start from this library's defaults."
)


def reported_runs(runs: pd.DataFrame, experiment: str) -> pd.DataFrame:
    """Each method's runs with its default and, if it tried other points, again at the best."""
    needed = ["part", "track", "regain", "final", "n_rows", "curve"]
    runs = runs.reindex(columns=list(dict.fromkeys([*runs, *needed])))
    runs = runs[runs["experiment"] == experiment].rename(columns={"track": "scenario"})
    has_grid = runs["method"].isin(runs["method"][runs["point"] != ""])
    runs = runs.assign(scenario=runs["scenario"].fillna(""), has_grid=has_grid)
    runs = runs[runs["part"] == "test"]
    # On these data a method runs at one point besides its default, or at none if that was best.
    is_best = runs["point"] == runs.groupby(CELL)["point"].transform("max")
    tuned = runs[is_best & runs["has_grid"] & (runs["scenario"] != AT_ONCE)]
    return pd.concat([runs[runs["point"] == ""], tuned.assign(method=tuned["method"] + TUNED)])


def cells_of(runs: pd.DataFrame, table: str) -> pd.DataFrame:
    runs = reported_runs(runs, table)
    runs["rows_per_second"] = runs["n_rows"] / runs["fit_seconds"]
    runs["answered_rows_per_second"] = runs["n_rows"] / (
        runs["fit_seconds"] + runs["label_seconds"]
    )
    cells = []
    for metric in SHOWN[table]:
        has_metric = runs["dataset"].isin(runs["dataset"][runs[metric].notna()])
        for names, own in runs[has_metric | (metric != "regain")].groupby(CELL, sort=False):
            values, first = own[metric].dropna(), own.iloc[0]
            sd = values.std() if np.isfinite(values).all() else np.nan
            status = next((each for each in own["status"] if each != "ok"), "ok")
            facts = first["label"], first["point"], status, own["other_machine"].any()
            cells.append((*names, metric, values.mean(), sd, len(values), *facts))
    return pd.DataFrame(cells, columns=COLUMNS).round(4)


def at_their_best(cells: pd.DataFrame) -> pd.DataFrame:
    """A row for each method and place, under the method's own name, with the `default`'s mean."""
    keys, is_tuned = [*CELL, "metric"], cells["method"].str.endswith(TUNED)
    cells = cells.assign(method=cells["method"].str.removesuffix(TUNED))
    defaults = cells.loc[~is_tuned, [*keys, "mean"]].rename(columns={"mean": "default"})
    return defaults.merge(cells.drop_duplicates(keys, keep="last"))


def _text(cell: Any, best: float) -> str:
    def number(value: float) -> str:
        return "never" if np.isinf(value) else format(value, METRICS[cell.metric][1])

    if not cell.n_seeds:
        return STATUSES.get(cell.status, cell.status)
    text = number(cell.mean) + ("" if pd.isna(cell.sd) else f" ± {number(cell.sd)}")
    text += MARKS["other_machine"][0] * (cell.other_machine and "second" in cell.metric)
    text += f"\ndefault {number(cell.default)}" if cell.point and pd.notna(cell.default) else ""
    text += "" if cell.status == "ok" else f"\nother seeds: {cell.status}"
    return Bold(text) if np.isfinite(best) and number(cell.mean) == number(best) else text


def _grid(cells: pd.DataFrame, metric: str) -> pd.DataFrame:
    columns: dict[str, dict[str, str]] = {}
    for (dataset, scenario), own in cells.groupby(["dataset", "scenario"], sort=False):
        best = METRICS[metric][2](own["mean"].dropna(), default=np.nan)
        heading = f"{dataset_name(dataset)}, {scenario}".removesuffix(", ")
        columns[heading] = {cell.label: _text(cell, best) for cell in own.itertuples()}
    grid = pd.DataFrame(columns, cells["label"].unique(), dtype=object).fillna("–")
    return grid.rename_axis("Method").reset_index()


def as_text(cells: pd.DataFrame) -> dict[str, pd.DataFrame]:
    best = at_their_best(cells)
    tables = {
        METRICS[name][0]: _grid(own, name) for name, own in best.groupby("metric", sort=False)
    }
    chosen = best[(best["scenario"] != AT_ONCE) & (best["n_seeds"] > 0)]
    if len(chosen):
        chosen = chosen.assign(
            Method=chosen["label"], point=[spell(p or "{}") for p in chosen["point"]]
        )
        points = chosen.pivot_table("point", "Method", "scenario", "first", sort=False)
        tables["The settings that were chosen"] = (
            points.replace("", "default").fillna("–").reset_index()
        )
    return tables


def main(folder: str, table: str) -> None:
    cells = cells_of(read_runs(Path(folder)), table)
    stem, tables = scale_folder(Path(folder)) / "paper_tables" / table, as_text(cells)
    note = NOTE + f" {' '.join(MARKS['other_machine'])}" * bool(cells["other_machine"].any())
    write_csv(cells, stem.with_suffix(".csv"))
    write_markdown(tables, stem.with_suffix(".md"), note)
    write_latex(tables, stem.with_suffix(".tex"), note)


if __name__ == "__main__":
    main(*sys.argv[1:])
