"""The neighbours against scikit-learn's, and the search against every partition."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from streambasis.neighbors.cut import lowest_cut, objective
from streambasis.neighbors.graph import make_graph, trial_neighbours
from streambasis.neighbors.graph_kernels import Graph, contract, join
from streambasis.neighbors.nearest import (
    ABSOLUTE_COSINE,
    COSINE,
    DISTANCE,
    EXACT_ROWS,
    make_index,
    nearest,
)


def random_graph(n, seed, share=0.5):
    random = np.random.default_rng(seed)
    W = np.triu(random.random((n, n)) * (random.random((n, n)) < share), 1) + 0.05 * np.eye(n, k=1)
    W = (W + W.T) / (2 * W.sum())
    links = sparse.csr_array(W)
    starts, targets = links.indptr.astype(np.int64), links.indices.astype(np.int32)
    return W, Graph(starts, targets, links.data, np.zeros(n), W.sum(axis=1))


def plain_objectives(W, labellings, k, pull):
    members = np.eye(k)[labellings]
    assoc = np.einsum("lic,ij,ljc->lc", members, W, members)
    return 1 - np.mean(assoc / (W.sum(axis=1) @ members + pull / k), axis=1)


@pytest.mark.parametrize(("n", "k"), [(11, 2), (9, 3), (7, 4)])
@pytest.mark.parametrize("pull", [0.002, 0.07])
def test_the_search_finds_the_best_of_all_partitions(n, k, pull):
    every = np.array([each for each in product(range(k), repeat=n) if len(set(each)) == k])
    for seed in range(20):
        W, graph = random_graph(n, seed)
        found = lowest_cut(graph, k, pull, seed, n_starts=8)
        assert_allclose(found.objective, plain_objectives(W, found.labels[None], k, pull)[0])
        assert_allclose(found.objective, plain_objectives(W, every, k, pull).min())


@pytest.mark.parametrize("seed", range(5))
def test_joining_takes_the_cheapest_linked_pair_each_time(seed):
    W, graph = random_graph(14, seed, 0.25)
    labels, tau = np.arange(14), 0.01
    for k in range(13, 1, -1):
        pairs = {(labels[i], labels[j]) for i, j in np.argwhere(W) if labels[i] < labels[j]}
        joined = [
            np.unique(np.where(labels == b, a, labels), return_inverse=True)[1] for a, b in pairs
        ]
        labels = joined[plain_objectives(W, np.array(joined), k, tau * k).argmin()]
        assert_array_equal(join(graph, k, tau), labels)


def test_contracting_keeps_the_cut():
    X, y = make_blobs(300, 4, cluster_std=5, random_state=0)
    graph = make_graph(trial_neighbours(X.astype(np.float32), DISTANCE, 10), 10)
    groups = (5 * y + np.arange(300) % 5).astype(np.int32)
    coarse = objective(contract(graph, groups), np.arange(15, dtype=np.int32) // 5)
    assert coarse > 0.01
    assert_allclose(coarse, objective(graph, y.astype(np.int32)))


@pytest.mark.parametrize("metric", [DISTANCE, COSINE, ABSOLUTE_COSINE])
@pytest.mark.parametrize(("n", "recall"), [(2500, 0.999), (EXACT_ROWS + 1000, 0.95)])
def test_the_neighbours_are_the_nearest(metric, n, recall):
    X = np.random.default_rng(0).normal(size=(n, 8)).astype(np.float32)
    X = X if metric == DISTANCE else normalize(X)
    mirrored = np.vstack([X, -X]) if metric == ABSOLUTE_COSINE else X
    distances, exact = NearestNeighbors(n_neighbors=10).fit(mirrored).kneighbors(X[:300])
    found, squares = nearest(make_index(X, metric), X[:300], 10)
    assert np.mean([np.isin(a, b % n) for a, b in zip(found, exact, strict=True)]) >= recall
    same = found == exact % n
    assert_allclose(squares[same], distances[same] ** 2, atol=1e-5)
