"""The thresholds, and the rules that turn a measurement into a verdict."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import stats

EXACT = 1e-6  # relative, for closed forms and exact solvers
ITERATIVE = 1e-3  # relative, for LRR, PCP and SSC
SLOPE_MARGIN = 0.2
SHORTEST_RUN = 10_000  # steps; a shorter run says nothing about a rate or a limit


@dataclass(frozen=True)
class Finding:
    """`finding` says in plain words what `measured` shows, and `caveat` qualifies the verdict."""

    measured: str
    threshold: str
    verdict: str  # holds, fails or inconclusive
    finding: str = ""
    caveat: str = ""


NOT_RUN = Finding("", "", "inconclusive", "This run left out what the claim rests on.", "not run")


def judged(measured: str, threshold: str, holds: bool, finding: str = "") -> Finding:
    """For what a finite run can contradict."""
    return Finding(measured, threshold, "holds" if holds else "fails", finding)


def shown(measured: str, threshold: str, holds: bool, otherwise: str) -> Finding:
    """For a limit, which a longer run might still show. `otherwise` says what stands in the way."""
    if holds:
        return Finding(measured, threshold, "holds")
    return Finding(measured, threshold, "inconclusive", otherwise)


def together(*parts: Finding, note: str = "") -> Finding:
    """The worst verdict of the parts. The note is reported but not judged."""
    return Finding(
        "; ".join(filter(None, [*(part.measured for part in parts), note])),
        "; ".join(dict.fromkeys(part.threshold for part in parts)),
        max((part.verdict for part in parts), key=["holds", "inconclusive", "fails"].index),
        "; ".join(part.finding for part in parts if part.finding),
    )


def relative_error(value: float | np.ndarray, reference: float | np.ndarray) -> float:
    return float(np.linalg.norm(value - reference) / np.linalg.norm(reference))


def agrees(name: str, errors: float | list[float], limit: float = EXACT) -> Finding:
    worst = np.max(errors)  # unlike the built-in, it lets a NaN through, which then fails
    return judged(f"{name} {worst:.1e}", f"relative error ≤ {limit:.0e}", worst <= limit)


def by_seed(trace: pd.DataFrame, column: str) -> pd.DataFrame:
    """A row for each t and a column for each seed."""
    return trace.pivot(index="t", columns="seed", values=column)


def mean_over_seeds(trace: pd.DataFrame, column: str) -> pd.Series:
    return by_seed(trace, column).mean(axis=1)


def mean_and_noise(seeds: pd.Series) -> tuple[float, float]:
    """The mean over seeds and two standard errors. One seed shows no noise, and gets none."""
    return seeds.mean(), 2 * seeds.sem() if len(seeds) > 1 else 0.0


def decade(curve: pd.Series | pd.DataFrame, back: int = 0) -> pd.Series | pd.DataFrame:
    """The curve over its last decade of t, or an earlier one, both ends included."""
    end = curve.index[-1] / 10**back
    return curve.loc[end / 10 : end]


def slope(curve: pd.Series) -> tuple[float, float]:
    """The slope on log-log axes, and half the width of its 95% interval."""
    fit = stats.linregress(np.log(curve.index), np.log(curve))
    return fit.slope, fit.stderr * stats.t.ppf(0.975, len(curve) - 2)


def falls_at_rate(name: str, curve: pd.Series, claimed: float) -> Finding:
    """O(t^claimed) is an upper bound, so a steeper fall also meets it."""
    fitted, margin = slope(decade(curve))
    limit = claimed + SLOPE_MARGIN
    measured = f"{name} has slope {fitted:.2f} ± {margin:.2f}"
    threshold = f"slope ≤ {limit:g} over the last decade"
    otherwise = f"{name} does not clearly fall that fast"
    return shown(measured, threshold, fitted + margin <= limit, otherwise)


def vanishes(name: str, curve: pd.Series, noise: float = 0.0) -> Finding:
    """A curve that is already down to its sampling noise cannot fall further, and passes."""
    start, end = decade(curve).abs().iloc[[0, -1]]
    measured = f"{name} goes from {start:.3g} to {end:.3g}"
    threshold = "a limit of 0 is a fall by half over the last decade"
    if noise:
        measured += f" (sampling noise {noise:.3g})"
        threshold = "the held-out gap halves over the last decade, or is within sampling noise"
    otherwise = f"{name} {'falls only slowly' if end < start else 'does not fall'}"
    return shown(measured, threshold, end <= max(start / 2, noise), otherwise)


def levels_off(name: str, curves: pd.DataFrame) -> Finding:
    """Growth like log t adds the same in each decade; a limit needs the changes to shrink.

    The curve's level plays no part: a large start-up term would make any change look small.
    """
    measured, before, last, noise = _changes(name, curves)
    shrinks = abs(last) <= abs(before) / 2
    if not shrinks and abs(last) <= noise:
        measured += ", which passes only as noise"
    return shown(
        measured,
        "the last decade's change is at most half of the one before, or within 2 standard errors",
        shrinks or abs(last) <= noise,
        f"{name} has not levelled off",
    )


def stays_bounded(name: str, curves: pd.DataFrame) -> Finding:
    """Only a rise counts, and an earlier fall from a start-up peak does not excuse it."""
    measured, before, last, noise = _changes(name, curves)
    return shown(
        measured,
        "the last decade's rise is at most half of the one before, or within 2 standard errors",
        last <= max(before / 2, noise),
        f"{name} is still growing",
    )


def _changes(name: str, curves: pd.DataFrame) -> tuple[str, float, float, float]:
    """From the ends of the last three decades: a text, both changes, and the last one's noise."""
    ends = [decade(curves, back).iloc[-1] for back in (2, 1, 0)]
    first, second, third = (seeds.mean() for seeds in ends)
    last, noise = mean_and_noise(ends[2] - ends[1])
    text = f"{name} {first:.4g} → {second:.4g} → {third:.4g} ({last:+.3g} ± {noise:.3g})"
    return text, second - first, last, noise


def in_the_limit(trace: pd.DataFrame, *parts: Finding, note: str = "") -> Finding:
    """Join the parts of a limit theorem, and say how little a finite run shows."""
    found, steps = together(*parts, note=note), trace["t"].max()
    runs = f"{trace['seed'].nunique()} runs of {steps:,.0f} steps"
    if not np.isfinite(trace).all(axis=None):
        return replace(found, verdict="fails", finding=f"At least one of the {runs} diverged.")
    if steps < SHORTEST_RUN and found.verdict != "fails":
        return replace(found, verdict="inconclusive", finding=f"The {runs} are too short to tell.")
    sentences = {
        "holds": f"The {runs} are consistent with it.",
        "inconclusive": f"The {runs} do not show it: {found.finding}.",
        "fails": f"The {runs} contradict it: {found.finding}.",
    }
    return replace(found, finding=sentences[found.verdict])
