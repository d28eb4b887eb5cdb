"""The limit theorems' judges, on traces whose behaviour is known."""

import numpy as np
import pandas as pd
import pytest

from streambasis_bench.claims import traces
from streambasis_bench.claims.limits import BOUNDED
from streambasis_bench.claims.table import LIMITS
from streambasis_bench.claims.verdicts import by_seed, levels_off, stays_bounded


def ideal(steps=100_000):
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


def start_up(trace):
    """Over in a few hundred steps, and a hundred times what follows, as in the real traces."""
    return 100 * np.exp(-trace.t / 100)


def creeping(trace):
    """It gains under 3% a decade, for ever."""
    return 100 - start_up(trace) + np.log(trace.t)


LOSSES = ["surrogate", "empirical", "held_out", "expected"]
NEAR_MISSES = [
    *(("olrsc-bounded", {name: creeping}) for name in BOUNDED),
    ("olrsc-bounded", {"D": lambda d: start_up(d) + np.log(d.t)}),
    ("olrsc-surrogate", dict.fromkeys(LOSSES, creeping)),
    ("olrsc-surrogate", {"empirical": lambda d: d.surrogate - start_up(d) - d.t**-0.28}),
    ("olrsc-surrogate", {"held_out": lambda d: d.surrogate + start_up(d) + d.t**-0.28}),
    ("olrsc-step-rate", {"step": lambda d: start_up(d) + d.t**-0.78}),
    ("olrsc-stationary", {"gradient": lambda d: start_up(d) + d.t**-0.28}),
    ("cvxmf-gap-rate", {"gap": lambda d: start_up(d) + d.t**-0.15}),
    ("cvxmf-gap-rate", {"gap": lambda d: 3000 * d.t**-1.1 + 0.04 * d.t**0.25}),
    ("cvxmf-drift", {"drift": lambda d: start_up(d) + d.t**-0.78}),
    ("cvxmf-drift", {"distance": lambda d: start_up(d) + 1.8}),
    ("cvxmf-surrogate", dict.fromkeys(LOSSES, creeping)),
    ("cvxmf-surrogate", {"held_out": lambda d: d.surrogate + start_up(d) + d.t**-0.28}),
]


def seeds(trace, factors):
    measures = trace.columns.drop(["t", "seed", "n_features"])
    return pd.concat(
        trace.assign(seed=seed, **trace[measures] * factor) for seed, factor in enumerate(factors)
    )


@pytest.mark.parametrize(("name", "changes"), NEAR_MISSES)
def test_a_large_start_up_term_hides_no_near_miss(name, changes):
    found = LIMITS[name](seeds(ideal().assign(**changes), [0.9, 1, 1.1]))
    assert found.verdict == "inconclusive"
    assert "do not show it" in found.finding


@pytest.mark.parametrize("name", LIMITS)
def test_a_large_start_up_term_spoils_no_true_limit(name):
    trace = ideal()
    for column in trace.columns.drop(["t", "seed", "n_features", "held_out_se"]):
        trace[column] += 100 - start_up(trace) if column in BOUNDED else start_up(trace)
    assert LIMITS[name](seeds(trace, [0.9, 1, 1.1])).verdict == "holds"


@pytest.mark.parametrize("rule", [levels_off, stays_bounded])
@pytest.mark.parametrize(("drift", "verdict"), [(1.1, "holds"), (1.2, "inconclusive")])
def test_a_change_within_two_standard_errors_counts_as_none(rule, drift, verdict):
    last = 500 + drift + np.array([-1, 0, 1])  # two standard errors are 1.155
    curves = pd.DataFrame([[500] * 3] * 3 + [last], index=[10, 100, 1000, 10_000])
    assert rule("x", curves).verdict == verdict


@pytest.mark.parametrize("name", ["cvxmf-gap-rate", "cvxmf-drift"])
def test_a_decade_of_start_up_is_no_evidence(name):
    flat = ideal(10_000).assign(**dict.fromkeys(["gap", "distance"], lambda d: start_up(d) + 0.5))
    assert LIMITS[name](flat).verdict == "inconclusive"


@pytest.mark.parametrize("name", LIMITS)
def test_an_ideal_trace_is_only_called_consistent(name):
    found = LIMITS[name](ideal())
    assert found.verdict == "holds"
    assert "consistent with" in found.finding


@pytest.mark.parametrize(("name", "changes"), WRONG)
def test_a_limit_that_is_not_shown_is_inconclusive(name, changes):
    assert LIMITS[name](ideal().assign(**changes)).verdict == "inconclusive"


@pytest.mark.parametrize("steps", [5000, 100_000])
def test_a_finite_run_can_contradict_an_inequality(steps):
    found = LIMITS["olrsc-surrogate"](
        ideal(steps).assign(empirical=lambda d: d.surrogate + 1 / d.t)
    )
    assert found.verdict == "fails"
    assert found.finding.endswith("contradict it: g_t falls below f_t.")


@pytest.mark.parametrize("sign", [-1, 1])
def test_a_change_of_the_gap_within_noise_is_inconclusive(sign):
    runs = (
        ideal().assign(seed=seed, gap=lambda d, extra=extra: d.t ** (sign * extra - 1 / 6))
        for seed, extra in enumerate([-0.02, 0.01, 0.03])
    )
    found = LIMITS["cvxmf-gap-rate"](pd.concat(runs))
    assert found.verdict == "inconclusive"
    assert "less than the noise" in found.finding


def test_a_curve_that_falls_from_a_late_peak_is_not_called_growing():
    peaked = ideal(10_000).assign(**{"A/t": lambda d: 1 + np.exp(-(np.log(d.t / 1500) ** 2))})
    assert stays_bounded("A/t", by_seed(peaked, "A/t")).verdict == "holds"
    assert "growing" not in LIMITS["olrsc-bounded"](peaked).finding


def test_growth_after_a_steep_start_is_not_called_bounded():
    found = LIMITS["olrsc-bounded"](
        ideal(10_000).assign(D=lambda d: 10 * np.tanh(d.t / 400) + np.log(d.t))
    )
    assert found.verdict == "inconclusive"
    assert "start-up" in found.finding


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
