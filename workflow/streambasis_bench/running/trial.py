"""One fit: build the estimator, fit it against the clock, and keep what it found."""

import json
import random
import sys
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from streambasis_baselines import Method, Task
from streambasis_bench.datasets.generators import Samples
from streambasis_bench.datasets.scenarios import Scenario
from streambasis_bench.fingerprint.recording import every_read
from streambasis_bench.running import estimators, feeding
from streambasis_bench.running.family import peak_mb
from streambasis_bench.running.measures import MEASURES, Stopwatch, atoms
from streambasis_bench.running.records import Facts, Result


@dataclass(frozen=True)
class Protocol:
    """What an experiment fixes and what it keeps of a run, and the method's `own` settings."""

    settings: Mapping[str, Any] = field(default_factory=dict)
    labels: bool = True
    measure: str | None = None
    trace: bool = False
    atoms: bool = False
    own: Mapping[str, Any] = field(default_factory=dict)
    scenario: Scenario | None = None  # With one, the rows go to `partial_fit`.


def fit(
    method: Method, task: Task, samples: Samples, protocol: Protocol, is_shared: bool = False
) -> Result:
    """Run in this process; again, if the first try spent time on kernels that `warm_up` missed."""
    with _compiling() as seconds, every_read():
        result = _fit_once(method, task, samples, protocol)
    if sum(seconds) > max(0.1, 0.02 * (result.facts.fit_seconds or 0)):
        del result  # It would count towards the second try's memory.
        with every_read():
            result = _fit_once(method, task, samples, protocol)
    return result if is_shared else replace(result, estimator=None)


def relabel(shared: Result, method: Method, task: Task, protocol: Protocol) -> Result:
    """Label another method's fit as `method` would its own."""
    settings = estimators.parameters(
        estimators.build(method, task, protocol.settings, protocol.own)
    )
    started = time.process_time()
    with every_read():
        estimator = shared.estimator.set_params(**settings).relabel()
    facts = replace(
        shared.facts,
        label_seconds=estimator.label_seconds_,
        cpu_seconds=time.process_time() - started,
        peak_mb=peak_mb(),
        settings=json.dumps(settings, default=_describe),
    )
    return Result(facts, {"labels": estimators.checked_labels(estimator.labels_, task.n_samples)})


def warm_up(
    method: Method, task: Task, samples: Samples, protocol: Protocol, n_rows: int = 100
) -> float:
    """Fit a few rows, so that compilation and lazy imports stay outside the clock.

    Returns the seconds that went to compiling.
    """
    rank = {**protocol.settings, **protocol.own}.get("n_components")
    rows = slice(max(n_rows, 20 * (task.n_clusters or 1), rank + 1 if isinstance(rank, int) else 0))
    few = replace(samples, X=samples.X[rows].copy(), y=samples.y[rows], forms={})
    brief = replace(protocol, settings={**protocol.settings, "max_iter": 20})
    if protocol.scenario:
        brief = replace(brief, scenario=replace(protocol.scenario, checkpoints=1))
    # A method may refuse so few rows; the run itself will tell.
    with _compiling() as seconds, every_read(), suppress(Exception):
        _fit_once(method, replace(task, n_samples=few.X.shape[0]), few, brief)
    return sum(seconds)


@contextmanager
def _compiling() -> Iterator[list[float]]:
    """The list gets the seconds that Numba spent compiling, when the block ends."""
    seconds: list[float] = []
    events = sys.modules.get("numba.core.event")
    with events.install_timer("numba:compiler_lock", seconds.append) if events else nullcontext():
        yield seconds


def _fit_once(method: Method, task: Task, samples: Samples, protocol: Protocol) -> Result:
    """The estimator is given the rows and nothing else."""
    if method.skip and (reason := method.skip(task)):
        return Result(Facts("skipped", str(reason)))

    _seed_global_generators(task.seed)
    stream, shared = None, protocol.settings
    if protocol.scenario:
        stream = feeding.stream_for(method, samples, protocol.scenario, task.seed)
        n, p = stream.X.shape
        task = replace(task, n_samples=n, n_features=p, n_clusters=stream.n_clusters)
        if protocol.measure:
            shared = {"n_components": len(feeding.true_bases(samples, 0)), **shared}
    estimator = estimators.build(method, task, shared, protocol.own)
    settings = json.dumps(estimators.parameters(estimator), default=_describe)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        if stream:
            result = feeding.feed(estimator, stream, samples)
        else:
            result = _fit_at_once(estimator, method, task, samples, protocol)
    messages = "; ".join(list(dict.fromkeys(str(each.message) for each in caught))[:3])
    dtype = np.dtype(method.dtype).name
    facts = replace(result.facts, dtype=dtype, settings=settings, warnings=messages)
    return replace(result, facts=facts)


def _fit_at_once(
    estimator: Any, method: Method, task: Task, samples: Samples, protocol: Protocol
) -> Result:
    def measure(fitted: Any) -> float:
        return MEASURES[protocol.measure or ""](fitted, samples)

    stopwatch = Stopwatch(measure)
    # A batch method has no basis part-way, so it enters a recovery figure as a level.
    if protocol.trace and (protocol.measure != "ev" or hasattr(estimator, "partial_fit")):
        estimators.set_known(estimator, {"callback": stopwatch})
    # A copy, since a method may work in place. A typed table keeps its types.
    X = samples.X.copy() if hasattr(samples.X, "columns") else samples.X.astype(method.dtype)
    stopwatch.start()
    found, fit_seconds, label_seconds = _timed(estimator, X, task, protocol.labels, stopwatch)
    cpu_seconds = stopwatch.cpu_seconds
    facts = Facts("ok", "", fit_seconds, label_seconds, peak_mb(), cpu_seconds=cpu_seconds)
    arrays = atoms(estimator) if protocol.atoms else {}
    if protocol.labels:
        arrays["labels"] = estimators.checked_labels(found, task.n_samples)
    if protocol.measure:
        value = measure(estimator)
        facts = (
            replace(facts, ev=value) if protocol.measure == "ev" else replace(facts, error=value)
        )
        return Result(facts, arrays | stopwatch.trace(estimator, cpu_seconds, value))
    if not protocol.labels:
        return Result(facts, arrays)
    return Result(facts, arrays, _representation(estimator, task), estimator)


def _timed(
    estimator: Any, X: Any, task: Task, with_labels: bool, stopwatch: Stopwatch
) -> tuple[Any, float, float]:
    """The labels, the seconds of the fit, and those of the labelling."""
    if with_labels and not hasattr(estimator, "fit_predict"):
        # Not at the top: a method that needs no scikit-learn starts several times sooner.
        from streambasis.core.spectral import spectral_labels

        estimator.fit(X)
        fitted = stopwatch.seconds
        if (representation := estimators.representation_of(estimator)) is None:
            raise TypeError("the method has no fit_predict, and gave no representation")
        found = spectral_labels(representation, task.n_clusters, task.seed)
        return found, fitted, stopwatch.seconds - fitted
    found = estimator.fit_predict(X) if with_labels else estimator.fit(X)
    seconds, labelling = stopwatch.seconds, float(getattr(estimator, "label_seconds_", 0))
    return found, seconds - labelling, labelling


def _representation(estimator: Any, task: Task) -> Any:
    """None also if an attribute of that name holds something else, such as an embedding."""
    if (given := estimators.representation_of(estimator)) is None:
        return None
    from streambasis.core.affinity import check_representation

    try:
        found = check_representation(given)
    except (TypeError, ValueError):
        return None
    left = found[0] if isinstance(found, tuple) else found
    return found if left.shape[0] == task.n_samples else None


def _seed_global_generators(seed: int) -> None:
    """A run would otherwise go on from the state that the last one left."""
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)


def _describe(setting: Any) -> Any:
    if isinstance(setting, np.generic):
        return setting.item()
    return getattr(setting, "__name__", None) or repr(setting)[:200]
