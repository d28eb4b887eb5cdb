"""Time the two sides of a ratio in turn, in one process."""

import multiprocessing
import statistics
import time
import warnings
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from scipy.linalg import orth
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

REPEATS = 3
LONG = 10  # seconds; a longer side is timed once, as a busy moment then counts for little
FLOAT32, FLOAT64 = ("float32", "float32"), ("float64", "float64")
# A data set's name to its rows, of unit length, and its classes.
Data = Callable[[str], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Row:
    """One line of the benchmark. Its ratio is theirs / ours."""

    what: str
    against: str
    ours: float
    theirs: float
    unit: str = "s"
    note: str = ""
    _: KW_ONLY
    precision: tuple[str, str]  # ours and theirs, such as ("float32", "float64")
    quality: tuple[str, str]  # what each side reached, such as ("ARI 0.91", "ARI 0.90")

    @property
    def lead(self) -> str:
        return f"{self.theirs / self.ours:.2f}×"


class Score(Row):
    """Its lead is a difference in points."""

    @property
    def lead(self) -> str:
        return f"{self.ours - self.theirs:+.1f}"


@dataclass(frozen=True)
class Timing:
    seconds: float
    result: Any


def side_by_side(*sides: Callable[[], Any]) -> list[Timing]:
    """Each side's median time and last result, on one thread.

    The sides alternate, so that a busy moment hits both. Compile them first, on a small input.
    """
    seconds: list[list[float]] = [[] for _ in sides]
    results: list[Any] = [None] * len(sides)
    for _ in range(REPEATS):
        for i, side in enumerate(sides):
            if seconds[i] and seconds[i][0] > LONG:
                continue
            results[i] = None
            with (
                threadpool_limits(1),
                warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
            ):
                started = time.perf_counter()
                results[i] = side()
                seconds[i].append(time.perf_counter() - started)
    return [Timing(statistics.median(s), r) for s, r in zip(seconds, results, strict=True)]


def alone(function: Callable[..., Any], *arguments: Any) -> Any:
    """The function's value, from a new process on one thread, whose peak memory is its own."""
    with multiprocessing.get_context("forkserver").Pool(1, threadpool_limits, (1,)) as pool:
        return pool.apply(function, arguments)


def span_error(X: np.ndarray, atoms: np.ndarray) -> float:
    """The mean distance of a row from the atoms' span, less directions that are mere rounding."""
    span = orth(np.asarray(atoms).T).astype(np.float64)
    return float(np.linalg.norm(X - X @ span @ span.T, axis=1).mean())


def both(describe: Callable[[Any], str], ours: Timing, theirs: Timing) -> tuple[str, str]:
    """A row's quality, from the two sides' results."""
    return describe(ours.result), describe(theirs.result)
