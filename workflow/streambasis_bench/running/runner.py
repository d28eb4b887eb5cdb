"""Makes runs one after another in a worker, and writes their records.

A run that crashes or passes a limit takes only the worker down, and a new one makes the rest.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from streambasis_bench.running import worker_side
from streambasis_bench.running.isolation import Limits, Worker
from streambasis_bench.running.records import Facts, Record, write_record
from streambasis_bench.running.runs import Job, Run

WARM_UP_ROWS = 100
# A library that compiles for this many seconds keeps no cache, and may have other kernels for
# large data, as UMAP has from 4,096 rows.
SLOW_COMPILATION = 5
LARGE_ROWS = 5000
# Memory that a run leaves behind would count towards the next one's, so a worker that has grown
# by more than this since it was warmed up is replaced. One that compiled slowly is worth keeping.
MOST_GROWTH = 1.5


class Runner:
    def __init__(self, job: Job, worker: Worker) -> None:
        self.job, self.worker = job, worker
        # A tight limit is meant for the runs, and must not keep the method from compiling.
        self._patient = Limits(min(max(job.limits.seconds, 120), 600), job.limits.memory_mb)
        self._warm: set[tuple[str, str]] = set()
        self._cannot_warm_up: set[tuple[str, str]] = set()
        self._too_slow: set[str] = set()
        self._compiled_slowly = False

    def make(self, runs: Sequence[Run]) -> None:
        """Runs that differ only in their labelling follow the one whose fit they share."""
        by_fit = defaultdict(list)
        for run in runs:
            name = run.cell.relabels or run.cell.method
            task = repr(replace(run.task, experiment=""))
            by_fit[name, task, repr(run.recipe), repr(run.protocol)].append(run)
        for alike in by_fit.values():
            alike.sort(key=lambda run: bool(run.cell.relabels))
            has_grown = self.worker.resident_mb > MOST_GROWTH * self.worker.warm_mb
            if has_grown and not self._compiled_slowly:
                self.worker.stop()
            for run, following in zip(alike, [*alike[1:], None], strict=True):
                self._warm_up(run, runs)
                is_shared = following and following.cell.relabels and run.cell.design.is_table
                self._make(run, keeps_fit=bool(is_shared))

    def _warm_up(self, run: Run, runs: Sequence[Run]) -> None:
        """Import and compile the method outside the clock, unless this worker has done so."""
        if not self.worker.is_running:
            self._warm.clear()
        if run.cell.kind in self._warm:
            return
        kind = run.cell.kind
        if kind not in self._cannot_warm_up and self._compile(run, WARM_UP_ROWS) > SLOW_COMPILATION:
            self._compiled_slowly = True
            large = (each for each in runs if each.task.n_samples > LARGE_ROWS)
            if example := next((each for each in large if each.cell.kind == kind), None):
                self._compile(example, LARGE_ROWS)
        loaded = self.worker.call(Limits(self._patient.seconds), worker_side.load, self.job, run)
        if loaded.status != "ok":
            raise SystemExit(loaded.value or loaded.reason)
        self._blank: Record = loaded.value
        self._warm.add(run.cell.kind)
        self.worker.warm_mb = self.worker.warm_mb or self.worker.resident_mb

    def _compile(self, run: Run, n_rows: int) -> float:
        outcome = self.worker.call(self._patient, worker_side.warm_up, self.job, run, n_rows)
        if not self.worker.is_running:  # The runs themselves may still end well.
            self._warm.clear()
            self._cannot_warm_up.add(run.cell.kind)
        return outcome.value if outcome.status == "ok" else 0

    def _make(self, run: Run, keeps_fit: bool) -> None:
        record, arrays = replace(self._blank, seed=run.task.seed, recipe=run.recipe), {}
        if self.job.gives_up and run.cell.method in self._too_slow:
            fits = [Facts("skipped", "an earlier seed passed the time limit")]
        else:
            outcome = self.worker.call(self.job.limits, worker_side.make, self.job, run, keeps_fit)
            if outcome.status == "ok":
                record, arrays, traceback = outcome.value
                fits = [_with_family(each, outcome.family_mb) for each in record.fits]
            else:
                fits, traceback = [Facts.of_failure(outcome)], outcome.value or ""
            print(traceback, end="")
            if outcome.status == "timeout":
                self._too_slow.add(run.cell.method)
        write_record(Path(self.job.results, run.record), asdict(replace(record, fits=fits)), arrays)
        endings = dict.fromkeys(f"{each.status} {each.reason}" for each in fits)
        print(run.record, *endings, flush=True)


def _with_family(facts: Facts, family_mb: float) -> Facts:
    return replace(facts, peak_mb=max(facts.peak_mb, family_mb)) if facts.peak_mb else facts
