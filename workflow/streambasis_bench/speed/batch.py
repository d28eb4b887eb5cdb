"""The batch methods and the spectral step. Each row's note says what part of a fit it times."""

import statistics
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from sklearn.cluster import spectral_clustering
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

from streambasis import OLRSC
from streambasis.analysis.explain.scores import score_labels
from streambasis.core.spectral import spectral_labels
from streambasis.core.threads import blocks, threaded_map
from streambasis_baselines import LRR, PCP, SSC
from streambasis_baselines.common.batch import used_features
from streambasis_baselines.cvxmf import multiplicative_updates
from streambasis_bench.speed import plain_batch
from streambasis_bench.speed.measure import FLOAT32, FLOAT64, Data, Row, both, side_by_side

SSC_ROUNDS, SSC_SAMPLES, TIMED_PRODUCTS = 149, 1000, 10
MAX_PLAIN_ROUNDS = 130
CVXMF_ROUNDS = 10


def ssc(data: Data) -> Iterator[Row]:
    Z = data("mnist-7k")[0].astype(np.float32)
    rounds = SSC().rounds(Z)
    rounds.run(slice(0, 2), 2, 0)
    out = np.empty((SSC_SAMPLES, len(Z)), np.float32)

    def express() -> str:
        with threaded_map() as run:
            halves = blocks(SSC_SAMPLES, SSC_SAMPLES // 2)
            parts = list(run(lambda rows: rounds.run(rows, SSC_ROUNDS, 0), halves))
        return f"‖C‖₁ {sum(abs(part[0]).sum() for part in parts):.1f}"

    def multiply() -> None:
        for _ in range(TIMED_PRODUCTS):
            np.matmul(Z[:SSC_SAMPLES], Z.T, out=out)

    one, two, products = side_by_side(express, express, multiply, threads=(1, 2, 1))
    rate = 2 * out.size * Z.shape[1] * TIMED_PRODUCTS / products.seconds
    note = (
        f"All rounds for {SSC_SAMPLES:,} of the {len(Z):,} samples, which are independent, with "
        "all samples as atoms; without the set-up."
    )
    yield Row(
        "SSC, 149 rounds, MNIST-7K",
        "one float32 product a round",
        one.seconds,
        products.seconds / TIMED_PRODUCTS * SSC_ROUNDS,
        note=f"{note} The product ran at {rate / 1e9:.0f} GFLOP/s.",
        precision=FLOAT32,
        quality=(one.result, "none: a yardstick, which solves nothing"),
    )
    yield Row(
        "SSC on two threads",
        "one thread",
        two.seconds,
        one.seconds,
        note=note,
        precision=FLOAT32,
        quality=(two.result, one.result),
    )


def low_rank(data: Data) -> Iterator[Row]:
    Z = data("usps")[0]
    alpha = max(Z.shape) ** -0.5
    for model, plain in (LRR(assign_labels=None), plain_batch.lrr), (PCP(), plain_batch.pcp):
        model.fit(Z[:50])
        (ours,) = side_by_side(partial(model.fit, Z))
        # The first of LRR's factors has orthonormal columns.
        low = model.representation_factors_[1] if isinstance(model, LRR) else model.low_rank_
        objective = np.linalg.norm(low, "nuc") + alpha * np.abs(Z - model.low_rank_).sum()
        seconds, reached = _rounds_until(plain(Z.T, alpha), objective * (1 + 1e-4))
        yield Row(
            f"{type(model).__name__}, USPS",
            "a plain augmented Lagrangian with a full SVD a round",
            ours.seconds,
            statistics.median(seconds) * len(seconds),
            note=f"Ours: a whole fit of {model.n_iter_} rounds. Theirs: one run of {len(seconds)} "
            f"rounds, each counted at the median; it stops within 1e-4 of ours or after "
            f"{MAX_PLAIN_ROUNDS}.",
            precision=FLOAT64,
            quality=(f"objective {objective:.4f}", f"objective {reached:.4f}"),
        )


def _rounds_until(rounds: Iterator[Callable[[], float]], goal: float) -> tuple[list[float], float]:
    seconds: list[float] = []
    reached = np.inf
    with threadpool_limits(1):
        while reached > goal and len(seconds) < MAX_PLAIN_ROUNDS:
            started = time.perf_counter()
            objective = next(rounds)
            seconds.append(time.perf_counter() - started)
            reached = objective()
    return seconds, reached


def convex_mf(data: Data) -> Iterator[Row]:
    X = data("mnist-7k")[0]
    start = np.arange(len(X)) % 10  # a round's work does not depend on the start
    sides = (
        multiplicative_updates(used_features(X), start, 10),
        plain_batch.convex_mf(X.T, start, 10),
    )

    def advance(rounds: Iterator[Any], count: int = CVXMF_ROUNDS) -> np.ndarray:
        return list(islice(rounds, count))[-1][1]

    for rounds in sides:
        advance(rounds, 1)
    ours, theirs = side_by_side(*(partial(advance, rounds) for rounds in sides))
    yield Row(
        "cvxMF, MNIST-7K",
        "the same updates with K formed",
        ours.seconds,
        theirs.seconds,
        note=f"{CVXMF_ROUNDS} rounds, without the time to form K. The two G differ by "
        f"{np.abs(ours.result - theirs.result).max():.0e}.",
        precision=FLOAT64,
        quality=both(lambda G: f"‖G‖ {np.linalg.norm(G):.6f}", ours, theirs),
    )


def spectral_step(data: Data) -> Iterator[Row]:
    model = OLRSC(10, batch_size=1, assign_labels="spectral", random_state=0)
    X, y = data("mnist-10k")
    model.set_params(lambda2=X.shape[1] ** -0.5, n_epochs=2)
    U, Vt = model.fit(X.astype(np.float32)).representation_factors_
    label = partial(spectral_labels, (U, Vt), 10, 0)

    def dense() -> np.ndarray:
        W = plain_batch.affinity(U @ Vt)
        return spectral_clustering(W, n_clusters=10, n_init=20, random_state=0)

    one, two, theirs = side_by_side(label, label, partial(_with_peak, dense), threads=(1, 2, 1))
    (their_labels, their_peak), (_, our_peak) = theirs.result, _with_peak(label)
    what, against = "The spectral step, MNIST-10K", "scikit-learn on the dense affinity"
    note = (
        "From OLRSC's factors. The labels agree to an ARI of "
        f"{adjusted_rand_score(one.result, their_labels):.2f}; scikit-learn drops the diagonal "
        "and does not scale the rows to unit length."
    )
    on_one, on_two, dense_score = (
        f"accuracy {score_labels(y, labels)['accuracy']:.1%}"
        for labels in (one.result, two.result, their_labels)
    )
    row = partial(Row, precision=FLOAT32, quality=(on_one, dense_score))
    yield row(what, against, one.seconds, theirs.seconds, note=note)
    yield row(f"{what}: memory", against, our_peak, their_peak, "MB", "Peak of all arrays.")
    what = "The spectral step on two threads"
    yield row(what, "one thread", two.seconds, one.seconds, quality=(on_two, on_one))


def _with_peak(work: Callable[[], np.ndarray]) -> tuple[np.ndarray, float]:
    tracemalloc.start()
    try:
        return work(), tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


BENCHMARKS = (ssc, low_rank, convex_mf, spectral_step)
