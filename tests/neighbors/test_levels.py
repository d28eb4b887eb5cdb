"""The levels, their stability, and the true share of the vote."""

import numpy as np
import pytest
from sklearn.datasets import load_digits, make_blobs
from sklearn.metrics import adjusted_rand_score

from streambasis import NeighborCut, load_model, save_model
from streambasis.core.agreement import agreement
from streambasis_bench.datasets.catalog import Catalog, default_entries
from streambasis_bench.datasets.prepare import obtain


def test_the_digits_have_a_level_near_ten_which_recut_gives(tmp_path):
    X, y = load_digits(return_X_y=True)
    model = NeighborCut(random_state=0).fit(X)
    counts = [k for k, _ in model.levels_]
    assert counts == sorted(counts) == sorted([model.n_clusters_, *model.other_n_clusters_])
    assert len(counts) > 1 and (model.n_clusters_, model.stability_) in model.levels_
    (near,) = (k for k in counts if 9 <= k <= 12)
    assert adjusted_rand_score(y, model.recut(near).labels_) > 0.8
    save_model(model, tmp_path / "model.npz")
    assert load_model(tmp_path / "model.npz").levels_ == model.levels_


def from_the_panel(name, mirror):
    return obtain(Catalog.parse(default_entries())[f"panel.{name}"], str(mirror))[0][""]


def test_the_penguins_have_a_level_of_three(mirror):
    assert 3 in dict(NeighborCut(random_state=0).fit(from_the_panel("penguins", mirror).X).levels_)


def test_a_narrow_view_that_leads_by_noise_does_not_hand_handwriting_to_the_mixture(mirror):
    """On these rows the leading directions score a little above the cosine."""
    digits = from_the_panel("mnist-10k", mirror)
    rows = np.random.default_rng(9).permutation(len(digits.X))[:3000]
    model = NeighborCut(10, random_state=0).fit(digits.X[rows])
    assert (
        model.candidate_ == "cut"
        and adjusted_rand_score(digits.classes[rows], model.labels_) > 0.65
    )


@pytest.mark.filterwarnings("ignore:The data show no clear clusters")
def test_stability_tells_real_clusters_from_a_split_of_one():
    X, _ = make_blobs(600, 20, centers=3, random_state=0)
    real, split = (NeighborCut(k, random_state=0).fit(X).stability_ for k in (3, 6))
    noise = np.random.default_rng(0).normal(size=X.shape)
    assert real > 0.99 and 0.3 < split < 0.8
    assert NeighborCut(3, random_state=0).fit(noise).stability_ < 0.2


def test_many_classes_that_overlap_are_not_taken_for_their_broad_groups():
    random, y = np.random.default_rng(0), np.arange(2400) % 60
    centres = 0.5 * random.normal(size=(5, 60))[np.arange(60) % 5] + 0.9 * random.normal(
        size=(60, 60)
    )
    X = (centres[y] + random.normal(size=(2400, 60))) @ random.normal(size=(60, 100))
    assert 45 <= NeighborCut(random_state=0).fit(X).n_clusters_ <= 75


def test_an_outvoted_row_shows_its_true_share():
    X = np.random.default_rng(0).normal(size=(600, 30))
    X[:300, 0] += 3
    model = NeighborCut(2, random_state=0).fit(X)
    own = model.predict_proba(X)[np.arange(600), model.labels_]
    assert own.min() < 0.3 and not np.isclose(own, 0.5, atol=1e-6).any()
    np.testing.assert_array_equal(model.predict(X), model.labels_)


@pytest.mark.parametrize("seed", range(3))
def test_the_agreement_is_the_adjusted_rand_index(seed):
    first, other = np.random.default_rng(seed).integers(4, size=(2, 80))
    second = np.where(other, first, 5)
    assert agreement(first, second) == pytest.approx(adjusted_rand_score(first, second))
