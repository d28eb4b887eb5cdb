"""Summarise runs over seeds, judge each cell against the paper, and lay the cells out."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from streambasis_bench.results.csv_files import read_csv, write_csv
from streambasis_bench.tables.writers import write_latex, write_markdown

TITLES = {
    "accuracy": "Accuracy (%)",
    "purity": "Purity (%)",
    "nmi": "NMI (%)",
    "ari": "ARI (%)",
    "fit_seconds": "Fit time (s)",
    "label_seconds": "Labelling time (s)",
    "peak_mb": "Peak memory (MB)",
}
SCORES = ("accuracy", "purity", "nmi", "ari")
COLUMNS = (
    *("dataset", "method", "label", "metric", "mean", "sd", "n_seeds", "published", "verdict"),
    *("status", "no_better_than_largest", "other_machine"),
)
LEGEND = (
    "Mean ± standard deviation, with the number of seeds in parentheses. "
    "† No better than the largest class's share. ‡ Timed on another machine."
)
VERDICT_LEGEND = (
    "A published score is reproduced within 3 points of our mean, and within noise inside 2 "
    "standard deviations; otherwise ours is higher or lower. It is not comparable where our data "
    "differ from the paper's. Published times come from other machines and get no verdict."
)


def verdict(mean: float, sd: float, published: float) -> str:
    gap = round(abs(mean - published), 9)
    if gap <= 3:
        return "reproduced"
    if gap <= 2 * sd:  # Never with one seed, whose sd is NaN.
        return "within noise"
    return "higher" if mean > published else "lower"


def summarise(
    runs: pd.DataFrame, metrics: Sequence[str], published: pd.DataFrame | None = None
) -> pd.DataFrame:
    """A row per data set, method and metric, in the order of `runs`. Scores are in percent.

    `published` has the columns dataset, method and some of the metrics. A run whose
    `comparable` is false, or whose data set is not the `requested` one, is not judged.
    """
    defaults = {"largest_share": np.nan, "other_machine": False, "comparable": True}
    defaults |= {"label": runs["method"], "requested": runs["dataset"]}
    defaults |= dict.fromkeys(metrics, np.nan)
    runs = runs.assign(**{name: value for name, value in defaults.items() if name not in runs})
    papers = {} if published is None else published.set_index(["dataset", "method"]).T.to_dict()
    cells = [
        _cell(seeds, metric, papers.get((seeds["requested"].iloc[0], method), {}).get(metric))
        for metric in metrics
        for (_, method), seeds in runs.groupby(["dataset", "method"], sort=False)
    ]
    return pd.DataFrame(cells, columns=COLUMNS)


def _cell(seeds: pd.DataFrame, metric: str, published: float | None) -> dict[str, Any]:
    first, done = seeds.iloc[0], seeds[seeds["status"] == "ok"]
    is_score = metric in SCORES
    values = done[metric].astype(float) * (100 if is_score else 1)
    mean, sd = values.mean(), values.std()
    if not is_score or pd.isna(published) or done.empty:
        judged = ""
    elif first["comparable"] and first["dataset"] == first["requested"]:
        judged = verdict(mean, sd, published or 0)
    else:
        judged = "not comparable"
    failures = seeds["status"][seeds["status"] != "ok"]
    largest = 100 * done["largest_share"].mean()
    return {
        **first[["dataset", "method", "label"]].to_dict(),
        "metric": metric,
        "mean": round(mean, 4),
        "sd": round(sd, 4),
        "n_seeds": len(done),
        "published": np.nan if published is None else published,
        "verdict": judged,
        "status": failures.iloc[0] if len(failures) else "ok",
        # A lead that the table's one decimal does not show is none.
        "no_better_than_largest": metric in ("accuracy", "purity") and mean < largest + 0.05,
        "other_machine": not is_score and bool(done["other_machine"].any()),
    }


def grid(cells: pd.DataFrame, metric: str) -> pd.DataFrame:
    """One metric as text: a row per data set and a column per method."""
    chosen = cells[cells["metric"] == metric]
    texts = {(cell.dataset, cell.method): _text(cell) for cell in chosen.itertuples()}
    labels = dict(zip(chosen["method"], chosen["label"], strict=True))
    rows = [
        [dataset, *(texts.get((dataset, method), "") for method in labels)]
        for dataset in chosen["dataset"].unique()
    ]
    return pd.DataFrame(rows, columns=["Data set", *labels.values()])


def _text(cell: Any) -> str:
    def number(value: float) -> str:
        small = cell.metric not in SCORES and value < 1
        return f"{value:.3f}" if small else f"{value:.1f}"

    lines = [cell.status]
    if cell.n_seeds:
        spread = f" ± {number(cell.sd)}" if cell.n_seeds > 1 else ""
        marks = "†" * cell.no_better_than_largest + "‡" * cell.other_machine
        lines = [f"{number(cell.mean)}{spread}{marks} ({cell.n_seeds})"]
        lines += [f"other seeds: {cell.status}"] if cell.status != "ok" else []
    if not pd.isna(cell.published):
        lines.append(f"paper {cell.published:g}")
    return "\n".join([*lines, cell.verdict]).strip()


def write_table(cells: pd.DataFrame, stem: Path) -> None:
    """Write `stem` as .csv, .md and .tex."""
    grids = {TITLES.get(metric, metric): grid(cells, metric) for metric in cells["metric"].unique()}
    note = f"{LEGEND} {VERDICT_LEGEND}" if cells["published"].notna().any() else LEGEND
    note = note if len(cells) else "This run has no cells in this table."
    write_csv(cells, stem.with_suffix(".csv"))
    write_markdown(grids, stem.with_suffix(".md"), note)
    write_latex(grids, stem.with_suffix(".tex"), note)


def read_cells(path: Path) -> pd.DataFrame:
    return read_csv(path, ("dataset", "method", "label", "metric", "verdict", "status"))
