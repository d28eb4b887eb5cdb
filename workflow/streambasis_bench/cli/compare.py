"""`streambasis compare`: the suite's methods, runs and tables, on a user's file."""

import os
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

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
from streambasis_baselines import Method
from streambasis_bench.datasets import store
from streambasis_bench.datasets.entries import Shape
from streambasis_bench.datasets.generators import Samples
from streambasis_bench.datasets.store import Status, Stored
from streambasis_bench.report.comparison import remarks, write_comparison
from streambasis_bench.results.runs_file import VERSION
from streambasis_bench.running.discovery import Discovery, discover
from streambasis_bench.running.isolation import Limits, Worker
from streambasis_bench.running.job import run_job
from streambasis_bench.running.machine import machine_facts
from streambasis_bench.running.runs import Cell, Job
from streambasis_bench.running.scoring import Row, Scorer
from streambasis_bench.settings.records import Experiment
from streambasis_bench.tables.choosing import name_of_file, resolve

EXPERIMENTS = ("subspace_clustering", "matrix_factorization", "controls", "benchmarks")
FILES = ("runs.csv", "comparison.csv", "comparison.md", "comparison.tex", "report.html")
BATCH_ROWS = 5000  # Beyond this a batch method runs only if it is asked for by name.
TOO_MANY_ROWS = f"a batch method on more than {BATCH_ROWS:,} rows; name it in --methods to run it"
FIRST_COLUMNS = ["experiment", "dataset", "n_samples", "n_features", "n_clusters", "seed"]
FIRST_COLUMNS += ["method", "label", "status", "reason"]
# Columns of the suite's runs.csv that say nothing here.
UNUSED = [
    "row_scaling",
    "requested",
    "protocol",
    "own_settings",
    "record",
    "point",
    "borrowed",
    "other_machine",
]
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
    machine, samples = machine_facts(), Samples(X, truth, list(map(str, classes)))
    runs = pd.DataFrame(
        machine | row for row in _runs(found, methods, samples, n_clusters, settings)
    )
    order = dict.fromkeys([*FIRST_COLUMNS, *runs.columns.drop(list(machine)), *machine])
    runs = runs[[name for name in order if name not in UNUSED]].assign(format_version=VERSION)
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
    for note in found.notes:
        say(note)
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
            "The suite's tables shuffle and scale them, as --row-length 1 does."
        )
    scaling = (
        "keep their lengths" if row_length == "none" else f"are scaled to length {row_length:g}"
    )
    scaling += f" ({ROW_LENGTH} for {long})" if long and row_length != "none" else ""
    return f"Protocol: as in the suite, rows {scaling}, and each seed shuffles them."


def _stretched(X: Any) -> Any:
    """By one factor for all rows, which keeps the data's shape."""
    rows = X[sample_rows(X, 10_000)].astype(float)
    typical = np.sqrt((rows * rows).sum() / rows.shape[0])
    return X * (float(ROW_LENGTH / typical) if typical else 1.0)


def _prepared(folder: Path, samples: Samples, name: str, n_clusters: int) -> str:
    """Store the rows as the suite stores a data set, and return the file of their status."""
    store.write(folder, [samples])
    stored = Stored(name, str(folder), Shape(len(samples.y), samples.X.shape[1], n_clusters))
    Status({name: stored}).write(status := folder.with_suffix(".json"))
    return str(status)


def _cell(method: Method, name: str, status: str, settings: Namespace) -> Cell:
    length = settings.row_length if isinstance(settings.row_length, float) else None
    design = Experiment(
        [name],
        settings.seeds,
        row_length=ROW_LENGTH if length and _wants_long_rows(method) else length,
        keeps_order=settings.row_length is None,
        max_batch_samples=None if settings.methods else BATCH_ROWS,
    )
    names = _experiment(method), name, method.name, method.label or method.name
    return Cell(*names, design, batch=method.batch, status=status)


def _runs(
    found: Discovery, methods: list[Method], samples: Samples, n_clusters: int, settings: Namespace
) -> Iterator[Row]:
    """The suite's runner makes them, in a folder that is gone afterwards."""
    name = settings.name or name_of_file(settings.file.name) or "data"
    limits, statuses = Limits(seconds=settings.time_limit), {}
    with tempfile.TemporaryDirectory() as folder, open(os.devnull, "w") as log, Worker() as worker:
        for place, method in enumerate(methods, 1):
            kind = "long" if settings.row_length is None and _wants_long_rows(method) else "rows"
            if kind not in statuses:
                rows = replace(samples, X=_stretched(samples.X)) if kind == "long" else samples
                statuses[kind] = _prepared(Path(folder, kind), rows, name, n_clusters)
            cell = _cell(method, name, statuses[kind], settings)
            job = Job(folder, found.origins[method.name], limits, [cell], gives_up=True)
            with busy(f"Running {method.name} ({place} of {len(methods)})"), redirect_stdout(log):
                listed = run_job(job, worker)
            if job.origin.is_own:  # Whatever it did to the worker must not reach the next method.
                worker.stop()
            for row in (row for each in listed for row in Scorer(Path(folder)).rows(each)):
                yield row if row["record"] else row | {"reason": TOO_MANY_ROWS}
