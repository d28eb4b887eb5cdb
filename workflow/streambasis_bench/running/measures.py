"""What the suite measures on a fitted estimator. No method reports its own objective."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.linalg

from streambasis_bench.datasets.generators import Samples

ATOM_ATTRIBUTES = ("representatives", "representative_sets", "representative_indices", "weights")
TRACE_GROWTH = 1.3  # About nine points a decade.


def expressed_variance(components: np.ndarray, bases: np.ndarray) -> float:
    """The share of the true bases' energy that lies in the span of the components (all rows)."""
    span = scipy.linalg.orth(np.asarray(components, dtype=np.float64).T)
    return float(np.sum((bases @ span) ** 2) / np.sum(bases**2))


def recovery(estimator: Any, samples: Samples) -> float:
    """Expressed variance of the learned basis, or of the cleaned data's leading directions."""
    assert samples.bases is not None
    if hasattr(estimator, "components_"):
        return expressed_variance(estimator.components_, samples.bases)
    cleaned = np.asarray(estimator.low_rank_, dtype=np.float64)
    energies, directions = np.linalg.eigh(cleaned.T @ cleaned)
    # Directions beyond the cleaned data's rank are rounding noise.
    leading = directions.T[energies > 1e-12 * energies[-1]][-len(samples.bases) :]
    return expressed_variance(leading, samples.bases) if len(leading) else 0.0


def reconstruction_error(estimator: Any, samples: Samples) -> float:
    """Mean ‖x − Dα‖ with least-squares α, in the space that the method factorized."""
    X = samples.X + getattr(estimator, "shift_", 0)
    span = scipy.linalg.orth(np.asarray(estimator.components_, dtype=np.float64).T)
    X -= X @ span @ span.T
    return float(np.linalg.norm(X, axis=1).mean())


MEASURES = {"ev": recovery, "error": reconstruction_error}


def atoms(estimator: Any) -> dict[str, np.ndarray]:
    """The atoms in the data's own space, and the samples behind them where a method has such."""
    kept = {
        name: np.asarray(getattr(estimator, f"{name}_"))
        for name in ATOM_ATTRIBUTES
        if hasattr(estimator, f"{name}_")
    }
    return {"components": estimator.components_ - getattr(estimator, "shift_", 0), **kept}


class Stopwatch:
    """Times a fit. As its callback, it measures at log-spaced steps while the clock is paused."""

    def __init__(self, measure: Callable[[Any], float]) -> None:
        self._measure = measure
        self._calls = 0
        self._due = 1.0
        self._points: dict[int, tuple[float, float]] = {}
        self.start()

    def start(self, seconds: float = 0, cpu_seconds: float = 0) -> None:
        """Let the clocks run on from these readings."""
        self._start = time.perf_counter() - seconds
        self._cpu_start = time.process_time() - cpu_seconds

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._start

    @property
    def cpu_seconds(self) -> float:
        """Of this process alone. Unlike `seconds`, they leave out the wait for a busy core."""
        return time.process_time() - self._cpu_start

    def __call__(self, estimator: Any) -> None:
        self._calls += 1
        if self._calls >= self._due:
            seconds, cpu_seconds = self.seconds, self.cpu_seconds
            self._due = self._calls * TRACE_GROWTH
            self._points[self._step(estimator)] = (cpu_seconds, self._measure(estimator))
            self.start(seconds, cpu_seconds)

    def trace(self, estimator: Any, seconds: float, value: float) -> dict[str, np.ndarray]:
        """The points so far, in processor time, ending with the fitted estimator's own."""
        if not self._points:
            return {}
        points = {**self._points, self._step(estimator): (seconds, value)}
        times, values = np.transpose(list(points.values()))
        return {"trace_step": np.array(list(points)), "trace_seconds": times, "trace_value": values}

    def _step(self, estimator: Any) -> int:
        names = ("n_iter_", "n_samples_seen_")
        counts = (getattr(estimator, name) for name in names if hasattr(estimator, name))
        return int(next(counts, self._calls))
