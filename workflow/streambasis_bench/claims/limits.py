"""The papers' limit theorems, judged on the traces' means over seeds."""

import numpy as np
import pandas as pd
from scipy.integrate import cumulative_trapezoid

from streambasis_bench.claims.verdicts import (
    Finding,
    by_seed,
    decade,
    falls_at_rate,
    in_the_limit,
    judged,
    levels_off,
    mean_and_noise,
    mean_over_seeds,
    shown,
    slope,
    stays_bounded,
    together,
    vanishes,
)

BOUNDED = ("v", "e", "u", "A/t", "B/t", "M", "D")
LATE = 1000  # steps; until then both methods are still leaving their start, whatever follows


def _meets_held_out(trace: pd.DataFrame, name: str) -> Finding:
    gap = mean_over_seeds(trace, "surrogate") - mean_over_seeds(trace, "held_out")
    noise = 2 * mean_over_seeds(trace, "held_out_se").iloc[-1] / np.sqrt(trace["seed"].nunique())
    return vanishes(f"{name}'s distance from the held-out loss", gap, noise)


def olrsc_bounded(trace: pd.DataFrame) -> Finding:
    norms = together(*(stays_bounded(f"‖{n}‖", by_seed(trace, n)) for n in BOUNDED))
    return in_the_limit(trace, _past_start_up(trace, norms))


def olrsc_surrogate(trace: pd.DataFrame) -> Finding:
    surrogate = mean_over_seeds(trace, "surrogate")
    least = (trace["surrogate"] - trace["empirical"]).min()
    below = "" if least >= 0 else "g_t falls below f_t"
    return in_the_limit(
        trace,
        levels_off("g_t", by_seed(trace, "surrogate")),
        judged(f"g_t − f_t is at least {least:.3g}", "g_t ≥ f_t throughout", not below, below),
        vanishes("g_t − f_t", surrogate - mean_over_seeds(trace, "empirical")),
        _meets_held_out(trace, "g_t"),
    )


def olrsc_step_rate(trace: pd.DataFrame) -> Finding:
    return in_the_limit(trace, falls_at_rate("D's step", mean_over_seeds(trace, "step"), -1))


def olrsc_stationary(trace: pd.DataFrame) -> Finding:
    gradient = mean_over_seeds(trace, "gradient")
    note = "its slope is {:.2f} ± {:.2f}".format(*slope(decade(gradient)))
    return in_the_limit(trace, vanishes("the gradient's norm", gradient), note=note)


def gap_exponent(trace: pd.DataFrame) -> float:
    return 2 / (trace["n_features"].iloc[0] + 2)


def cvxmf_gap_rate(trace: pd.DataFrame) -> Finding:
    # No slope is fitted: Δ_t can be 0, and the usual margin of 0.2 exceeds the exponent itself.
    gaps = by_seed(trace, "gap")
    scaled = gaps.mul(gaps.index ** gap_exponent(trace), axis=0)
    earlier, later = (decade(scaled, back).mean() for back in (1, 0))
    growth, noise = mean_and_noise(later - earlier)
    measured = (
        f"Δ_t·t^(2/(m+2)) averages {earlier.mean():.3g} in the last decade but one, "
        f"and {later.mean():.3g} in the last ({growth:+.3g} ± {noise:.3g})"
    )
    change = "grows" if growth > noise else "changes by less than the noise between seeds"
    finding = shown(
        measured,
        "no growth from one late decade to the next, by 2 standard errors",
        growth + noise <= 0,
        f"the gap, divided by the claimed rate, {change}",
    )
    note = vanishes("over the last decade Δ_t", mean_over_seeds(trace, "gap")).measured
    return in_the_limit(trace, _past_start_up(trace, finding), note=note)


def _past_start_up(trace: pd.DataFrame, finding: Finding) -> Finding:
    """Anything passes against a decade that holds the start-up, so such a pass shows nothing."""
    if finding.verdict != "holds" or trace["t"].max() >= 100 * LATE:
        return finding
    otherwise = f"the last two decades reach back before t = {LATE:,}, into the start-up"
    return shown(finding.measured, finding.threshold, False, otherwise)


def distance_sums(trace: pd.DataFrame) -> pd.DataFrame:
    """The trace with Σ‖D_t − D*_t‖/(t + 1), by the trapezoid rule between its checkpoints."""
    runs = [
        run.assign(
            distance_sum=cumulative_trapezoid(run["distance"], np.log1p(run["t"]), initial=0)
        )
        for _, run in trace.groupby("seed")
    ]
    return pd.concat(runs)


def cvxmf_drift(trace: pd.DataFrame) -> Finding:
    total = levels_off("the sum of distances", by_seed(distance_sums(trace), "distance_sum"))
    return in_the_limit(
        trace,
        falls_at_rate("D*'s step", mean_over_seeds(trace, "drift"), -1),
        _past_start_up(trace, total),
    )


def cvxmf_surrogate(trace: pd.DataFrame) -> Finding:
    surrogate = levels_off("ĝ_t", by_seed(trace, "surrogate"))
    # Unlike the held-out loss, this has no sampling error of its own.
    gap = mean_over_seeds(trace, "surrogate") - mean_over_seeds(trace, "expected")
    note = vanishes("its distance from the mean loss of the rows that are drawn from", gap).measured
    return in_the_limit(trace, surrogate, _meets_held_out(trace, "ĝ_t"), note=note)
