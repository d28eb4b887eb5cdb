"""Forks each run from a process that has imported and compiled the method, and run nothing.

That process is itself a child, so a method that crashes while warming up takes no job down.
"""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from streambasis_baselines import Task
from streambasis_bench.datasets.generators import Samples
from streambasis_bench.datasets.samples import draw_problems
from streambasis_bench.fingerprint.recording import every_read, used_so_far
from streambasis_bench.fingerprint.used import Used
from streambasis_bench.running import discovery, family, representations
from streambasis_bench.running.isolation import Limits, failure, isolated
from streambasis_bench.running.machine import machine_facts
from streambasis_bench.running.records import Facts, Record, Result, array_name, write_record
from streambasis_bench.running.runs import Job, Run
from streambasis_bench.running.trial import fit, relabel, warm_up

# A library that compiles for this long keeps no cache, and may have other kernels for large data,
# as UMAP has from 4,096 rows.
SLOW_COMPILATION = 5
LARGE_ROWS = 5000

Fits = dict[str, Result]  # With their estimators, by the name of the problem.


class Runner:
    def __init__(self, job: Job) -> None:
        self.results, self.limits, self.machine = Path(job.results), job.limits, machine_facts()
        with every_read():
            self.methods = discovery.load(job.origin)

    def make(self, runs: Sequence[Run]) -> None:
        # A tight limit is meant for the runs, and must not keep the method from compiling.
        patient = Limits(min(max(self.limits.seconds, 120), 600), self.limits.memory_mb)
        with threadpool_limits(1):
            isolated(partial(self._warm_up, runs), patient, then=partial(self._go_on, runs))
            self._make_missing(runs)

    def _warm_up(self, runs: Sequence[Run]) -> None:
        for kind in dict.fromkeys((run.cell.experiment, run.cell.method) for run in runs):
            alike = [run for run in runs if (run.cell.experiment, run.cell.method) == kind]
            if self._warm_up_on(alike[0], 100) > SLOW_COMPILATION:
                for run in [run for run in alike if run.task.n_samples > LARGE_ROWS][:1]:
                    self._warm_up_on(run, LARGE_ROWS)
        used_so_far()  # Look up the packages here, once for all runs.

    def _warm_up_on(self, run: Run, n_rows: int) -> float:
        samples = draw_problems(run.recipe, run.task.seed)[0]
        method = self.methods[run.cell.method]
        return warm_up(method, _task(run, samples), samples, run.protocol, n_rows)

    def _go_on(self, runs: Sequence[Run]) -> None:
        # A pool of workers that the warm-up left behind would not serve a forked run.
        if not family.members(os.getpid()):
            self._make_missing(runs)

    def _make_missing(self, runs: Sequence[Run]) -> None:
        """Runs that differ only in their labelling follow the one whose fit they share."""
        by_fit = defaultdict(list)
        for run in runs:
            if not (self.results / run.record).exists():
                name = self.methods[run.cell.method].relabels or run.cell.method
                by_fit[name, run.task.seed, repr(run.recipe), repr(run.protocol)].append(run)
        for (name, *_), alike in by_fit.items():
            others = [run for run in alike if run.cell.method != name]
            shared: Fits = {}
            for run in [run for run in alike if run.cell.method == name]:
                shared = self._make(run, {}, is_shared=bool(others) and run.cell.design.is_table)
            for run in others:
                self._make(run, shared, is_shared=False)

    def _make(self, run: Run, shared: Fits, is_shared: bool) -> Fits:
        outcome = isolated(partial(self._fit_all, run, shared, is_shared), self.limits)
        if outcome.status == "ok":
            record, arrays, kept = outcome.value
            fits = [_with_family(each, outcome.family_mb) for each in record.fits]
            record = replace(record, fits=fits)
        else:
            print(outcome.value or "")
            record = self._record(run, [Facts.of_failure(outcome)], used_so_far())
            arrays, kept = {}, {}
        write_record(self.results / run.record, asdict(record), arrays)
        endings = dict.fromkeys(f"{each.status} {each.reason}" for each in record.fits)
        print(run.record, *endings, flush=True)
        return kept

    def _record(self, run: Run, fits: Sequence[Facts], used: Used) -> Record:
        return Record(run.task.seed, run.recipe, fits, self.limits, self.machine, used)

    def _fit_all(
        self, run: Run, shared: Fits, is_shared: bool
    ) -> tuple[Record, dict[str, np.ndarray], Fits]:
        """All problems of a collection share this process."""
        arrays: dict[str, np.ndarray] = {}
        fits, found, kept = [], {}, {}
        for samples in draw_problems(run.recipe, run.task.seed):
            result = self._fit(run, samples, shared.get(samples.name), is_shared)
            fits.append(result.facts)
            own = result.arrays | ({} if result.labels is None else {"truth": samples.y})
            arrays |= {array_name(name, samples.name): array for name, array in own.items()}
            if result.representation is not None:
                found[samples.name] = result.representation
            if result.estimator is not None:
                kept[samples.name] = result
        if found:
            representations.write(self.results / run.record, found)
        record = self._record(run, fits, used_so_far())
        return replace(record, has_representation=bool(found)), arrays, kept

    def _fit(self, run: Run, samples: Samples, shared: Result | None, is_shared: bool) -> Result:
        method, task = self.methods[run.cell.method], _task(run, samples)
        try:
            if shared and not (method.skip and method.skip(task)):
                result = relabel(shared, method, task, run.protocol)
            else:
                result = fit(method, task, samples, run.protocol, is_shared)
        except (Exception, SystemExit) as error:
            outcome = failure(error)
            print(outcome.value or "")
            result = Result(Facts.of_failure(outcome))
        if not samples.name:
            return result
        facts = replace(result.facts, sequence=samples.name, n_clusters=task.n_clusters)
        facts = replace(facts, n_samples=task.n_samples, n_features=task.n_features)
        return replace(result, facts=facts)


def _task(run: Run, samples: Samples) -> Task:
    if not samples.name:
        return run.task
    n, p = samples.X.shape
    return replace(run.task, n_samples=n, n_features=p, n_clusters=len(samples.class_names))


def _with_family(facts: Facts, family_mb: float) -> Facts:
    return replace(facts, peak_mb=max(facts.peak_mb, family_mb)) if facts.peak_mb else facts
