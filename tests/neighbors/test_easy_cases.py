"""Cases that k-means or a mixture solves. workflow/scripts/easy_cases.py sweeps many more."""

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits, load_iris, make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize

from streambasis import NeighborCut
from streambasis_bench.datasets.easy_cases import easy_case


def score(X, y, k=None, seed=0):
    return adjusted_rand_score(y[y >= 0], NeighborCut(k, random_state=seed).fit_predict(X)[y >= 0])


@pytest.mark.parametrize("is_given", [True, False])
def test_generated_groups_that_k_means_solves(is_given):
    scores = []
    for case in filter(lambda case: case.n_rows < 500, map(easy_case, range(40))):
        X, y = case.rows()
        rival = KMeans(case.k, n_init=3, random_state=0).fit_predict(X)
        if adjusted_rand_score(y[y >= 0], rival[y >= 0]) >= 0.95:
            scores.append(score(X, y, case.k if is_given else None))
    assert len(scores) > 15 and np.sum(np.less(scores, 0.9)) <= 1


def test_a_few_hundred_small_images_are_no_table():
    X, y = load_digits(return_X_y=True)
    draws = [np.random.default_rng(seed).choice(len(y), 600, replace=False) for seed in range(4)]
    assert np.mean([score(X[rows], y[rows], 10) for rows in draws]) > 0.72


@pytest.mark.parametrize("seed", range(3))
def test_round_groups_that_touch(seed):
    X, y = load_iris(return_X_y=True)
    assert score(normalize(X), y, 3, seed) > 0.85


@pytest.mark.parametrize("seed", range(3))
def test_ninety_rows_and_ten(seed):
    y = np.repeat([0, 1], [90, 10])
    X = np.random.default_rng(seed).normal(size=(100, 30)) + y[:, None] * 10 / np.sqrt(30)
    assert score(X, y) == 1


@pytest.mark.parametrize("n_values", [2, 12])
def test_a_category_that_goes_with_nothing_makes_no_clusters(n_values):
    X, y = make_blobs(300, 10, centers=3, random_state=1)
    category = np.random.default_rng(0).choice(list("abcdefghijkl"[:n_values]), 300)
    assert score(pd.DataFrame(X).add_prefix("x").assign(c=category), y) > 0.95


def test_a_word_among_numbers_is_a_gap_and_is_named():
    X, y = make_blobs(300, centers=[[0, 0, 0], [10, 0, 0], [0, 10, 0]], random_state=1)
    table = pd.DataFrame(X).add_prefix("x").astype(object)
    table.iloc[5, 0] = "?"
    with pytest.warns(UserWarning, match=r"'x0' holds numbers, so text such as '\?'"):
        assert score(table, y, 3) > 0.95


def test_a_column_of_text_may_start_empty():
    X, y = make_blobs(300, 4, centers=3, random_state=1)
    table = pd.DataFrame(X).add_prefix("x").assign(c=np.array(list("abc"))[y])
    model = NeighborCut(3, random_state=0).partial_fit(table[:50].assign(c=np.nan))
    model.partial_fit(table[50:])
    assert adjusted_rand_score(y, model.predict(table)) > 0.95
    assert model.coordinates(table).shape[1] == 7


@pytest.mark.parametrize("k", [2, None])
@pytest.mark.parametrize("n_answers", [20, 100, 300])
def test_the_largest_column_does_not_decide(n_answers, k):
    random, y = np.random.default_rng(0), np.arange(500) % 2
    answers = random.normal(
        3 + np.outer(y - 0.5, random.choice([-7, 7], n_answers)) / n_answers**0.5
    )
    X = np.column_stack([random.uniform(18, 90, 500), answers.round()])
    assert score(X, y, k) > 0.85


def test_a_survey_is_not_divided_by_age(formats):
    table = pd.read_csv(formats / "nonvoters.csv")
    known = table["Q23"].isin([1, 2]).to_numpy()
    rows = table.drop(columns=["RespId", "weight", "Q23"]).select_dtypes("number").dropna(axis=1)
    assert score(rows, np.where(known, table["Q23"], -1), 2) > 0.3
