"""Online cvxMF's limit theorems, as rules on the runs of one setting."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.integrate import cumulative_trapezoid

from streambasis_bench.claims.limits import past_start_up, unless_refuted
from streambasis_bench.claims.problems import CUBE
from streambasis_bench.claims.verdicts import (
    Finding,
    by_seed,
    changes,
    decade,
    falls_at_rate,
    is_clearly_negative,
    levels_off,
    mean_and_noise,
    shown,
    together,
    vanishes,
)


def scaled_gap(trace: pd.DataFrame) -> pd.Series:
    """Δ_t over its claimed rate."""
    return trace["gap"] * trace["t"] ** (2 / (trace["n_features"] + 2))


def _keeps_its_level(trace: pd.DataFrame, column: str) -> bool:
    """Whether every seed ends well above rounding, and loses under half in the last decade."""
    late = decade(by_seed(trace, column))
    return bool((late.iloc[-1] > (late.iloc[0] / 2).clip(lower=1e-6)).all())


def _assumptions(trace: pd.DataFrame) -> str:
    """Atoms that are independent make each code unique, and so the loss smooth."""
    last = trace[trace["t"] == trace["t"].max()]
    return (
        f"{changes('the least eigenvalue of A/t', by_seed(trace, 'code_floor'))[0]}; the worst run "
        f"ends with {last['code_floor'].min():.2g}, with {last['atom_floor'].min():.2g} as that "
        f"of DᵀD, and with a set of {last['smallest_set'].min()} rows"
    )


def gap_rate(trace: pd.DataFrame) -> Finding:
    # No slope is fitted: Δ_t can be 0, and the usual margin of 0.2 would swallow the exponent.
    scaled = by_seed(trace.assign(scaled=scaled_gap), "scaled")
    earlier, later = (decade(scaled, back).mean() for back in (1, 0))
    growth, noise = mean_and_noise(later - earlier)
    change = "grows" if growth > noise else "changes by less than the noise between seeds"
    found = shown(
        f"Δ_t·t^(2/(m+2)) averages {earlier.mean():.3g} in the last decade but one, and "
        f"{later.mean():.3g} in the last ({growth:+.2g} ± {noise:.2g}); {_assumptions(trace)}",
        "no growth from one late decade to the next",
        is_clearly_negative(later - earlier),
        f"the gap, divided by the claimed rate, {change}",
    )
    is_cube = trace["setting"].iloc[0] == CUBE
    if is_cube:
        corner = changes("the least slope in a corner", by_seed(trace, "corner_slope"))[0]
        found = replace(found, measured=f"{found.measured}; {corner}")
    stay = (_keeps_its_level(trace, name) for name in ("corner_slope", "code_floor", "atom_floor"))
    found = unless_refuted(
        found,
        is_cube and growth > noise and all(stay),
        "it grows in the cube, while in every run an atom of D* stays in a corner and the "
        "assumed eigenvalues stay above 0",
        "an atom of D* lies in a corner, which t samples approach only as t^(−1/m), and the gap, "
        "divided by the claimed rate, grows",
    )
    return past_start_up(trace, found)


def distance_sums(trace: pd.DataFrame) -> pd.DataFrame:
    """The trace with Σ‖D_t − D*_t‖/(t + 1), by the trapezoid rule between its checkpoints."""
    runs = [
        run.assign(
            distance_sum=cumulative_trapezoid(run["distance"], np.log1p(run["t"]), initial=0)
        )
        for _, run in trace.groupby(["setting", "seed"])
    ]
    return pd.concat(runs)


def drift(trace: pd.DataFrame) -> Finding:
    total = levels_off("the sum of distances", by_seed(distance_sums(trace), "distance_sum"))
    return together(
        falls_at_rate("D*'s step", by_seed(trace, "drift"), -1), past_start_up(trace, total)
    )


def surrogate(trace: pd.DataFrame) -> Finding:
    g = by_seed(trace, "surrogate")
    return together(
        past_start_up(trace, levels_off("ĝ_t", g)),
        vanishes("ĝ_t's distance from the expected loss", g - by_seed(trace, "expected")),
    )
