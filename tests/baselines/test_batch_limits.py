import warnings

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score

from streambasis_baselines import (
    LRR,
    LRR2,
    MF,
    PCP,
    SSC,
    SSCOMP,
    ConvexMF,
    EnSC,
    Task,
    kmeans,
    knn_spectral,
    largest_class,
    pca,
)


@pytest.mark.parametrize("Estimator", [LRR, LRR2, PCP, SSC, EnSC, MF, ConvexMF])
def test_stopping_early_warns_with_the_value_reached(authors, Estimator):
    with pytest.warns(ConvergenceWarning, match=r"max_iter=2 rounds .* of \d\S*; tol is 1e-09"):
        model = Estimator(max_iter=2, tol=1e-9).fit(authors["X"])
    assert model.n_iter_ == 2


@pytest.mark.parametrize("Estimator", [LRR, PCP, SSC, MF, ConvexMF])
def test_a_tolerance_of_zero_makes_all_rounds_silently(authors, Estimator):
    with warnings.catch_warnings(action="error"):
        assert Estimator(max_iter=23, tol=0).fit(authors["X"]).n_iter_ == 23


@pytest.mark.parametrize("Estimator", [LRR, LRR2, PCP, SSC, EnSC, SSCOMP, MF, ConvexMF])
def test_too_much_data_is_refused_before_it_is_made_dense(Estimator):
    instead = "OnlineConvexMF" if Estimator in (MF, ConvexMF) else "OLRSC"
    with pytest.raises(ValueError, match=f"GB of memory.*{instead}"):
        Estimator().fit(sparse.eye_array(90_000, 100_000, format="csr"))


@pytest.mark.parametrize("Estimator", [LRR, LRR2, SSC, EnSC, SSCOMP])
def test_too_many_pairs_are_refused(Estimator):
    with pytest.raises(ValueError, match=r"4,000 GB of memory.*OLRSC"):
        Estimator().fit(np.ones((1_000_000, 2)))


@pytest.mark.parametrize("Estimator", [LRR, LRR2, SSC, EnSC, SSCOMP])
def test_independent_subspaces_are_found_despite_zero_rows(Estimator):
    random = np.random.default_rng(0)
    X = np.vstack([random.normal(size=(40, 5)) @ random.normal(size=(5, 60)) for _ in range(3)])
    labels = Estimator(3, random_state=0).fit_predict(np.vstack([X, np.zeros((2, 60))]))
    assert adjusted_rand_score(np.repeat([0, 1, 2], 40), labels[:120]) == 1


@pytest.mark.parametrize(
    ("method", "score"),
    [(kmeans.METHOD, 1), (pca.CLUSTERS, 1), (knn_spectral.METHOD, 1), (largest_class.METHOD, 0)],
)
def test_controls_on_separated_blobs(method, score):
    X, y = make_blobs(90, 6, centers=3, random_state=0)
    labels = method.build(Task("controls", "blobs", 90, 6, 3, 0)).fit_predict(X)
    assert adjusted_rand_score(y, labels) == score
