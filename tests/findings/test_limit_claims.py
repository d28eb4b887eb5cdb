"""The limit theorems' judges, on traces whose behaviour is known."""

import numpy as np
import pandas as pd
import pytest

from streambasis_bench.claims import traces
from streambasis_bench.claims.limits import BOUNDED
from streambasis_bench.claims.table import LIMITS


def ideal(steps=10_000):
    t = np.array(traces.checkpoints(steps), float)
    return pd.DataFrame(
        {"t": t, "seed": 0, "n_features": 10, "held_out_se": 1e-9}
        | dict.fromkeys(BOUNDED, 2 - 1 / np.sqrt(t))
        | dict.fromkeys(["step", "drift", "gap"], 1 / t)
        | dict.fromkeys(["gradient", "distance"], 1 / np.sqrt(t))
        | {"surrogate": 1 + 9 / t, "empirical": 1 + 1 / t, "held_out": 1 + 2 / t}
        | {"expected": 1 + 2 / t}
    )


WRONG = [
    *(("olrsc-bounded", {name: lambda d: np.log(d.t)}) for name in BOUNDED),
    ("olrsc-surrogate", {"empirical": lambda d: d.surrogate + 1 / d.t}),
    ("olrsc-surrogate", {"empirical": 0.9}),
    ("olrsc-surrogate", {"held_out": 1.1}),
    ("olrsc-step-rate", {"step": lambda d: d.t**-0.7}),
    ("olrsc-stationary", {"gradient": lambda d: d.t**-0.2}),
    ("cvxmf-gap-rate", {"gap": lambda d: d.t**-0.1}),
    ("cvxmf-drift", {"drift": lambda d: d.t**-0.5}),
    ("cvxmf-drift", {"distance": 0.1}),
    ("cvxmf-surrogate", {"held_out": 1.1}),
    *(
        (name, dict.fromkeys(["surrogate", "empirical", "held_out"], lambda d: np.log(d.t)))
        for name in ("olrsc-surrogate", "cvxmf-surrogate")
    ),
]


@pytest.mark.parametrize("name", LIMITS)
def test_an_ideal_trace_is_only_called_consistent(name):
    found = LIMITS[name](ideal())
    assert found.verdict == "holds"
    assert "consistent with" in found.measured


@pytest.mark.parametrize(("name", "changes"), WRONG)
def test_a_wrong_trace_fails(name, changes):
    assert LIMITS[name](ideal().assign(**changes)).verdict == "fails"


@pytest.mark.parametrize("name", LIMITS)
def test_a_short_run_is_inconclusive(name):
    assert LIMITS[name](ideal(5000)).verdict == "inconclusive"


@pytest.mark.parametrize("name", LIMITS)
def test_one_diverged_seed_is_not_averaged_away(name):
    diverged = ideal().assign(seed=1)
    diverged.loc[diverged.index[-1], diverged.columns.drop(["t", "seed", "n_features"])] = np.nan
    assert LIMITS[name](pd.concat([ideal(), diverged])).verdict == "fails"


def test_a_slope_whose_interval_spans_the_threshold_is_inconclusive():
    noisy = ideal().assign(step=lambda d: d.t**-0.8 * (1.5 + (-1) ** d.index.to_numpy()))
    assert LIMITS["olrsc-step-rate"](noisy).verdict == "inconclusive"


def test_olrsc_surrogate_lies_above_the_empirical_loss():
    trace = traces.olrsc_trace(40, seed=0)
    assert list(trace["t"]) == [10, 13, 16, 20, 25, 32, 40]
    assert (trace["surrogate"] > trace["empirical"]).all()


def test_cvxmf_gap_is_zero_only_at_the_best_basis():
    trace = traces.cvxmf_trace(40, seed=0)
    assert np.isfinite(trace).all(axis=None)
    assert (trace["gap"][trace["distance"] > 0.1] > 0).all()
    assert trace["gap"].max() > 0
