"""OLRSC in mini-batches against other online learners of a basis, on equal terms.

They solve other problems: a lasso for each sample, or none. So each is judged by the one thing
that they share, the distance of held-out rows from the span of its atoms.
"""

import multiprocessing
import os
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from unittest.mock import patch

import numpy as np
from sklearn.decomposition import IncrementalPCA, MiniBatchDictionaryLearning
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_info

from streambasis import OLRSC
from streambasis_bench.speed.measure import (
    FLOAT32,
    Data,
    Row,
    both,
    side_by_side,
    span_error,
)

DIGITS = ("usps", "mnist-7k")
K, RANK, HELD_OUT = 10, 50, 1000
Learner = Callable[[np.ndarray, int], np.ndarray]  # from a stream and a batch size to atoms


def _olrsc(X: np.ndarray, batch_size: int) -> np.ndarray:
    model = OLRSC(K, batch_size=batch_size, n_epochs=1, assign_labels=None, random_state=0)
    return model.set_params(lambda2=X.shape[1] ** -0.5).fit(X).components_


def _alpha(X: np.ndarray) -> float:
    return 1.2 / np.sqrt(X.shape[1])  # the advice of Mairal et al. for unit-length rows


def _spams(X: np.ndarray, batch_size: int) -> np.ndarray:
    import spams

    settings = {"batchsize": batch_size, "iter": max(round(len(X) / batch_size), 1)}
    return spams.trainDL(X.T, K=RANK, lambda1=_alpha(X), numThreads=1, verbose=False, **settings).T


def _dictionary(X: np.ndarray, batch_size: int) -> np.ndarray:
    once = {"max_iter": 1, "tol": 0, "max_no_improvement": None, "fit_algorithm": "cd"}
    model = MiniBatchDictionaryLearning(
        RANK, alpha=_alpha(X), batch_size=batch_size, random_state=0, **once
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return model.fit(X).components_


def _incremental_pca(X: np.ndarray, batch_size: int) -> np.ndarray:
    model = IncrementalPCA(RANK - 1, batch_size=batch_size).fit(X)
    return np.vstack(
        [model.mean_, model.components_]
    )  # it centres the rows, so the mean is an atom


# Each with its default batch size (IncrementalPCA's depends on the width), and the lengths of
# stream that are tried in each doubling: more where the race is close and a try is cheap.
PEERS: dict[str, tuple[Learner, int | None, int]] = {
    "SPAMS trainDL": (_spams, 512, 4),
    "MiniBatchDictionaryLearning": (_dictionary, 256, 1),
    "IncrementalPCA": (_incremental_pca, None, 1),
}


def _quality(held_out: np.ndarray, atoms: np.ndarray) -> str:
    return f"held-out error {span_error(held_out, atoms):.4f}"


def _compare(name: str, X: np.ndarray) -> list[Row]:
    import spams  # noqa: F401  (so that its BLAS is listed)

    held_out, X = np.split(np.random.default_rng(0).permutation(X), [HELD_OUT])
    stream, rows = np.vstack([X, X]), []
    kernels = sorted({each.get("architecture") or "" for each in threadpool_info()} - {""})

    def error(atoms: np.ndarray) -> float:
        return span_error(held_out, atoms)

    def row(what: str, other: str, note: str, *sides: Callable) -> Row:
        ours, theirs = side_by_side(*sides)
        return Row(
            f"OLRSC {what}, {name}",
            other,
            ours.seconds,
            theirs.seconds,
            note=f"{note} BLAS kernels: {', '.join(kernels)}.",
            precision=FLOAT32,
            quality=both(partial(_quality, held_out), ours, theirs),
        )

    _olrsc(X[:100], 64)
    for size in (64, 512):
        sides = partial(_olrsc, stream, size), partial(_spams, stream, size)
        rows.append(row(f"in batches of {size}", "SPAMS trainDL", "Two passes.", *sides))

    for other, (learn, default, fineness) in PEERS.items():
        lengths = np.geomspace(len(stream) // 16, len(stream), 4 * fineness + 1).astype(int)
        our_errors = np.array([error(_olrsc(stream[:n], 64)) for n in lengths])
        size = default or 5 * X.shape[1]
        their_errors = np.array([error(learn(stream[:n], size)) for n in lengths])
        goal = max(our_errors.min(), their_errors.min())
        n, m = (lengths[np.argmax(errors <= goal)] for errors in (our_errors, their_errors))
        note = (
            f"Each at its default batch size, until it reaches the worse side's best, {goal:.4f}: "
            f"{n:,} rows against {m:,}, of {len(lengths)} lengths tried. The best errors "
            f"within two passes are {our_errors.min():.4f} and {their_errors.min():.4f}."
        )
        sides = partial(_olrsc, stream[:n], 64), partial(learn, stream[:m], size)
        rows.append(row("to the same error", other, note, *sides))
    return rows


def _common_kernels() -> dict[str, str]:
    """SPAMS brings an older OpenBLAS. Where it takes other kernels, all use those for AVX2."""
    import spams  # noqa: F401

    found = {each["architecture"] for each in threadpool_info() if each.get("architecture")}
    is_x86 = found & {"Haswell", "Zen", "SkylakeX", "Cooperlake", "SapphireRapids"}
    return {"OPENBLAS_CORETYPE": "Haswell"} if len(found) > 1 and is_x86 else {}


def mini_batch(data: Data) -> Iterator[Row]:
    with (
        patch.dict(os.environ, _common_kernels()),
        multiprocessing.get_context("spawn").Pool(1) as pool,
    ):
        for name in DIGITS:
            yield from pool.apply(_compare, (name, data(name)[0].astype(np.float32)))


BENCHMARKS = (mini_batch,)
