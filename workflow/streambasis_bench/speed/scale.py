"""The online methods on data that is long, wide or larger than memory, each in a new process."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.datasets import make_blobs

from streambasis import OLRSC, OnlineConvexMF
from streambasis.analysis.explain.scores import score_labels
from streambasis_bench.running.family import peak_mb
from streambasis_bench.speed.measure import FLOAT64, Data, Row, alone, both, side_by_side

KINDS = (OLRSC, OnlineConvexMF)
CHUNK = 10_000
LENGTHS = (10**4, 10**5, 10**6, 10**7)
ALLOWED_MB = 800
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
            note = "at 10⁴, 10⁵, 10⁶, 10⁷: " + ", ".join(f"{value:.3g}" for value in values)
            what = f"{kind.__name__}, 10⁷ rows, {what}"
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


def _fit_mapped(kind: type, path: Path) -> np.ndarray:
    # The limit counts all private memory, but not the pages of a file that is only read.
    resource.setrlimit(resource.RLIMIT_DATA, (ALLOWED_MB * 2**20,) * 2)
    return kind(3, random_state=0).fit_predict(np.load(path, mmap_mode="r"))


def memory_map(data: Data) -> Iterator[Row]:
    n, n_features, classes = 2_000_000, 256, []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.npy")
        rows = np.lib.format.open_memmap(path, "w+", np.float32, (n, n_features))
        for count, (X, y) in enumerate(_blobs(n, n_features, 1)):
            rows[count * CHUNK : (count + 1) * CHUNK] = X
            classes.append(y)
        for kind in KINDS:
            scores = score_labels(np.concatenate(classes), alone(_fit_mapped, kind, path))
            what = f"{kind.__name__}, memory allowed to fit a mapped file"
            yield Row(
                what,
                "the file",
                ALLOWED_MB,
                rows.nbytes / 2**20,
                "MB",
                f"{n:,} rows labelled",
                precision=(SOLVES_IN[kind], ""),
                quality=(f"accuracy {scores['accuracy']:.1%}", ""),
            )


def _fit_sparse(kind: type) -> tuple[float, float, float]:
    """Counts of the full PBMC's shape, 2% filled; each of ten classes favours its own genes."""
    (n, p), filled, random = (94_655, 32_738), 655, np.random.default_rng(0)
    y, stride = random.integers(10, size=n), p // filled
    favoured = random.integers(stride, size=(10, filled))
    columns = np.empty((n, filled), np.int32)
    for row, label in zip(columns, y, strict=True):
        stray = random.random(filled) < 0.5
        row[:] = np.where(stray, random.integers(stride, size=filled), favoured[label])
    columns += stride * np.arange(filled, dtype=np.int32)
    counts = random.integers(1, 4, size=columns.size, dtype=np.int8).astype(np.float32)
    starts = filled * np.arange(n + 1, dtype=np.int32)
    X = sparse.csr_array((counts, columns.ravel(), starts), shape=(n, p))
    started = time.perf_counter()
    labels = kind(10, random_state=0).fit_predict(X)
    return peak_mb(), time.perf_counter() - started, score_labels(y, labels)["accuracy"]


def wide_sparse(data: Data) -> Iterator[Row]:
    for kind in KINDS:
        peak, seconds, accuracy = alone(_fit_sparse, kind)
        what = f"{kind.__name__} on sparse 94,655 × 32,738, peak memory"
        note = f"the matrix included; {seconds:.0f} s"
        yield Row(
            what,
            "2 GB",
            peak,
            2e9 / 2**20,
            "MB",
            note,
            precision=(SOLVES_IN[kind], ""),
            quality=(f"accuracy {accuracy:.1%}", ""),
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
    for call in ("OLRSC(2)", "OLRSC(2, batch_size=1)", "OnlineConvexMF(2)"):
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
        note = f"the import compiles nothing; {later:.1f} s from the cache"
        yield Row(
            f"First fit of {call}",
            "20 s",
            first,
            20,
            note=note,
            precision=("float64", ""),
            quality=("", ""),
        )


BENCHMARKS = (stream, memory_map, wide_sparse, many_clusters, compilation)
