"""Time the two sides of a ratio in turn, in one process."""

import statistics
import time
import warnings
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

REPEATS = 3
# A data set's name, and optionally a seed, to its rows, of unit length, and its classes.
Data = Callable[..., tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Row:
    """One line of the benchmark. Its ratio is theirs / ours, which should reach the target."""

    what: str
    against: str
    ours: float
    theirs: float
    target: float | None = None
    unit: str = "s"
    note: str = ""
    _: KW_ONLY
    precision: tuple[str, str] = ("", "")  # ours and theirs, such as ("float32", "float64")
    quality: tuple[str, str] = ("", "")  # what each side reached, such as ("ARI 0.91", "ARI 0.90")

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours

    def verdict(self) -> tuple[str, str, bool | None]:
        """What was reached, what was wanted, and whether that is met."""
        if self.target is None:
            return f"{self.ratio:.2f}×", "", None
        return f"{self.ratio:.2f}×", f"{self.target:.3g}×", self.ratio >= self.target


class Score(Row):
    """It is met if ours is at most `target` points below theirs."""

    def verdict(self) -> tuple[str, str, bool | None]:
        gain, allowed = self.ours - self.theirs, self.target or 0
        return f"{gain:+.1f}", f"-{allowed:g}", gain >= -allowed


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
