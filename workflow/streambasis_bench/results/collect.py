"""Score every record, and write runs.csv with the notes on what is missing from it.

Usage: python -m streambasis_bench.results.collect DESCRIPTION.json RESULTS
"""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pandas as pd

from streambasis.core.atomic import write_text
from streambasis_bench.results.csv_files import write_csv
from streambasis_bench.results.metrics import score_labels
from streambasis_bench.results.runs_file import read_runs
from streambasis_bench.running.machine import machine_facts
from streambasis_bench.running.records import FAILURES, read_arrays, read_facts

COMMITTED = Path("paper_tables")
MEASURED = (
    *("accuracy", "purity", "nmi", "ari", "largest_share", "ev", "error"),
    *("fit_seconds", "label_seconds", "peak_mb"),
)
COUNTS = ("seed", "n_samples", "n_features", "n_clusters")
COLUMNS = (
    *("experiment", "dataset", "requested", "method", "label", *COUNTS, "status", "reason"),
    *(*MEASURED, "dimension", "corruption", "n_components", "settings", "warnings"),
    *("cpu", "blas", "versions", "commit", "other_machine", "record"),
)


def collect(plan: Mapping[str, Any], results: Path) -> pd.DataFrame:
    rows = [_scored(row, results) for listing in plan["listings"] for row in _read(listing)]
    if plan["committed"]:
        rows += _borrowed(plan)
    experiments, methods = list(plan["row_order"]), plan["column_order"]

    def place(row: Mapping[str, Any]) -> tuple[int, int, int, str]:
        return (
            experiments.index(row["experiment"]),
            plan["row_order"][row["experiment"]].index(row["requested"]),
            methods.index(row["method"]) if row["method"] in methods else len(methods),
            row["method"],
        )

    runs = pd.DataFrame(sorted(rows, key=place))
    runs = runs.reindex(columns=list(dict.fromkeys([*COLUMNS, *runs.columns])))
    runs = runs.astype(dict.fromkeys(COUNTS, "Int64") | dict.fromkeys(MEASURED, float))
    return runs.round(dict.fromkeys(MEASURED, 8) | {"peak_mb": 1})


def _read(path: str) -> Any:
    return json.loads(Path(path).read_text(encoding="utf-8"))


def _scored(row: dict[str, Any], results: Path) -> dict[str, Any]:
    row = {**row, "other_machine": False}
    if "record" not in row:
        return row
    facts = read_facts(results / row["record"])
    if facts is None:
        raise SystemExit(
            f"{results / row['record']} is missing or damaged. Run again to remake it."
        )
    row |= {key: value for key, value in facts.items() if key in COLUMNS}
    arrays = read_arrays(results, SimpleNamespace(**row))
    return row | score_labels(arrays["truth"], arrays["labels"]) if "labels" in arrays else row


def _borrowed(plan: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The committed runs of the methods that were filtered out, to set the chosen ones beside."""
    here = machine_facts()
    return [
        {**row, "record": "", "other_machine": row["cpu"] != here["cpu"]}
        for row in read_runs(COMMITTED).to_dict("records")
        if row["method"] not in plan["filters"]["methods"]
        and row["requested"] in plan["row_order"].get(row["experiment"], ())
    ]


def gaps(runs: pd.DataFrame) -> list[str]:
    """A sentence for each cell that lacks runs. Sizes past `max_samples` are not expected."""
    lacking = runs[runs["status"].isin([*FAILURES, "skipped"]) & runs["record"].astype(bool)]
    lacking = lacking.dropna(subset="record")
    keys = ["experiment", "dataset", "method", "status"]
    sentences = [
        f"{method} on {dataset} in {experiment}: {len(rows)} × {status} ({rows['reason'].iloc[0]})."
        for (experiment, dataset, method, status), rows in lacking.groupby(keys, sort=False)
    ]
    if lacking["status"].isin(FAILURES).any():
        sentences.append("Add retry=true to --config to try the failed runs again.")
    absent = runs["dataset"][runs["status"] == "no_data"].unique()
    return [*(f"The cells of {dataset} read no_data." for dataset in absent), *sentences]


def warned(runs: pd.DataFrame) -> list[str]:
    """A sentence for each cell in which a method warned, as it does when it has not converged."""
    noisy = runs[runs["warnings"].fillna("").astype(bool)]
    return [
        f"{method} on {dataset} in {experiment} warned in {len(rows)} run(s): {rows.iloc[0]}"
        for (experiment, dataset, method), rows in noisy.groupby(
            ["experiment", "dataset", "method"], sort=False
        )["warnings"]
    ]


def main(description: str, folder: str) -> None:
    plan, results = _read(description), Path(folder)
    runs = collect(plan, results)
    lacking = [*plan["problems"], *gaps(runs)]
    if runs.empty:
        lacking.append("No run matches the filters at this scale.")
    notes = warned(runs) + [note for status in plan["statuses"] for note in _read(status)["notes"]]
    write_csv(runs, results / "runs.csv")
    write_text(results / "gaps.txt", "".join(f"{line}\n" for line in lacking))
    write_text(results / "notes.txt", "".join(f"{line}\n" for line in [*notes, *lacking]))
    write_text(results / "plan.json", Path(description).read_text(encoding="utf-8"))


if __name__ == "__main__":
    main(*sys.argv[1:])
