"""What a worker does for the runner. Only here is a method's code run."""

import gc
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from streambasis_baselines import Method, Task
from streambasis_bench.datasets.generators import Samples
from streambasis_bench.datasets.samples import draw_problems
from streambasis_bench.datasets.views import NotInstalled
from streambasis_bench.fingerprint.recording import USUALLY, every_read, used_so_far
from streambasis_bench.fingerprint.used import Used
from streambasis_bench.running import discovery, representations, trial
from streambasis_bench.running.discovery import Origin
from streambasis_bench.running.family import return_freed_memory
from streambasis_bench.running.isolation import Outcome, failure
from streambasis_bench.running.machine import machine_facts
from streambasis_bench.running.records import Facts, Record, Result, array_name
from streambasis_bench.running.runs import Job, Run

Made = tuple[Record, dict[str, np.ndarray], str]  # With the traceback of a failed fit.

_machine_facts = cache(machine_facts)
# The fits that other labellings are to share, with their estimators, by the name of the problem.
_shared: dict[str, Result] = {}


def load(job: Job, run: Run) -> Record:
    """A record without fits, which says what the worker rests on so far."""
    _method(job, run)
    gc.freeze()  # The collection after each run then looks at that run's objects only.
    gc.set_threshold(USUALLY)  # A method's garbage must not count as its memory.
    return _record(job, run)


def warm_up(job: Job, run: Run, n_rows: int) -> float:
    """Returns the seconds that went to compiling."""
    samples = draw_problems(run.recipe, run.task.seed)[0]
    return trial.warm_up(_method(job, run), _task(run, samples), samples, run.protocol, n_rows)


def make(job: Job, run: Run, keeps_fit: bool) -> Made:
    """Fit each problem of the run's data. With `keeps_fit`, the next run will relabel the fits."""
    try:
        return _fit_all(job, run, keeps_fit)
    except NotInstalled as error:
        return replace(_record(job, run), fits=[Facts("skipped", str(error))]), {}, ""
    finally:
        if not keeps_fit:
            _shared.clear()
        gc.collect()
        return_freed_memory()


def _fit_all(job: Job, run: Run, keeps_fit: bool) -> Made:
    arrays: dict[str, np.ndarray] = {}
    problems = draw_problems(run.recipe, run.task.seed)  # First, as it may load a user's file too.
    method, fits, found, traceback = _method(job, run), [], {}, ""
    for samples in problems:
        result = _fit(method, run, samples, keeps_fit)
        fits.append(result.facts)
        traceback = traceback or result.traceback
        own = result.arrays | ({} if result.labels is None else {"truth": samples.y})
        arrays |= {array_name(name, samples.name): array for name, array in own.items()}
        if result.representation is not None and run.cell.design.representations:
            found[samples.name] = result.representation
        if result.estimator is not None:
            _shared[samples.name] = result
    if found:
        representations.write(Path(job.results, run.record), found)
    return replace(_record(job, run), fits=fits, has_representation=bool(found)), arrays, traceback


def _fit(method: Method, run: Run, samples: Samples, keeps_fit: bool) -> Result:
    task, shared = _task(run, samples), _shared.get(samples.name)
    try:
        if shared and not (method.skip and method.skip(task)):
            result = trial.relabel(shared, method, task, run.protocol)
        else:
            result = trial.fit(method, task, samples, run.protocol, keeps_fit)
    except (Exception, SystemExit) as error:
        outcome = failure(error)
        result = Result(Facts.of_failure(outcome), traceback=outcome.value or "")
    facts = replace(result.facts, sequence=samples.name or None, n_clusters=task.n_clusters)
    facts = replace(facts, n_samples=task.n_samples, n_features=task.n_features)
    return replace(result, facts=facts)


def _method(job: Job, run: Run) -> Method:
    with every_read():
        return discovery.load(job.origin)[run.cell.method]


def _record(job: Job, run: Run) -> Record:
    return Record(run.task.seed, run.recipe, (), job.limits, _machine_facts(), used_so_far())


def _task(run: Run, samples: Samples) -> Task:
    """A problem of a collection has sizes of its own, and a view has its own width."""
    n, p = samples.X.shape
    n_clusters = len(samples.class_names) if samples.name else run.task.n_clusters
    return replace(run.task, n_samples=n, n_features=p, n_clusters=n_clusters)


def check_claim(origin: Origin, name: str, number: int) -> tuple[Outcome, Used]:
    """The relative error of one of a method's own claims, and what checking it used."""
    try:
        np.random.seed(0)  # noqa: NPY002
        with every_read():
            claim = discovery.load(origin)[name].claims[number]
            value, reference = (np.asarray(each, dtype=float) for each in claim.check())
        if value.shape != reference.shape or not value.size:
            raise ValueError(f"it compares shapes {value.shape} and {reference.shape}")
        error = np.linalg.norm(value - reference) / (np.linalg.norm(reference) or 1)
        return Outcome("ok", value=float(error)), used_so_far()
    except (Exception, SystemExit) as error:
        return failure(error), used_so_far()
