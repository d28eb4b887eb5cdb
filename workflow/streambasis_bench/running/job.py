"""Make the runs of some cells of a few method files, and list them.

Usage: python -m streambasis_bench.running.job JOBS.json LISTING.json [retry]

A run whose record stands is left alone, so a job that was cut off loses one run at most.
"""

import json
import sys
from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from streambasis_bench.datasets.status import Status
from streambasis_bench.fingerprint.recording import recording, used_so_far
from streambasis_bench.fingerprint.used import Present, file_state
from streambasis_bench.running import representations
from streambasis_bench.running.isolation import Limits, isolated
from streambasis_bench.running.listing import Listed, settings_text, write_listing
from streambasis_bench.running.records import Record
from streambasis_bench.running.runner import Runner
from streambasis_bench.running.runs import Cell, Job, Run, expand


def run_job(job: Job, retry: bool = False) -> list[Listed]:
    results, present = Path(job.results), Present()
    listed = [pair for cell in job.cells for pair in _listed(cell)]
    runs = {results / run.record: run for _, run in listed if run}
    pending = [path for path in runs if not _stands(path, job, retry, present)]
    for path in pending:
        path.unlink(missing_ok=True)
        representations.remove(path)
    if pending:
        Runner(job).make([runs[path] for path in pending])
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
    columns = {"dataset": cell.dataset, "label": cell.label, "row_length": cell.design.row_length}
    names = (cell.experiment, cell.dataset, cell.method, cell.code, cell.protocol)
    common = Listed(*names, settings_text(cell.tuning.settings), columns, cell.status)
    status = Status.read(Path(cell.status)) if cell.status else None
    if status and cell.dataset not in status.datasets:
        yield replace(common, status="no_data", reason=status.notes[0]), None
        return
    for run in expand(cell, status.datasets[cell.dataset] if status else None):
        own = columns | asdict(run.task) | run.axes | {"point": settings_text(run.point)}
        if run.is_past_bound:
            reason = f"more than the {cell.max_samples} samples that max_samples allows"
            yield replace(common, columns=own, status="skipped", reason=reason), None
        else:
            yield replace(common, columns=own, record=run.record), run


def main(description: str, listing: str, retry: str = "") -> None:
    *others, last = map(Job.parse, json.loads(Path(description).read_text(encoding="utf-8")))
    rows = []
    with recording():
        used_so_far()  # Look up the packages here, once for all files.
        # Each file in a child, so that no run is taken to rest on another file's modules.
        for job in others:
            outcome = isolated(partial(run_job, job, bool(retry)), Limits(seconds=1e8))
            if outcome.status != "ok":
                raise SystemExit(outcome.value or outcome.reason)
            rows += outcome.value
        write_listing(Path(listing), [*rows, *run_job(last, bool(retry))])


if __name__ == "__main__":
    main(*sys.argv[1:])
