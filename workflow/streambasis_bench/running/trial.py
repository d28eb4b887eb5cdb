"""One run: build the estimator, fit it against the clock, and keep what it found."""

import json
import sys
import warnings
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from streambasis_baselines import Method, Task
from streambasis_bench.datasets.generators import Samples
from streambasis_bench.running.isolation import Limits, Outcome, isolated, peak_mb
from streambasis_bench.running.measures import MEASURES, Stopwatch, atoms


@dataclass(frozen=True)
class Protocol:
    """What an experiment fixes, and what it keeps of a run."""

    settings: Mapping[str, Any] = field(default_factory=dict)
    labels: bool = True
    measure: str | None = None
    trace: bool = False
    atoms: bool = False


@dataclass(frozen=True)
class Record:
    facts: dict[str, Any]
    arrays: dict[str, np.ndarray] = field(default_factory=dict)


def fit(method: Method, task: Task, samples: Samples, protocol: Protocol) -> Record:
    """Run in this process; again, if the first try spent time on kernels that `warm_up` missed."""
    compiling: list[float] = []
    events = sys.modules.get("numba.core.event")
    with events.install_timer("numba:compiler_lock", compiling.append) if events else nullcontext():
        record = _fit_once(method, task, samples, protocol)
    if sum(compiling) > max(0.1, 0.02 * record.facts.get("fit_seconds", 0)):
        return _fit_once(method, task, samples, protocol)
    return record


def _fit_once(method: Method, task: Task, samples: Samples, protocol: Protocol) -> Record:
    """The estimator is given the rows and nothing else."""
    if method.skip and (reason := method.skip(task)):
        return Record({"status": "skipped", "reason": str(reason)})

    def measure(fitted: Any) -> float:
        return MEASURES[protocol.measure or ""](fitted, samples)

    estimator = _build(method, task, protocol)
    settings = json.dumps(_parameters(estimator), default=_describe)
    stopwatch = Stopwatch(measure)
    # A batch method has no basis part-way, so it enters a recovery figure as a level.
    if protocol.trace and (protocol.measure != "ev" or hasattr(estimator, "partial_fit")):
        _set_known(estimator, {"callback": stopwatch})
    # A copy, since a method may work in place.
    X = samples.X.astype(method.dtype)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        stopwatch.start()
        found = estimator.fit_predict(X) if protocol.labels else estimator.fit(X)
        seconds = stopwatch.seconds
    label_seconds = float(getattr(estimator, "label_seconds_", 0))
    facts = {
        "status": "ok",
        "reason": "",
        "fit_seconds": seconds - label_seconds,
        "label_seconds": label_seconds,
        "peak_mb": peak_mb(),
        "settings": settings,
        "warnings": "; ".join(list(dict.fromkeys(str(each.message) for each in caught))[:3]),
    }
    arrays = atoms(estimator) if protocol.atoms else {}
    if protocol.labels:
        arrays["labels"] = _checked_labels(found, task.n_samples)
    if protocol.measure:
        facts[protocol.measure] = value = measure(estimator)
        arrays |= stopwatch.trace(estimator, seconds - label_seconds, value)
    return Record(facts, arrays)


def warm_up(method: Method, task: Task, samples: Samples, protocol: Protocol) -> None:
    """Fit a few rows, so that compilation and lazy imports stay outside the clock."""
    rank = protocol.settings.get("n_components", 0)
    rows = slice(max(100, 20 * task.n_clusters, rank + 1))
    few = replace(samples, X=samples.X[rows].copy(), y=samples.y[rows])
    brief = replace(protocol, settings={**protocol.settings, "max_iter": 20})
    try:
        _fit_once(method, replace(task, n_samples=len(few.X)), few, brief)
    except Exception:  # A method may refuse so few rows; the run itself will tell.
        return


def fit_isolated(method: Method, task: Task, X: np.ndarray, limits: Limits) -> Record:
    """Label `X` in a child process with one thread. A failure is a record too."""
    samples = Samples(X, np.zeros(X.shape[0], dtype=int), [])

    def work() -> Record:
        with threadpool_limits(1):
            warm_up(method, task, samples, Protocol())
            return fit(method, task, samples, Protocol())

    return as_record(isolated(work, limits))


def as_record(outcome: Outcome) -> Record:
    if outcome.status == "ok":
        return outcome.value
    return Record({"status": outcome.status, "reason": " ".join(outcome.reason.split())[:400]})


def _build(method: Method, task: Task, protocol: Protocol) -> Any:
    estimator = method.build(task)
    if not method.keeps_settings:
        _set_known(estimator, protocol.settings)
    return estimator


def _parameters(estimator: Any) -> dict[str, Any]:
    return estimator.get_params(deep=False) if hasattr(estimator, "get_params") else {}


def _set_known(estimator: Any, settings: Mapping[str, Any]) -> None:
    if known := settings.keys() & _parameters(estimator).keys():
        estimator.set_params(**{name: settings[name] for name in known})


def _describe(setting: Any) -> Any:
    if isinstance(setting, np.generic):
        return setting.item()
    return getattr(setting, "__name__", None) or repr(setting)[:200]


def _checked_labels(found: Any, n_samples: int) -> np.ndarray:
    labels = np.asarray(found)
    if labels.shape != (n_samples,):
        raise ValueError(f"labels of shape {labels.shape} for {n_samples} samples")
    if labels.dtype.kind == "f" and not np.array_equal(labels, np.round(labels)):
        raise ValueError("the labels are not whole numbers")
    return np.unique(labels, return_inverse=True)[1].astype(np.int32)
