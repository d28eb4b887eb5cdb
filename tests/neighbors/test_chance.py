"""Rows without clusters are called so, and rows that only just have them are not."""

import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from streambasis import NeighborCut


def mixed(random, n):
    numbers = {f"x{i}": random.normal(size=n) for i in range(3)}
    return pd.DataFrame(numbers | {name: random.choice(list(name), n) for name in ("ab", "cdef")})


NOISE = {
    "skewed": lambda random, n: random.lognormal(size=(n, 8)),
    "coins": lambda random, n: random.integers(2, size=(n, 4)),
    "mixed": mixed,
    "counts": lambda random, n: random.poisson(3, size=(n, 1)),
    "ratings": lambda random, n: random.integers(1, 6, size=(n, 3)),
}


@pytest.mark.parametrize("kind", NOISE)
def test_independent_columns_make_one_cluster_and_a_warning(kind):
    draws, right = list(enumerate([100, 200, 300, 500] * 5)), 0
    for seed, n in draws:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            model = NeighborCut(random_state=seed).fit(NOISE[kind](np.random.default_rng(seed), n))
        right += model.n_clusters_ == 1 and "no clear clusters" in str(caught[0].message)
    assert right >= 0.95 * len(draws)


@pytest.mark.parametrize("n", [150, 600])
def test_a_gap_in_one_continuous_column_makes_clusters(n):
    table, y = mixed(np.random.default_rng(n), n), np.arange(n) % 2
    model = NeighborCut(random_state=0).fit(table.assign(x0=table["x0"] + 7 * y))
    assert model.has_clusters_
    assert adjusted_rand_score(y, model.labels_) > 0.95


@pytest.mark.filterwarnings("ignore:The data show no clear clusters")
def test_noise_stays_one_cluster_when_cut_again():
    model = NeighborCut(random_state=0).fit(np.random.default_rng(0).normal(size=(600, 10)))
    assert (model.recut().n_clusters_, model.recut(4).recut().n_clusters_) == (1, 1)
    assert model.other_n_clusters_ == []


@pytest.mark.parametrize("seed", range(3))
def test_stripes_of_rounding_do_not_outrank_real_groups(seed):
    random, y = np.random.default_rng(seed), np.arange(300) % 2
    X = random.normal(size=(300, 2)) * [1, 3] + np.outer(y, [7, 0])
    X[:, 1] = X[:, 1].round()
    assert adjusted_rand_score(y, NeighborCut(random_state=seed).fit_predict(X)) > 0.95
