"""Make the runs of some cells of one method file, and list them.

Usage: python -m streambasis_bench.running.job JOB.json LISTING.json [retry]

A run whose record stands is left alone, so a job that was cut off loses one run at most.
"""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from pathlib import Path

from streambasis_bench.datasets.store import Status
from streambasis_bench.fingerprint.recording import recording
from streambasis_bench.fingerprint.used import Present, file_state
from streambasis_bench.running import representations
from streambasis_bench.running.isolation import Worker
from streambasis_bench.running.listing import Listed, settings_text, write_listing
from streambasis_bench.running.records import Record
from streambasis_bench.running.runner import Runner
from streambasis_bench.running.runs import Cell, Job, Run, expand


def run_job(job: Job, worker: Worker, retry: bool = False) -> list[Listed]:
    """Cells that await the choice of a point come last."""
    with recording():
        runner = Runner(job, worker)
        listed = _make([cell for cell in job.cells if not cell.awaits_choice], runner, retry)
        if waiting := [cell for cell in job.cells if cell.awaits_choice]:
            from streambasis_bench.running.choice import with_best_points  # Few jobs need pandas.

            listed += _make(with_best_points(waiting, listed, Path(job.results)), runner, retry)
    return listed


def _make(cells: Iterable[Cell], runner: Runner, retry: bool) -> list[Listed]:
    results, present = Path(runner.job.results), Present()
    listed = [pair for cell in cells for pair in _listed(cell)]
    runs: Mapping[Path, Run] = {results / row.record: run for row, run in listed if run}
    pending = [path for path in runs if not _stands(path, runner.job, retry, present)]
    for path in pending:
        path.unlink(missing_ok=True)
        representations.remove(path)
    runner.make([runs[path] for path in pending])
    for path in filter(representations.are_kept, runs):
        record = Record.read(path)
        if not (record and record.has_representation):  # It was stopped after writing them.
            representations.remove(path)
        elif not representations.are_scored(path, present):
            representations.score(path)
    # The hash makes a new listing differ from the last, or Snakemake would not score it again.
    return [
        replace(row, made=file_state(str(results / row.record))) if run else row
        for row, run in listed
    ]


def _stands(path: Path, job: Job, retry: bool, present: Present) -> bool:
    record = Record.read(path)
    if not (record and record.stands(job.limits, retry, present)):
        return False
    can_be_scored = representations.are_kept(path) or representations.are_scored(path, present)
    return can_be_scored or not record.has_representation


def _listed(cell: Cell) -> Iterator[tuple[Listed, Run | None]]:
    """Each row, with its run if there is one to make."""
    columns = {**cell.columns, "label": cell.label, "row_length": cell.design.row_length}
    columns["row_scaling"] = cell.design.row_scaling
    names = (cell.experiment, cell.dataset, cell.method, cell.code, cell.protocol)
    common = Listed(*names, settings_text(cell.settings), columns, cell.status)
    status = Status.read(Path(cell.status)) if cell.status else None
    if status and cell.dataset not in status.datasets:
        yield replace(common, status="no_data", reason=status.notes[0]), None
        return
    for run in expand(cell, status.datasets[cell.dataset] if status else None):
        own = columns | asdict(run.task) | run.axes | {"point": settings_text(run.point)}
        if run.refusal:
            yield replace(common, columns=own, status="skipped", reason=run.refusal), None
        else:
            yield replace(common, columns=own, record=run.record), run


def main(description: str, listing: str, retry: str = "") -> None:
    job = Job.parse(json.loads(Path(description).read_text(encoding="utf-8")))
    with Worker() as worker:
        write_listing(Path(listing), run_job(job, worker, bool(retry)))


if __name__ == "__main__":
    main(*sys.argv[1:])
