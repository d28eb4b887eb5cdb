"""One run on rows that are at hand, outside the workflow."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from streambasis_baselines import Task
from streambasis_bench.datasets.generators import Samples
from streambasis_bench.running.discovery import Origin, load
from streambasis_bench.running.isolation import Limits, isolated
from streambasis_bench.running.records import Facts, Result
from streambasis_bench.running.representation_scores import score_representation
from streambasis_bench.running.trial import Protocol, fit, warm_up


def run_method(
    origin: Origin, name: str, task: Task, X: Any, limits: Limits, truth: np.ndarray | None = None
) -> Result:
    """Label `X` in a child process with one thread. A failure is a result too.

    With `truth`, which the child is not given, a representation is scored.
    """
    outcome = isolated(partial(_work, origin, name, task, X, truth is not None), limits)
    if outcome.status != "ok":
        return Result(Facts.of_failure(outcome))
    result: Result = outcome.value
    if result.representation is None or truth is None:
        return result
    scores: dict[str, Any] = score_representation(result.representation, truth)
    return Result(replace(result.facts, **scores), result.arrays)


def _work(origin: Origin, name: str, task: Task, X: Any, with_representation: bool) -> Result:
    method, samples = load(origin)[name], Samples(X, np.zeros(X.shape[0], dtype=int), [])
    with threadpool_limits(1):
        warm_up(method, task, samples, Protocol())
    with threadpool_limits(1):  # Anew, for the libraries that the warm-up loaded.
        result = fit(method, task, samples, Protocol())
    return result if with_representation else replace(result, representation=None)
