"""The general clusterers that the panel adds."""

import sys

import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from streambasis_baselines import Task, gaussian_mixture, genie, hdbscan, leiden, ward

RIVALS = [module.METHOD for module in (gaussian_mixture, genie, hdbscan, leiden, ward)]


def labels(method, X, k):
    return method.build(Task("panel", "blobs", *X.shape, k, 0)).fit_predict(X)


@pytest.mark.parametrize("method", RIVALS, ids=lambda method: method.name)
@pytest.mark.parametrize("width", [5, 150])
def test_each_finds_clear_clusters_in_narrow_and_in_wide_rows(method, width):
    X, y = make_blobs(240, width, centers=4, random_state=1)
    assert adjusted_rand_score(y, labels(method, X, 4)) == 1


@pytest.mark.parametrize("method", [m for m in RIVALS if m.finds_k], ids=lambda method: method.name)
@pytest.mark.parametrize("unit", [1, 1e-5])
def test_those_that_can_find_k_do_so_in_any_unit(method, unit):
    X, y = make_blobs(160, 5, centers=4, random_state=1)
    assert adjusted_rand_score(y, labels(method, unit * X, None)) == 1


def test_leidens_resolution_sets_the_number_of_clusters():
    X = np.random.default_rng(0).random((300, 2))
    few, many = (leiden.Leiden(None, resolution=r, random_state=0).fit(X) for r in (0.1, 2))
    assert len(set(few.labels_)) < len(set(many.labels_))


def test_genie_is_skipped_without_its_package(monkeypatch):
    monkeypatch.setitem(sys.modules, "genieclust", None)
    assert "pip install genieclust" in genie.METHOD.skip(Task("panel", "any", 9, 2, 2, 0))
