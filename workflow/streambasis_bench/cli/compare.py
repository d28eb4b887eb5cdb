"""`streambasis compare`: the suite's methods, runs and tables, on a user's file."""

from argparse import Namespace
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from streambasis.analysis.explain.scores import score_labels
from streambasis.analysis.fitting import prepare_rows
from streambasis.analysis.io import InputError
from streambasis.analysis.io.csv_files import write_csv
from streambasis.analysis.io.results import check_folder, writing_results
from streambasis.analysis.prepare.reading import read_rows
from streambasis.cli.commands import settings_from
from streambasis.cli.terminal import as_flags, say, say_note
from streambasis.core.blocks import sample_rows
from streambasis.core.notes import word
from streambasis.core.progress import busy
from streambasis_baselines import Method, Task
from streambasis_bench.datasets.generators import data_random
from streambasis_bench.report.comparison import remarks, write_comparison
from streambasis_bench.running.discovery import Discovery, discover
from streambasis_bench.running.isolation import Limits
from streambasis_bench.running.machine import machine_facts
from streambasis_bench.running.single import run_method
from streambasis_bench.tables.choosing import name_of_file, resolve

EXPERIMENTS = ("subspace_clustering", "matrix_factorization", "controls", "benchmarks")
FILES = ("runs.csv", "comparison.csv", "comparison.md", "comparison.tex", "report.html")
BATCH_ROWS = 5000  # Beyond this a batch method runs only if it is asked for by name.
ROW_LENGTH = 200  # The factorization paper's λ is meant for rows of this length.


def run(settings: Namespace) -> int:
    check_folder(settings.out, FILES, [settings.file, settings.labels], settings.overwrite)
    found = discover(settings.method_file)
    methods = _methods(found, settings)
    job = settings_from(settings)
    data = read_rows(settings.file, job, say_note)
    if data.labels is None:
        raise InputError("compare needs the true classes; name them with --labels")
    truth, classes = pd.factorize(data.labels)
    if not 1 < len(classes) < len(truth):
        raise InputError(f"--labels gives {len(classes):,} class(es) for {len(truth):,} rows")
    n_clusters = settings.clusters or len(classes)
    _, X = prepare_rows(data, replace(job, n_clusters=n_clusters))
    notes = [word(note.parts, as_flags) for note in data.notes]
    settings.out.mkdir(parents=True, exist_ok=True)
    if sparse.issparse(X) and X.shape[0] * X.shape[1] <= 2**25:
        X = X.toarray()  # Not every method takes sparse rows.

    protocol = _protocol(methods, settings.row_length)
    say(protocol)
    machine, rows = machine_facts(), []
    for place, method in enumerate(methods, 1):
        with busy(f"Running {method.name} ({place} of {len(methods)})"):
            rows += [row | machine for row in _runs(found, method, X, truth, n_clusters, settings)]
    runs = pd.DataFrame(rows)
    runs = runs[sorted(runs, key=lambda name: name == "cpu_seconds")]  # Newer columns go last.
    own = [method.name for method in methods if found.origins[method.name].is_own]
    with writing_results(settings.out, FILES, data.files, settings.overwrite) as stage:
        write_csv(runs, stage / "runs.csv")
        brief = write_comparison(
            runs, stage, own=own, protocol=protocol, notes=notes, machine=machine
        )
    print(brief)
    for remark in remarks(runs):
        say(remark)
    say(f"Wrote to {settings.out}: {', '.join(FILES)}.")
    return 0 if (runs["status"] == "ok").any() else 1


def _methods(found: Discovery, settings: Namespace) -> list[Method]:
    for file, reason in found.broken.items():
        say(f"Not loaded: {file}: {reason}")
    usual = {
        name: method
        for name, method in found.methods.items()
        if set(method.experiments) & set(EXPERIMENTS) or found.origins[name].is_own
    }
    if settings.methods is None:
        return list(usual.values())
    by_name = {"motion", "panel"}
    known = usual | {name: m for name, m in found.methods.items() if by_name & {*m.experiments}}
    labels = {name: method.label or name for name, method in known.items()}
    return [known[name] for name in resolve("--methods", [settings.methods], labels)]


def _experiment(method: Method) -> str:
    return next((name for name in EXPERIMENTS if name in method.experiments), EXPERIMENTS[-1])


def _wants_long_rows(method: Method) -> bool:
    return _experiment(method) == "matrix_factorization" and not method.keeps_settings


def _protocol(methods: list[Method], row_length: float | str | None) -> str:
    long = ", ".join(method.label or method.name for method in methods if _wants_long_rows(method))
    if row_length is None:
        stretch = f" For {long}, one factor brings their typical length to {ROW_LENGTH}."
        return (
            f"Protocol: rows keep their lengths and their order.{stretch if long else ''} "
            "The suite's tables of the papers shuffle and scale them, as --row-length 1 does."
        )
    scaling = (
        "keep their lengths" if row_length == "none" else f"are scaled to length {row_length:g}"
    )
    scaling += f" ({ROW_LENGTH} for {long})" if long and row_length != "none" else ""
    return f"Protocol: as in the suite, rows {scaling}, and each seed shuffles them."


def _scaled(X: Any, method: Method, row_length: float | str | None) -> tuple[Any, float]:
    """The rows as the method gets them, and the length that they all have, or NaN."""
    if row_length is None and _wants_long_rows(method):
        # One factor for all rows, which keeps the data's shape.
        rows = X[sample_rows(X, 10_000)].astype(float)
        typical = np.sqrt((rows * rows).sum() / rows.shape[0])
        return X * (float(ROW_LENGTH / typical) if typical else 1.0), np.nan
    if not isinstance(row_length, float):
        return X, np.nan
    length = ROW_LENGTH if _wants_long_rows(method) else row_length
    X = X.astype(np.float64)
    lengths = np.sqrt((X * X).sum(axis=1))
    factors = length / np.where(lengths > 0, lengths, 1)
    return (sparse.diags_array(factors) @ X if sparse.issparse(X) else X * factors[:, None]), length


def _runs(
    found: Discovery, method: Method, X: Any, truth: np.ndarray, k: int, settings: Namespace
) -> list[dict[str, Any]]:
    """A row of runs.csv for each seed. The method is never given the classes."""
    X, length = _scaled(X, method, settings.row_length)
    n_samples, n_features = X.shape
    rows: list[dict[str, Any]] = []
    for seed in range(settings.seeds):
        name = settings.name or name_of_file(settings.file.name) or "data"
        task = Task(_experiment(method), name, n_samples, n_features, k, seed)
        row = {**vars(task), "method": method.name, "label": method.label or method.name}
        if method.batch and n_samples > BATCH_ROWS and settings.methods is None:
            reason = (
                f"a batch method on more than {BATCH_ROWS:,} rows; name it in --methods to run it"
            )
            row |= {"status": "skipped", "reason": reason}
        elif any(earlier["status"] == "timeout" for earlier in rows):
            row |= {"status": "skipped", "reason": "an earlier seed passed the time limit"}
        else:
            seen, classes = X, truth
            if settings.row_length is not None:
                order = data_random(seed).permutation(n_samples)
                seen, classes = X[order], truth[order]
            limits = Limits(seconds=settings.time_limit)
            result = run_method(
                found.origins[method.name], method.name, task, seen, limits, classes
            )
            row |= result.columns()
            if result.labels is not None:
                row |= score_labels(classes, result.labels)
        rows.append(row | {"row_length": length})
    return rows
