"""Make the runs of some cells of one method file, and list them.

Usage: python -m streambasis_bench.running.job JOB.json LISTING.json [retry]

A run whose record stands is left alone, so a job that was cut off loses one run at most.
"""

import json
import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from streambasis.core.atomic import write_text
from streambasis_baselines import Method
from streambasis_bench.datasets.samples import Recipe, draw
from streambasis_bench.running import discovery
from streambasis_bench.running.isolation import Limits, isolated
from streambasis_bench.running.machine import machine_facts
from streambasis_bench.running.records import is_settled, write_record
from streambasis_bench.running.runs import Cell, Run, expand, past_bound, prepared
from streambasis_bench.running.trial import Record, as_record, fit, warm_up


def run_job(job: Mapping[str, Any], retry: bool = False) -> list[dict[str, Any]]:
    """Return a row per run, with its record or with the reason that it has none."""
    results, rows, pending = Path(job["results"]), [], []
    for cell in (Cell(**entry) for entry in job["cells"]):
        names = {key: getattr(cell, key) for key in ("experiment", "dataset", "method", "label")}
        names["requested"] = cell.dataset
        stored, lacking = prepared(cell)
        if lacking:
            rows.append({**names, "status": "no_data", "reason": lacking})
            continue
        for run in expand(cell, stored):
            row = {**names, **asdict(run.task), **run.point}
            if past_bound(run):
                bound = cell.design["max_samples"][cell.method]
                reason = f"more than the {bound} samples that max_samples allows"
                rows.append({**row, "status": "skipped", "reason": reason})
                continue
            rows.append({**row, "record": run.record})
            if not is_settled(results / run.record, job["limits"], retry):
                (results / run.record).unlink(missing_ok=True)
                pending.append(run)
    if pending:
        methods = {method.name: method for method in discovery.load(job["origin"])}
        with threadpool_limits(1):
            _Runner(methods, results, Limits(**job["limits"])).make(pending)
    return rows


class _Runner:
    """Forks each run from a process that has imported and compiled the method, and run nothing.

    That process is itself a child, so a method that crashes while warming up takes no job down.
    """

    def __init__(self, methods: Mapping[str, Method], results: Path, limits: Limits) -> None:
        self.methods, self.results, self.limits = methods, results, limits
        self.machine = machine_facts()

    def make(self, runs: Sequence[Run]) -> None:
        kinds = groupby(runs, lambda run: (run.cell.experiment, run.cell.method))
        firsts = [next(alike) for _, alike in kinds]
        # A tight limit is meant for the runs, and must not keep the method from compiling.
        patient = Limits(min(max(self.limits.seconds, 30), 600), self.limits.memory_mb)
        isolated(partial(self._warm_up, firsts), patient, then=partial(self._make_missing, runs))
        self._make_missing(runs)

    def _warm_up(self, runs: Sequence[Run]) -> None:
        for run in runs:
            samples = draw(Recipe(**run.recipe), run.task.seed)
            warm_up(self.methods[run.cell.method], run.task, samples, run.protocol)

    def _make_missing(self, runs: Sequence[Run]) -> None:
        for run in runs:
            if (self.results / run.record).exists():
                continue
            outcome = isolated(partial(self._fit, run), self.limits)
            record = as_record(outcome)
            context = {"seed": run.task.seed, "recipe": run.recipe, "limits": asdict(self.limits)}
            write_record(
                self.results / run.record, record.facts | context | self.machine, record.arrays
            )
            traceback = outcome.value if outcome.status == "error" else None
            print(run.record, record.facts["status"], traceback or record.facts["reason"])

    def _fit(self, run: Run) -> Record:
        samples = draw(Recipe(**run.recipe), run.task.seed)
        record = fit(self.methods[run.cell.method], run.task, samples, run.protocol)
        if "labels" in record.arrays:
            record.arrays["truth"] = samples.y
        return record


def main(job: str, listing: str, retry: str = "") -> None:
    rows = run_job(json.loads(Path(job).read_text(encoding="utf-8")), bool(retry))
    write_text(Path(listing), json.dumps(rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
