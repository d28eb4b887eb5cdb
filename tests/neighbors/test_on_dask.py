"""A Zarr store through two worker processes, on loopback."""

import dask.array as da
import numpy as np
import pytest
from dask.distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_blobs

from streambasis import OLRSC, NeighborCut

X = make_blobs(6000, 10, centers=4, cluster_std=3, random_state=0, shuffle=False)[0]


@pytest.fixture(scope="module", autouse=True)
def workers():
    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", processes=True, **settings) as cluster, Client(cluster):
        yield


def test_the_results_are_lazy_and_those_of_an_array(tmp_path):
    da.from_array(X, chunks=(700, 4)).to_zarr(tmp_path / "rows.zarr")
    rows = da.from_zarr(tmp_path / "rows.zarr")
    lazy, plain = (NeighborCut(4, max_samples=500, random_state=0).fit(each) for each in (rows, X))
    subspaces = OLRSC(4, random_state=0).fit(X)
    pairs = [
        (lazy.labels_, plain.labels_),
        (lazy.predict_proba(rows), plain.predict_proba(X)),
        (lazy.novelty(rows), plain.novelty(X)),
        (subspaces.predict(rows), subspaces.predict(X)),
    ]
    assert_array_equal(lazy.representative_indices_, plain.representative_indices_)
    for found, expected in pairs:
        assert isinstance(found, da.Array)
        assert_allclose(found.compute(), expected, atol=1e-5)


def test_a_missing_value_on_a_worker_is_named():
    with pytest.raises(ValueError, match="NaN"):
        NeighborCut(4).fit(da.from_array(np.where(X > 15, np.nan, X), chunks=(700, -1)))
