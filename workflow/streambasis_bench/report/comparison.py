"""What `streambasis compare` writes and prints once its runs are made."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from streambasis_bench.report.glossary import explained
from streambasis_bench.report.page import Section, TextGrid, write_report
from streambasis_bench.results.runs_file import OF_REPRESENTATIONS
from streambasis_bench.tables.layout import full_text, legend, with_whole_time, write_table
from streambasis_bench.tables.metrics import METRICS, SCORES
from streambasis_bench.tables.standing import standing
from streambasis_bench.tables.summary import summarise

SHOWN = (*SCORES, "total_seconds", "fit_seconds", "label_seconds", *OF_REPRESENTATIONS)
PRINTED = ["Method", *(METRICS[name].title for name in ("accuracy", "nmi", "total_seconds"))]


def remarks(runs: pd.DataFrame) -> list[str]:
    """Why runs are missing, and what methods warned of."""
    troubles = runs[runs["status"] != "ok"].drop_duplicates(["method", "reason"])
    lines = [f"{run.label}: {run.status}: {run.reason}" for run in troubles.itertuples()]
    if "warnings" in runs:
        warned = runs[runs["warnings"].fillna("") != ""].drop_duplicates("method")
        lines += [f"{run.label}: warning: {run.warnings}" for run in warned.itertuples()]
    return lines


def write_comparison(
    runs: pd.DataFrame,
    folder: Path,
    *,
    own: Sequence[str],
    protocol: str,
    notes: Sequence[str],
    machine: dict[str, str],
) -> str:
    """Write the tables and the report, and return a brief table for the terminal."""
    # `protocol` says more of the scaling than the legend could.
    cells = summarise(runs.drop(columns="row_length"), SHOWN)
    write_table(cells, folder / "comparison", protocol)
    cells = with_whole_time(cells)
    accuracy = cells[cells["metric"] == "accuracy"].set_index("method")
    accuracy = accuracy.sort_values("mean", ascending=False, kind="stable")
    table = pd.DataFrame({"Method": accuracy["label"]})
    for metric, rows in cells.groupby("metric", sort=False):
        # With one data set, the methods make better rows than columns.
        texts = {cell.method: full_text(cell) for cell in rows.itertuples()}
        table[METRICS[metric].title] = [texts.get(method, "") for method in table.index]

    summary = [standing(cells, method) for method in own]
    if accuracy["mean"].notna().any():
        best = accuracy["mean"].max()
        winners = " and ".join(accuracy["label"][accuracy["mean"] == best])
        summary.append(f"The highest mean accuracy is {best:.1f}%, by {winners}.")
    names = explained(runs[~runs["method"].isin(own)], accuracy["label"].to_dict())
    scores = Section("Scores and times", grids=[TextGrid(table)], note=legend(cells), names=names)
    write_report(
        folder / "report.html",
        f"Methods compared on {runs['dataset'].iloc[0]}",
        summary=[*summary, protocol, *notes, *remarks(runs)],
        parts={"Results": [scores]},
        facts=machine,
    )
    brief = table[PRINTED].replace("\n", "; ", regex=True).to_string(index=False)
    return f"{brief}\n{legend(cells)}"
