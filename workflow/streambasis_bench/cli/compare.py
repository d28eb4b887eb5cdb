"""`streambasis compare`: the suite's methods, runs and tables, on a user's file."""

from argparse import Namespace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from streambasis.io import Data, InputError
from streambasis.io.blocks import progress, sample_rows
from streambasis.io.data import listing
from streambasis_baselines import Method, Task
from streambasis_bench.cli.inputs import check_outputs, prepare, read_file, say
from streambasis_bench.report.page import Table, write_report
from streambasis_bench.results.csv_files import write_csv
from streambasis_bench.results.metrics import score_labels
from streambasis_bench.running.discovery import discover
from streambasis_bench.running.isolation import Limits
from streambasis_bench.running.machine import machine_facts
from streambasis_bench.running.trial import fit_isolated
from streambasis_bench.tables.cells import LEGEND, SCORES, TITLES, grid, summarise, write_table

EXPERIMENTS = ("subspace_clustering", "matrix_factorization", "controls")
METRICS = (*SCORES, "fit_seconds", "label_seconds")
FILES = ("runs.csv", "comparison.csv", "comparison.md", "comparison.tex", "report.html")
BATCH_ROWS = 5000  # Beyond this a batch method runs only if it is asked for by name.
ROW_LENGTH = 200  # The factorization paper's λ is meant for rows of this length.


def run(settings: Namespace) -> int:
    check_outputs(settings, [settings.out / name for name in FILES])
    methods = _methods(settings)
    data = read_file(settings)
    if data.labels is None:
        raise InputError("compare needs the true classes; name them with --labels")
    truth, classes = pd.factorize(data.labels)
    if not 1 < len(classes) < len(truth):
        raise InputError(f"--labels gives {len(classes):,} class(es) for {len(truth):,} rows")
    n_clusters = settings.clusters or len(classes)
    _, X = prepare(data, n_clusters, settings)
    settings.out.mkdir(parents=True, exist_ok=True)
    if sparse.issparse(X) and X.shape[0] * X.shape[1] <= 2**25:
        X = X.toarray()  # Not every method takes sparse rows.

    machine, rows = machine_facts(), []
    with progress("Comparing", len(methods) * settings.seeds, "runs") as bar:
        for method in methods:
            bar.set_description(method.name, refresh=False)
            rows += [row | machine for row in _runs(method, X, truth, n_clusters, settings)]
            bar.update(settings.seeds)
    runs = pd.DataFrame(rows)
    write_csv(runs, settings.out / "runs.csv")
    _report(runs, data, machine, settings)
    say(f"Wrote to {settings.out}: {', '.join(FILES)}.")
    return 0 if (runs["status"] == "ok").any() else 1


def _methods(settings: Namespace) -> list[Method]:
    found = discover(settings.method_file)
    for file, reason in found.broken.items():
        say(f"Not loaded: {file}: {reason}")
    suitable = {n: m for n, m in found.methods.items() if set(m.experiments) & set(EXPERIMENTS)}
    if settings.methods is None:
        return list(suitable.values())
    names = dict.fromkeys(name.strip().lower() for name in settings.methods.split(","))
    if unknown := names.keys() - suitable.keys():
        raise InputError(f"--methods: no {listing(unknown)}; there are {', '.join(suitable)}")
    return [suitable[name] for name in names]


def _runs(
    method: Method, X: Any, truth: np.ndarray, n_clusters: int, settings: Namespace
) -> list[dict[str, Any]]:
    """A row of runs.csv for each seed. The method is never given the classes."""
    experiment = next(name for name in EXPERIMENTS if name in method.experiments)
    if experiment == "matrix_factorization" and not method.keeps_settings:
        X = X * _stretch(X)
    n_samples, n_features = X.shape
    rows: list[dict[str, Any]] = []
    for seed in range(settings.seeds):
        task = Task(
            experiment, settings.file.name or "data", n_samples, n_features, n_clusters, seed
        )
        row = {**vars(task), "method": method.name, "label": method.label or method.name}
        if method.batch and n_samples > BATCH_ROWS and settings.methods is None:
            reason = (
                f"a batch method on more than {BATCH_ROWS:,} rows; name it in --methods to run it"
            )
            row |= {"status": "skipped", "reason": reason}
        elif rows and rows[-1]["status"] == "timeout":
            row |= {"status": "skipped", "reason": "an earlier seed passed the time limit"}
        else:
            record = fit_isolated(method, task, X, Limits(seconds=settings.time_limit))
            row |= record.facts
            if row["status"] == "ok":
                row |= score_labels(truth, record.arrays["labels"])
        rows.append(row)
    return rows


def _stretch(X: Any) -> float:
    """One factor for all rows, which keeps the data's shape."""
    rows = X[sample_rows(X, 10_000)].astype(float)
    length = np.sqrt((rows * rows).sum() / rows.shape[0])
    return float(ROW_LENGTH / length) if length else 1.0


def _report(runs: pd.DataFrame, data: Data, machine: dict[str, str], settings: Namespace) -> None:
    cells = summarise(runs, METRICS)
    write_table(cells, settings.out / "comparison")
    accuracy = cells[cells["metric"] == "accuracy"].reset_index(drop=True)
    table = pd.DataFrame({"Method": accuracy["label"]})
    for metric in METRICS:  # With one data set, the methods make better rows than columns.
        table[TITLES[metric]] = grid(cells, metric).iloc[0, 1:].to_numpy()
    table = table.loc[accuracy["mean"].sort_values(ascending=False, kind="stable").index]

    summary = [*data.notes]
    if accuracy["mean"].notna().any():
        best = accuracy["mean"].max()
        winners = " and ".join(accuracy["label"][accuracy["mean"] == best])
        summary.insert(0, f"The highest mean accuracy is {best:.1f}%, by {winners}.")
    troubles = runs[runs["status"] != "ok"].drop_duplicates(["method", "reason"])
    remarks = [f"{run.label}: {run.status}: {run.reason}" for run in troubles.itertuples()]
    if "warnings" in runs:
        warned = runs[runs["warnings"].fillna("") != ""].drop_duplicates("method")
        remarks += [f"{run.label}: warning: {run.warnings}" for run in warned.itertuples()]
    write_report(
        settings.out / "report.html",
        f"Methods compared on {runs['dataset'].iloc[0]}",
        summary=summary + remarks,
        tables=[Table("Scores and times", table, LEGEND)],
        facts=machine,
    )
    brief = table.iloc[:, [0, 1, 3, 5]].replace("\n", "; ", regex=True)
    print(brief.to_string(index=False))
    for remark in remarks:
        say(remark)
