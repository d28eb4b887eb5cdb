"""The online methods, a sample at a time, against plain NumPy and scikit-learn."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.decomposition import MiniBatchDictionaryLearning

from streambasis import OLRSC, OnlineConvexMF
from streambasis_baselines import ORPCA
from streambasis_bench.speed import plain_online
from streambasis_bench.speed.measure import FLOAT64, Data, Row, both, side_by_side, span_error
from streambasis_bench.speed.mini_batches import DIGITS, RANK, K


def per_sample(data: Data) -> Iterator[Row]:
    for name in DIGITS:
        X, held_out = np.split(data(name)[0][:2000], 2)
        start = np.random.default_rng(0).standard_normal((RANK, X.shape[1]))
        for kind, plain in ((OLRSC, plain_online.olrsc), (ORPCA, plain_online.orpca)):
            model = kind(
                K, batch_size=1, n_epochs=1, shuffle=False, dict_init=start, assign_labels=None
            )
            model.set_params(lambda2=X.shape[1] ** -0.5).fit(X[:20])
            ours, theirs = side_by_side(partial(model.fit, X), partial(plain, X.T, start.T, 1))
            bases = ours.result.components_, theirs.result[0].T
            errors = [f"held-out error {span_error(held_out, basis):.4f}" for basis in bases]
            yield Row(
                f"{kind.__name__} per sample, {name}",
                "plain NumPy",
                ours.seconds,
                theirs.seconds,
                note=f"{len(X):,} samples; the bases differ by {np.ptp(bases, axis=0).max():.0e}.",
                precision=FLOAT64,
                quality=(errors[0], errors[1]),
            )


def _cvxmf(X: np.ndarray) -> np.ndarray:
    model = OnlineConvexMF(K, n_representatives=25, alpha=0.1, max_iter=1200, random_state=0)
    return model.set_params(adaptive=False, cluster_on=None).fit(X).components_


def online_cvxmf(data: Data) -> Iterator[Row]:
    X = 200 * data("mnist-10k")[0]
    _cvxmf(X[:20])
    dictionary = MiniBatchDictionaryLearning(
        K, alpha=0.1, batch_size=1, max_iter=1, tol=0, max_no_improvement=None, random_state=0
    )
    ours, theirs = side_by_side(partial(_cvxmf, X), lambda: dictionary.fit(X[-1200:]).components_)
    yield Row(
        "Online cvxMF, 1,200 steps, mnist-10k",
        "MiniBatchDictionaryLearning(batch_size=1)",
        ours.seconds,
        theirs.seconds,
        note="Rows have length 200. Its atoms are free and have length 1, which leaves step 3 out.",
        precision=FLOAT64,
        quality=both(lambda atoms: f"error {span_error(X, atoms):.1f} (span)", ours, theirs),
    )


BENCHMARKS = (per_sample, online_cvxmf)
