"""What a batch method holds after a refit, and after its file is read."""

import numpy as np
import pytest

from streambasis import load_model, save_model
from streambasis_baselines import LRR, LSR, MF, PCP, RSIM, SSC, SSCOMP, ConvexMF, EnSC

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
KINDS = [LRR, LSR, MF, PCP, RSIM, SSC, SSCOMP, ConvexMF, EnSC]


def build(kind, count=int):
    wanted = {"n_clusters": 3, "max_iter": 127, "n_nonzero": 10, "n_nonzero_coefs": 10}
    wanted |= {"subspace_dimension": 50, "random_state": 0}
    return kind(**{name: count(wanted[name]) for name in wanted.keys() & kind().get_params()})


def arrays(model):
    fitted = {name: value for name, value in vars(model).items() if name.endswith("_")}
    return {name: value for name, value in fitted.items() if not np.isscalar(value)}


@pytest.mark.parametrize("kind", [LRR, LSR, SSC, MF, ConvexMF])
def test_a_refit_without_labels_drops_the_old_ones(authors, kind):
    model = build(kind).fit(authors["X"])
    switch = "cluster_on" if kind in (MF, ConvexMF) else "assign_labels"
    assert not hasattr(model.set_params(**{switch: None}).fit(authors["X"][:30]), "labels_")


@pytest.mark.parametrize("kind", KINDS)
def test_small_numpy_integers_do_not_overflow(authors, kind):
    small, plain = (build(kind, count).fit(authors["X"]) for count in (np.int8, int))
    name = "low_rank_" if kind is PCP else "labels_"
    np.testing.assert_array_equal(getattr(small, name), getattr(plain, name))


@pytest.mark.parametrize("kind", KINDS)
def test_every_array_is_checked_on_loading(authors, tmp_path, kind):
    model, path = build(kind).fit(authors["X"]), tmp_path / "model.npz"
    save_model(model, path)
    assert arrays(load_model(path)).keys() == arrays(model).keys()
    for name, sound in arrays(model).items():
        if isinstance(sound, tuple):
            damaged = [(sound[0][:, 1:], sound[1]), sound[0]]
        else:
            damaged = [sound[:, 1:] if sound.ndim == 2 else sound[:, None], sound * np.nan]
        for value in damaged:
            setattr(model, name, value)
            save_model(model, path)
            with pytest.raises(ValueError, match=name):
                load_model(path)
        setattr(model, name, sound)


def test_cvxmf_reports_its_start_on_request(authors):
    for report_start, expected in (False, [1, 2]), (True, [0, 1, 2]):
        seen = []
        model = ConvexMF(3, max_iter=2, tol=0, report_start=report_start)
        model.set_params(callback=lambda fitted, seen=seen: seen.append(fitted.n_iter_))
        model.fit(authors["X"])
        assert seen == expected
