"""The limit theorems' judges, on traces whose behaviour is known."""

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest

from streambasis_bench.claims import cvxmf_trace, olrsc_objectives, olrsc_trace
from streambasis_bench.claims.cvxmf_objectives import best_in_body
from streambasis_bench.claims.limits import BY_ARGUMENT
from streambasis_bench.claims.problems import (
    BALL,
    BODIES,
    CUBE,
    FIXED,
    GROWING,
    MIXTURE,
    checkpoints,
    unit_subspaces,
)
from streambasis_bench.claims.theorems import THEOREMS
from streambasis_bench.figures import theory
from streambasis_bench.results.evidence import Evidence

NORMS = ["v", "e", "u", "A/t", "B/t", "M", "D"]
LOSSES = ["surrogate", "empirical", "held_out", "expected"]
FLOORS = ["data_floor", "code_floor", "atom_floor", "corner_slope"]
THREE, TEN = [0.9, 1, 1.1], [0.1] * 8 + [5, 9]  # Ten such rates are within two errors of 0.


def ideal(name, steps=100_000):
    t = np.array(checkpoints(steps), float)
    setting, n_features = (FIXED, 50) if name.startswith("olrsc") else (BALL, 3)
    return pd.DataFrame(
        {"t": t, "setting": setting, "n_features": n_features, "smallest_set": 15}
        | dict.fromkeys(NORMS, 2 - 1 / np.sqrt(t))
        | dict.fromkeys(FLOORS, 0.1)
        | dict.fromkeys(["step", "drift", "gap"], 1 / t)
        | dict.fromkeys(["gradient", "distance", "turn"], 1 / np.sqrt(t))
        | {"surrogate": 1 + 9 / t, "empirical": 1 + 1 / t, "held_out": 1 + 2 / t}
        | {"expected": 1 + 2 / t, "zero_basis": 1.0, "identity_error": 0.0}
        | {"log_volume": 24 * np.log(t), "first_order": 1 + 1e3 / t, "convex_objective": 50.0}
    )


def runs(name, changes=(), rates=THREE, steps=100_000):
    """A change may use `rate`, in which the seeds differ."""
    trace = ideal(name, steps)
    return pd.concat(
        trace.assign(seed=seed, rate=rate).assign(**dict(changes)).drop(columns="rate")
        for seed, rate in enumerate(rates)
    )


def judge(name, changes=(), **sizes):
    return THEOREMS[name](runs(name, changes, **sizes))


def start_up(trace):
    """Over in a few hundred steps, and a hundred times what follows, as in the real traces."""
    return 100 * np.exp(-trace.t / 100)


def creeping(trace):
    """It gains under 3% a decade, for ever."""
    return 100 - start_up(trace) + trace.rate * np.log(trace.t)


def falling(exponent):
    return lambda d: start_up(d) + d.rate * d.t**exponent


def off_the_surrogate(exponent):
    return lambda d: d.surrogate - falling(exponent)(d)


NEAR_MISSES = [
    *(("olrsc-bounded", {name: creeping}) for name in ("u", "M", "D")),
    ("olrsc-bounded", {"D": lambda d: start_up(d) + d.rate * np.log(d.t)}),
    ("olrsc-surrogate", dict.fromkeys(LOSSES, creeping)),
    ("olrsc-surrogate", {"empirical": off_the_surrogate(-0.28)}),
    ("olrsc-surrogate", {"held_out": off_the_surrogate(-0.28)}),
    ("olrsc-step-rate", {"step": falling(-0.78)}),
    ("olrsc-stationary", {"gradient": falling(-0.28)}),
    ("olrsc-stationary", {"D": creeping}),
    ("olrsc-convex-gap", {"first_order": lambda d: 1 + falling(-0.28)(d)}),
    ("cvxmf-gap-rate", {"gap": falling(-0.38)}),
    ("cvxmf-gap-rate", {"gap": lambda d: 3000 * d.t**-1.1 + 0.04 * d.rate * d.t**0.25}),
    ("cvxmf-drift", {"drift": falling(-0.78)}),
    ("cvxmf-drift", {"distance": falling(0)}),
    ("cvxmf-drift", {"distance": lambda d: d.rate / np.log(d.t)}),
    ("cvxmf-surrogate", dict.fromkeys(LOSSES, creeping)),
    ("cvxmf-surrogate", {"expected": off_the_surrogate(-0.28)}),
]


@pytest.mark.parametrize("rates", [THREE, TEN])
@pytest.mark.parametrize(("name", "changes"), NEAR_MISSES)
def test_neither_a_start_up_nor_unequal_seeds_hide_a_near_miss(name, changes, rates):
    found = judge(name, changes, rates=rates)
    assert found.verdict == "inconclusive"
    assert "do not show it" in found.finding


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("olrsc-surrogate", dict.fromkeys(LOSSES, creeping)),
        ("cvxmf-surrogate", dict.fromkeys(LOSSES, creeping)),
        ("olrsc-surrogate", {"held_out": off_the_surrogate(0)}),
        ("cvxmf-surrogate", {"expected": off_the_surrogate(0)}),
        ("olrsc-bounded", {"D": creeping}),
    ],
)
def test_seeds_that_go_opposite_ways_do_not_cancel(name, changes):
    assert judge(name, changes, rates=[-1, 1, -2, 2]).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("name", "column", "exponents"),
    [
        ("olrsc-step-rate", "step", [-0.75, -0.85, -1.2]),
        ("olrsc-stationary", "gradient", [-0.25, -0.35, -0.6]),
        ("cvxmf-gap-rate", "gap", [-0.38, -0.41, -0.45]),
    ],
)
def test_a_mean_that_passes_by_less_than_its_noise_is_inconclusive(name, column, exponents):
    changes = {column: lambda d: (d.t / 1e4) ** d.rate}
    assert judge(name, changes, rates=exponents).verdict == "inconclusive"
    assert judge(name, changes, rates=[np.mean(exponents)] * 3).verdict == "holds"


def test_a_slope_whose_interval_spans_the_threshold_is_inconclusive():
    noisy = {"step": lambda d: d.t**-0.85 * (1.5 + (-1) ** d.index.to_numpy())}
    assert judge("olrsc-step-rate", noisy).verdict == "inconclusive"


@pytest.mark.parametrize("name", THEOREMS)
def test_a_true_limit_is_only_called_consistent_whatever_its_start_up(name):
    changes = {c: lambda d, c=c: d.rate * d[c] + start_up(d) for c in [*LOSSES, "step", "gap"]}
    changes |= {c: lambda d, c=c: d.rate * d[c] + 100 - start_up(d) for c in NORMS}
    found = judge(name, changes)
    assert found.verdict == "holds"
    assert "consistent with" in found.finding


@pytest.mark.parametrize("name", THEOREMS)
def test_one_seed_or_a_short_run_is_inconclusive(name):
    assert judge(name, rates=[1]).verdict == "inconclusive"
    assert judge(name, steps=5000).verdict == "inconclusive"


@pytest.mark.parametrize("name", ["olrsc-bounded", "cvxmf-gap-rate", "cvxmf-drift"])
def test_a_decade_of_start_up_is_no_evidence(name):
    changes = dict.fromkeys(["gap", "distance"], falling(0))
    changes["D"] = lambda d: 10 * np.tanh(d.t / 400) + np.log(d.t)
    found = judge(name, changes, steps=10_000)
    assert found.verdict == "inconclusive"
    assert "start-up" in found.finding


@pytest.mark.parametrize("name", THEOREMS)
def test_one_diverged_seed_is_not_averaged_away(name):
    diverged = {"v": lambda d: d.v.mask((d.seed == 1) & (d.t > 9e4))}
    assert judge(name, diverged).verdict == "fails"


@pytest.mark.parametrize("steps", [5000, 100_000])
def test_a_finite_run_can_contradict_an_inequality(steps):
    found = judge("olrsc-surrogate", {"empirical": lambda d: d.surrogate + 1 / d.t}, steps=steps)
    assert found.verdict == "fails"
    assert found.finding.endswith("g_t falls below f_t.")


# For each argument: a trace that meets its premises, and near misses of each premise.
ARGUMENTS = {
    "olrsc-bounded": (
        {"D": lambda d: np.sqrt(d.log_volume), "code_floor": lambda d: d.t**-0.1},
        [{"D": lambda d: np.sqrt(0.9 * d.log_volume)}, {"code_floor": lambda d: d.t**-0.55}],
    ),
    "olrsc-stationary": (
        {"gradient": falling(-0.2), "zero_basis": 6.0},
        [
            {"zero_basis": 1.9},
            {"identity_error": 0.002},
            {"held_out": lambda d: 1 + 0.01 * np.log(d.t)},
        ],
    ),
    "olrsc-convex-gap": (
        {"first_order": lambda d: d.rate * d.t / 100},
        [{"first_order": lambda d: d.t**0.65}, {"data_floor": 1e-17}, {"n_features": 12}],
    ),
    "cvxmf-gap-rate": (
        {"setting": CUBE, "gap": falling(-1 / 3)},
        [
            {"gap": lambda d: d.t ** (d.rate - 1.38)},
            {"corner_slope": 1e-12},
            {"code_floor": lambda d: d.t**-0.4},
        ],
    ),
}


@pytest.mark.parametrize("name", ARGUMENTS)
def test_an_argument_refutes_only_where_the_runs_meet_each_premise(name):
    premises, near_misses = ARGUMENTS[name]
    found = judge(name, premises)
    assert (found.verdict, found.caveat) == ("fails", BY_ARGUMENT)
    assert judge(name, premises, steps=10_000 if "convex" not in name else 5000).caveat == ""
    for miss in near_misses:
        found = judge(name, premises | miss)
        assert (found.verdict, found.caveat) == ("inconclusive", ""), miss


@pytest.mark.parametrize(
    ("name", "other", "column"),
    [("olrsc-step-rate", GROWING, "step"), ("cvxmf-drift", MIXTURE, "drift")],
)
def test_runs_outside_the_assumptions_are_reported_and_decide_nothing(name, other, column):
    slow = {column: falling(-0.5)}
    found = THEOREMS[name](pd.concat([runs(name), runs(name, slow | {"setting": other})]))
    assert found.verdict == "holds"
    assert f"{other} do not show it" in found.finding
    both = pd.concat([runs(name, slow), runs(name, {"setting": other})])
    assert THEOREMS[name](both).verdict == "inconclusive"


@pytest.fixture(scope="module")
def short(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    (folder / "claims").mkdir()
    olrsc_trace.trace(FIXED, 40, seed=0).to_csv(folder / "claims/olrsc_trace.csv", index=False)
    traces = pd.concat(cvxmf_trace.trace(each, 40, seed=0) for each in (BALL, CUBE, MIXTURE))
    traces.to_csv(folder / "claims/cvxmf_trace.csv", index=False)
    return Evidence(folder)


def test_olrsc_surrogate_lies_above_the_empirical_loss(short):
    trace = short.measured("olrsc_trace")
    assert list(trace["t"]) == [10, 13, 16, 20, 25, 32, 40]
    assert (trace["surrogate"] > trace["empirical"]).all()
    assert (trace["held_out"] < trace["zero_basis"]).all()


def test_cvxmf_gap_is_zero_only_at_the_best_basis(short):
    trace = short.measured("cvxmf_trace")
    assert (trace["gap"][trace["distance"] > 0.1] > 0).all()
    assert (trace.groupby("setting")["gap"].max() > 0).all()


def test_real_traces_are_drawn(short):
    assert set(theory.olrsc_theory(short)[1]["setting"]) == {FIXED}
    assert set(theory.cvxmf_theory(short)[1]["setting"]) == {BALL, CUBE, MIXTURE}


@pytest.mark.parametrize("setting", BODIES)
def test_the_best_basis_in_a_body_is_cvxpys(setting):
    random = np.random.default_rng(0)
    codes, X = random.random((20, 3)) / 2, random.random((20, 3))
    D = cp.Variable((3, 3))
    inside = cp.norm(D - 0.5, axis=1) if setting == BALL else cp.abs(D - 0.5)
    cp.Problem(cp.Minimize(cp.sum_squares(X - codes @ D)), [inside <= 0.5]).solve()
    found = best_in_body(BODIES[setting].project, X[:3], codes.T @ codes, codes.T @ X)
    np.testing.assert_allclose(found, D.value, atol=1e-3)
    assert not np.allclose(found, np.linalg.lstsq(codes, X)[0], atol=0.05)


def test_the_ball_is_filled_evenly():
    offsets = BODIES[BALL].fill(np.random.default_rng(0).random((100_000, 3))) - 0.5
    assert np.linalg.norm(offsets, axis=1).max() <= 0.5
    np.testing.assert_allclose(offsets.T @ offsets / len(offsets), np.eye(3) / 20, atol=1e-3)


def test_cvxpys_optimum_of_the_convex_problem_meets_the_first_order_condition():
    Z = unit_subspaces(20, n_features=14)
    settings = olrsc_objectives.paper_settings(Z, lambda1=2.0)
    X, E = cp.Variable((len(Z), len(Z))), cp.Variable(Z.shape)
    cost = cp.sum_squares(Z - X @ Z - E) + cp.normNuc(X) + settings.lambda2 * cp.sum(cp.abs(E))
    optimum = cp.Problem(cp.Minimize(cost)).solve(solver=cp.SCS, eps=1e-7)
    found = olrsc_objectives.in_the_convex_problem(settings, Z, X.value, np.eye(len(Z)))
    assert found == pytest.approx({"convex_objective": optimum, "first_order": 1}, rel=1e-4)
    assert optimum <= Z.shape[1]
