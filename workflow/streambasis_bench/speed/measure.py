"""Time the two sides of a ratio in turn, in one process."""

import statistics
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

REPEATS = 3
# A data set's name to its rows, scaled as in the tables, and its classes.
Data = Callable[[str], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Row:
    """One line of the benchmark. It is met if theirs / ours reaches the target."""

    what: str
    against: str
    ours: float
    theirs: float
    target: float
    unit: str = "s"
    note: str = ""

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours


@dataclass(frozen=True)
class Timing:
    seconds: float
    result: Any


def side_by_side(*sides: Callable[[], Any], threads: tuple[int, ...] = ()) -> list[Timing]:
    """Each side's median time and last result, on one thread unless `threads` says otherwise.

    The sides alternate, so that a busy moment hits both. Compile them first, on a small input.
    """
    seconds: list[list[float]] = [[] for _ in sides]
    results: list[Any] = [None] * len(sides)
    for _ in range(REPEATS):
        for i, side in enumerate(sides):
            results[i] = None
            with (
                threadpool_limits(threads[i] if threads else 1),
                warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
            ):
                started = time.perf_counter()
                results[i] = side()
                seconds[i].append(time.perf_counter() - started)
    return [Timing(statistics.median(s), r) for s, r in zip(seconds, results, strict=True)]
