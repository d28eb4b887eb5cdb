"""The online methods against plain NumPy, SPAMS and scikit-learn."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy.optimize import nnls
from sklearn.decomposition import IncrementalPCA, MiniBatchDictionaryLearning

from streambasis import OLRSC, OnlineConvexMF
from streambasis_baselines import ORPCA
from streambasis_bench.results.metrics import score_labels
from streambasis_bench.results.runs_file import read_runs
from streambasis_bench.speed import plain_online
from streambasis_bench.speed.measure import Data, Row, Score, side_by_side
from streambasis_bench.speed.profiles import per_sample_profile, thread_profile

DIGITS = ("usps", "mnist-7k")
K, RANK = 10, 50


def per_sample(data: Data) -> Iterator[Row]:
    for name in DIGITS:
        X = data(name)[0][:2000]
        start = np.random.default_rng(0).standard_normal((RANK, X.shape[1]))
        for kind, plain in ((OLRSC, plain_online.olrsc), (ORPCA, plain_online.orpca)):
            model = kind(
                K, batch_size=1, n_epochs=1, shuffle=False, dict_init=start, assign_labels=None
            )
            model.fit(X[:20])
            ours, theirs = side_by_side(partial(model.fit, X), partial(plain, X.T, start.T, 1))
            difference = np.abs(ours.result.components_ - theirs.result[0].T).max()
            what = f"{kind.__name__} per sample, {name}"
            profile = per_sample_profile(model, ours.seconds / len(X), theirs.seconds / len(X))
            note = f"{len(X):,} samples; the bases differ by {difference:.0e}. {profile}"
            yield Row(what, "plain NumPy", ours.seconds, theirs.seconds, 7, note=note)


def _spams_dictionary(X: np.ndarray, alpha: float) -> None:
    import spams

    batches = round(2 * len(X) / 512)
    spams.trainDL(
        X.T, K=RANK, lambda1=alpha, batchsize=512, iter=batches, numThreads=1, verbose=False
    )


def _incremental_pca(X: np.ndarray) -> None:
    IncrementalPCA(RANK).fit(np.vstack([X, X]))


def mini_batch(data: Data) -> Iterator[Row]:
    for name in DIGITS:
        X = data(name)[0].astype(np.float32)
        alpha = 1.2 / np.sqrt(X.shape[1])  # the advice of Mairal et al. for unit-length rows
        model = OLRSC(K, assign_labels=None, random_state=0).fit(X[:100])
        dictionary = MiniBatchDictionaryLearning(
            RANK, alpha=alpha, max_iter=2, tol=0, max_no_improvement=None, fit_algorithm="cd"
        )
        others = {
            "SPAMS trainDL": partial(_spams_dictionary, X, alpha),
            "MiniBatchDictionaryLearning": partial(dictionary.fit, X),
            "IncrementalPCA": partial(_incremental_pca, X),
        }
        ours, *timings = side_by_side(partial(model.fit, X), *others.values())
        for other, theirs in zip(others, timings, strict=True):
            yield Row(f"OLRSC in mini-batches, {name}", other, ours.seconds, theirs.seconds, 1)


def mini_batch_accuracy(data: Data) -> Iterator[Row]:
    """The per-sample side is the OLRSC-F column of the tables, on the same rows and seeds."""
    runs = read_runs(Path("paper_tables"))
    runs = runs[(runs["method"] == "olrsc-f") & (runs["status"] == "ok")]
    for name, cell in runs.groupby("dataset", sort=False):
        scores = []
        for run in cell.itertuples():
            X, y = data(run.requested, run.seed)
            model = OLRSC(int(run.n_clusters), assign_labels="kmeans", random_state=run.seed)
            scores.append(score_labels(y, model.fit_predict(X.astype(np.float32)))["accuracy"])
        ours, theirs = 100 * np.mean(scores), 100 * cell["accuracy"].mean()
        what, note = f"k-means accuracy in mini-batches, {name}", f"mean of {len(cell)} seeds"
        yield Score(what, "per sample", float(ours), theirs, 2, "%", note)


def mini_batch_threads(data: Data) -> Iterator[Row]:
    X = data("mnist-7k")[0].astype(np.float32)
    for size in (64, 512):
        model = OLRSC(K, batch_size=size, assign_labels=None, random_state=0).fit(X[:100])
        two, one = side_by_side(partial(model.fit, X), partial(model.fit, X), threads=(2, 1))
        what = f"OLRSC in batches of {size} on two threads, mnist-7k"
        note = thread_profile(partial(model.fit, X))
        yield Row(what, "one thread", two.seconds, one.seconds, 1.5, note=note)


def _cvxmf(X: np.ndarray, cluster_on: str | None) -> OnlineConvexMF:
    return OnlineConvexMF(
        K, n_representatives=25, alpha=0.1, max_iter=1200, cluster_on=cluster_on, random_state=0
    ).fit(X)


def online_cvxmf(data: Data) -> Iterator[Row]:
    X = 200 * data("mnist-10k")[0]
    _cvxmf(X[:20], None)
    dictionary = MiniBatchDictionaryLearning(
        K, alpha=0.1, batch_size=1, max_iter=1, tol=0, max_no_improvement=None, random_state=0
    )
    ours, theirs = side_by_side(partial(_cvxmf, X, None), partial(dictionary.fit, X[:1200]))
    other = "MiniBatchDictionaryLearning(batch_size=1)"
    note = f"{ours.result.n_iter_} steps against {theirs.result.n_steps_}"
    yield Row("Online cvxMF, mnist-10k", other, ours.seconds, theirs.seconds, 1, note=note)


def _errors(X: np.ndarray, atoms: np.ndarray) -> str:
    """The mean distance of a row from the atoms' span, and from their convex hull."""
    span = np.linalg.norm(X - X @ np.linalg.pinv(atoms) @ atoms, axis=1).mean()
    heavy = 1e3 * np.linalg.norm(atoms)  # an extra coordinate holds the weights' sum to 1
    system = np.vstack([atoms.T, np.full(len(atoms), heavy)])
    hull = np.mean([nnls(system, np.append(x, heavy))[1] for x in X])
    return f"{span:.1f} (span), {hull:.1f} (hull)"


def archetypes(data: Data) -> Iterator[Row]:
    import spams

    X = 200 * data("mnist-10k")[0]
    _cvxmf(X[:20], "codes")
    ours, theirs = side_by_side(
        partial(_cvxmf, X, "reconstruction"),
        partial(spams.archetypalAnalysis, X.T, p=K, numThreads=1),
    )
    errors = _errors(X, ours.result.components_), _errors(X, theirs.result.T)
    note = "mean error on rows of length 200: {} against {}".format(*errors)
    what = "Online cvxMF with labels, mnist-10k"
    yield Row(what, "SPAMS archetypalAnalysis", ours.seconds, theirs.seconds, 20, note=note)


BENCHMARKS = (
    per_sample,
    mini_batch,
    mini_batch_accuracy,
    mini_batch_threads,
    online_cvxmf,
    archetypes,
)
