"""The online methods on data that is long or has many clusters, and the wait for compilation."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.datasets import make_blobs

from streambasis import OLRSC, OnlineConvexMF
from streambasis.analysis.explain.scores import score_labels
from streambasis_bench.running.family import peak_mb
from streambasis_bench.speed.measure import FLOAT64, Data, Row, alone, both, side_by_side

KINDS = (OLRSC, OnlineConvexMF)
CHUNK = 10_000
LENGTHS = (10**4, 10**5, 10**6)
SOLVES_IN = {OLRSC: "float32", OnlineConvexMF: "float64"}  # given float32 rows


def _blobs(n: int, n_features: int, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    centres = 3 * np.random.default_rng(0).standard_normal((3, n_features), np.float32)
    random = np.random.default_rng(seed)
    for _ in range(n // CHUNK):
        y = random.integers(3, size=CHUNK)
        yield centres[y] + random.standard_normal((CHUNK, n_features), np.float32), y


def _stream(kind: type) -> list[tuple[float, float, float, float]]:
    """At each length: µs a row to learn and to predict, peak memory, and accuracy."""
    settings = {"n_representatives": 5} if kind is OnlineConvexMF else {}
    X, _ = next(_blobs(CHUNK, 16, 1))
    kind(3, **settings).partial_fit(X).predict(X)
    model, learning, points = kind(3, random_state=0, **settings), 0.0, []
    for count, (X, y) in enumerate(_blobs(LENGTHS[-1], 16, 1), start=1):
        started = time.perf_counter()
        model.partial_fit(X)
        learning += time.perf_counter() - started
        if (n := count * CHUNK) in LENGTHS:
            accuracy, predicting = score_labels(y, model.predict(X))["accuracy"], 0.0
            for fresh, _ in _blobs(n, 16, 2):
                started = time.perf_counter()
                model.predict(fresh)
                predicting += time.perf_counter() - started
            points.append((1e6 * learning / n, 1e6 * predicting / n, peak_mb(), accuracy))
    return points


def stream(data: Data) -> Iterator[Row]:
    for kind in KINDS:
        *columns, accuracies = zip(*alone(_stream, kind), strict=True)
        measures = ("partial_fit", "µs a row"), ("predict", "µs a row"), ("peak memory", "MB")
        for (what, unit), values in zip(measures, columns, strict=True):
            note = "at 10⁴, 10⁵, 10⁶: " + ", ".join(f"{value:.3g}" for value in values)
            what = f"{kind.__name__}, 10⁶ rows, {what}"
            yield Row(
                what,
                "10⁴ rows",
                values[-1],
                values[0],
                unit,
                note,
                precision=(SOLVES_IN[kind], SOLVES_IN[kind]),
                quality=(f"accuracy {accuracies[-1]:.1%}", f"accuracy {accuracies[0]:.1%}"),
            )


def _accuracy(kind: type, X: np.ndarray, y: np.ndarray) -> float:
    return score_labels(y, kind(y.max() + 1, random_state=0).fit_predict(X))["accuracy"]


def many_clusters(data: Data) -> Iterator[Row]:
    for kind, k in (OLRSC, 20), (OnlineConvexMF, 10):
        problems = [make_blobs(3000, 100, centers=each, random_state=0) for each in (4 * k, k)]
        kind(2).fit(problems[0][0][:100])
        many, few = side_by_side(*(partial(_accuracy, kind, *problem) for problem in problems))
        yield Row(
            f"{kind.__name__}, {4 * k} clusters in 3,000 × 100",
            f"{k} clusters",
            many.seconds,
            few.seconds,
            note=f"{many.seconds / few.seconds:.1f} times as long",
            precision=FLOAT64,
            quality=both("accuracy {:.1%}".format, many, few),
        )


_FIRST_FIT = """
import os, time, numpy, streambasis
assert not any(files for _, _, files in os.walk(os.environ["NUMBA_CACHE_DIR"])) or {cached}
started = time.perf_counter()
streambasis.{call}.fit(numpy.random.default_rng(0).random((50, 5)))
print(time.perf_counter() - started)
"""


def compilation(data: Data) -> Iterator[Row]:
    for call in ("NeighborCut(2)", "OLRSC(2)", "OnlineConvexMF(2)"):
        with tempfile.TemporaryDirectory() as cache:
            first, later = (
                float(
                    subprocess.check_output(
                        [sys.executable, "-c", _FIRST_FIT.format(call=call, cached=cached)],
                        env={**os.environ, "NUMBA_CACHE_DIR": cache},
                    )
                )
                for cached in (False, True)
            )
        what = f"First fit of {call}"
        yield Row(what, "its kernels cached", first, later, precision=FLOAT64, quality=("", ""))


BENCHMARKS = (stream, many_clusters, compilation)
