"""Lay summarised cells out as text, and write and read them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from streambasis.analysis.io.csv_files import read_csv, write_csv
from streambasis_bench.tables.metrics import METRICS
from streambasis_bench.tables.names import STATUSES, dataset_name
from streambasis_bench.tables.repeats import TUNED
from streambasis_bench.tables.summary import MEAN, with_best
from streambasis_bench.tables.writers import Bold, write_latex, write_markdown

SEEDS_LEGEND = "Mean ± standard deviation, with the number of seeds in parentheses."
MARKS = {
    "no_better_than_largest": ("†", "No better than the largest class's share."),
    "other_machine": ("‡", "Timed on another machine."),
    "float32": ("*", "Run in float32; the others had their rows in float64."),
    "tuned_to": ("§", "The best point of a grid, chosen by the true labels of that data set."),
}
VERDICT_LEGEND = (
    "A published score is reproduced within 3 points of our mean, and within noise inside 2 "
    "standard deviations; otherwise ours is higher or lower. It is not comparable where our data "
    "differ from the paper's."
)


def legend(cells: pd.DataFrame, opening: str = SEEDS_LEGEND) -> str:
    """What a reader needs for these cells, and no more."""
    sentences = [opening, _protocol(cells)]
    sentences += [" ".join(MARKS[key]) for key in MARKS if cells[key].astype(bool).any()]
    if (cells["part"].str.endswith(" motions") & cells["metric"].str.endswith("_seconds")).any():
        sentences.append("Times are sums over the sequences.")
    if (cells["metric"] == "fit_seconds").any():
        sentences.append("Fit time leaves out the labelling, where a method does that afterwards.")
    quoted = cells.dropna(subset="published")
    if quoted["verdict"].astype(bool).any():
        sentences.append(VERDICT_LEGEND)
    if any(METRICS[metric].is_cost for metric in quoted["metric"]):
        sentences.append("Published times come from other machines and get no verdict.")
    if (quoted["metric"] == "mean_error").any():
        sentences.append("Published errors get no verdict: the margin of 3 points is too wide.")
    if quoted["approximate"].any():
        sentences.append("≈ Quoted from memory.")
    return " ".join(filter(None, sentences))


def _protocol(cells: pd.DataFrame) -> str:
    cells = cells[(cells["row_scaling"] != "") & (cells["dataset"] != MEAN)]
    if cells["row_scaling"].nunique() == 1:
        return f"The samples were {cells['row_scaling'].iloc[0]}."
    is_by_dataset = (cells.groupby("dataset")["row_scaling"].nunique() == 1).all()
    names = cells["dataset"].map(dataset_name) if is_by_dataset else cells["label"]
    return " ".join(
        f"The samples were {scaling} for {', '.join(own.unique())}."
        for scaling, own in names.groupby(cells["row_scaling"], sort=False)
    )


def mean_and_spread(cell: Any) -> str:
    """The cell's number with its marks, or why it has none."""
    if pd.isna(cell.mean):
        return "–" if cell.status == "ok" else STATUSES.get(cell.status, cell.status)
    text = METRICS[cell.metric].text
    spread = f" ± {text(cell.sd, cell.mean)}" if cell.n_seeds > 1 else ""
    marks = "".join(mark for key, (mark, _) in MARKS.items() if getattr(cell, key))
    return f"{text(cell.mean)}{spread}{marks}"


def remarks(cell: Any) -> list[str]:
    failed = cell.n_seeds and cell.status != "ok"
    lines = [f"other seeds: {STATUSES.get(cell.status, cell.status)}"] if failed else []
    return [*lines, cell.tuned_to] if cell.tuned_to else lines


def full_text(cell: Any) -> str:
    lines = [mean_and_spread(cell) + (f" ({cell.n_seeds})" if cell.n_seeds else ""), *remarks(cell)]
    if not pd.isna(cell.published):
        lines.append(f"paper {'≈ ' * cell.approximate}{cell.published:g}")
    return "\n".join([*lines, cell.verdict]).strip()


def row_name(dataset: str, part: str) -> str:
    if dataset == MEAN:
        return f"Mean {part}"
    return f"{dataset_name(dataset)}, {part}" if part else dataset_name(dataset)


def grid(cells: pd.DataFrame, metric: str, text: Callable[[Any], str] = full_text) -> pd.DataFrame:
    """One metric as text: a row per data set and part, and a column per method."""
    chosen = cells[cells["metric"] == metric]
    texts = {(cell.dataset, cell.part, cell.method): text(cell) for cell in chosen.itertuples()}
    labels = dict(zip(chosen["method"], chosen["label"], strict=True))
    fixed = [name.removesuffix(TUNED) for name in labels]
    methods = sorted(labels, key=lambda name: (fixed.index(name.removesuffix(TUNED)), name))
    rows = [
        [row_name(*row), *(texts.get((*row, method), "") for method in methods)]
        for row in dict.fromkeys(zip(chosen["dataset"], chosen["part"], strict=True))
    ]
    return pd.DataFrame(rows, columns=["Data set", *map(labels.get, methods)], dtype=object)


def with_whole_time(cells: pd.DataFrame) -> pd.DataFrame:
    """Fit time flatters the methods that label afterwards, so the whole time takes its place."""
    has_whole = (cells["metric"] == "total_seconds").any()
    return cells[cells["metric"] != "fit_seconds"] if has_whole else cells


def _with_best_in_bold(cells: pd.DataFrame, metric: str) -> pd.DataFrame:
    rows = with_best(cells[cells["metric"] == metric], metric)
    has_rivals = rows.groupby(["dataset", "part"])["mean"].transform("count") > 1
    rows["best"] &= has_rivals & (metric != "fit_seconds")
    return grid(rows, metric, lambda cell: (Bold if cell.best else str)(full_text(cell)))


def write_table(cells: pd.DataFrame, stem: Path, remark: str = "", place: str = "") -> None:
    """Write `stem` as .csv, .md and .tex. Each caption ends in the table's `place` in a paper."""
    shown, grids = with_whole_time(cells), {}
    for metric in shown["metric"].unique():
        caption = ", ".join(filter(None, [METRICS[metric].title, place]))
        grids[caption] = _with_best_in_bold(shown, metric)
    note = "This run has no cells in this table."
    if len(cells):
        note = f"{legend(shown, f'{SEEDS_LEGEND} Bold marks the best of a row.')} {remark}"
    write_csv(cells, stem.with_suffix(".csv"))
    write_markdown(grids, stem.with_suffix(".md"), note)
    write_latex(grids, stem.with_suffix(".tex"), note)


def read_cells(path: Path) -> pd.DataFrame:
    texts = ("dataset", "part", "method", "label", "metric", "verdict", "status")
    return read_csv(path, (*texts, "tuned_to", "row_scaling"))
