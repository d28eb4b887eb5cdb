"""The thresholds, and the rules that turn a measurement into a verdict.

Noise never counts for a claim: a rule is met only with two standard errors over the seeds to spare.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

EXACT = 1e-6  # relative, for closed forms and exact solvers
ITERATIVE = 1e-3  # relative, for LRR, PCP and SSC
SLOPE_MARGIN = 0.2


@dataclass(frozen=True)
class Finding:
    """`finding` says in plain words what `measured` shows, and `caveat` qualifies the verdict."""

    measured: str
    threshold: str
    verdict: str  # holds, fails or inconclusive
    finding: str = ""
    caveat: str = ""


NOT_RUN = Finding("", "", "inconclusive", "This run left out what the claim rests on.", "not run")
OTHER_DATA = "not on the paper's data"


def verdict_of(holds: bool, fails: bool) -> str:
    return "fails" if fails else "holds" if holds else "inconclusive"


def judged(measured: str, threshold: str, holds: bool, finding: str = "") -> Finding:
    """For what a finite run can contradict, and has no noise."""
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


def mean_and_noise(seeds: pd.Series) -> tuple[float, float]:
    """The mean over seeds and two standard errors. One seed sets no bound on its noise."""
    return seeds.mean(), 2 * seeds.sem() if seeds.count() > 1 else np.inf


def is_clearly_negative(seeds: pd.Series) -> bool:
    """Whether the mean is at most 0, with its noise to spare."""
    return bool(sum(mean_and_noise(seeds)) <= 0)


def decade(curves: pd.DataFrame, back: int = 0) -> pd.DataFrame:
    """The curves over their last decade of t, or an earlier one, both ends included."""
    end = curves.index[-1] / 10**back
    return curves.loc[end / 10 : end]


def slope(curves: pd.DataFrame) -> tuple[float, float]:
    """The slope of the seeds' mean on log-log axes, and its noise.

    That is the wider of the fit's 95% interval and two standard errors of the seeds' own slopes.
    """
    x = np.log(curves.index)
    with np.errstate(divide="ignore", invalid="ignore"):
        fit = scipy.stats.linregress(x, np.log(curves.mean(axis=1)))
        own = np.log(curves).apply(lambda y: scipy.stats.linregress(x, y).slope)
    interval = fit.stderr * scipy.stats.t.ppf(0.975, len(x) - 2) if len(x) > 2 else 0.0
    return fit.slope, max(interval, mean_and_noise(own)[1])


def falls_at_rate(name: str, curves: pd.DataFrame, claimed: float) -> Finding:
    """O(t^claimed) is an upper bound, so a steeper fall also meets it."""
    fitted, noise = slope(decade(curves))
    limit = claimed + SLOPE_MARGIN
    return shown(
        f"{name} has slope {fitted:.2f} ± {noise:.2f}",
        f"slope ≤ {limit:g} over the last decade",
        fitted + noise <= limit,
        f"{name} does not clearly fall that fast",
    )


def vanishes(name: str, curves: pd.DataFrame) -> Finding:
    """Each seed's distance from 0 counts, so that seeds on either side of it do not cancel."""
    start, end = (decade(curves).abs().iloc[place] for place in (0, -1))
    return shown(
        f"{name} goes from {start.mean():.3g} to {end.mean():.3g}",
        "a limit of 0 is a fall by half over the last decade",
        is_clearly_negative(end - start / 2),
        f"{name} does not {'clearly halve' if end.mean() < start.mean() else 'fall'}",
    )


def levels_off(name: str, curves: pd.DataFrame) -> Finding:
    """Growth like log t adds the same in each decade; a limit needs each seed's change to shrink.

    The curve's level plays no part: a large start-up term would make any change look small.
    """
    levels, before, last = changes(name, curves)
    return shown(
        f"{levels}, a seed moving by {before.abs().mean():.2g} and then {last.abs().mean():.2g}",
        "the last decade's change is at most half of the one before",
        is_clearly_negative(last.abs() - before.abs() / 2),
        f"{name} has not clearly levelled off",
    )


def stays_bounded(name: str, curves: pd.DataFrame) -> Finding:
    """Only a rise counts, and an earlier fall from a start-up peak does not excuse it."""
    levels, before, last = changes(name, curves)
    return shown(
        levels,
        "the last decade's rise is at most half of the one before",
        is_clearly_negative(last.clip(lower=0) - before.clip(lower=0) / 2),
        f"{name} is still growing",
    )


def changes(name: str, curves: pd.DataFrame) -> tuple[str, pd.Series, pd.Series]:
    """The levels at the ends of the last three decades, in words, and each seed's two changes."""
    first, second, third = (decade(curves, back).iloc[-1] for back in (2, 1, 0))
    levels = " → ".join(f"{seeds.mean():.4g}" for seeds in (first, second, third))
    return f"{name} {levels}", second - first, third - second
