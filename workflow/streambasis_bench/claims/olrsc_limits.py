"""OLRSC's limit theorems, as rules on one setting's runs. docs/arguments.md has the reasons."""

import pandas as pd

from streambasis_bench.claims.limits import past_start_up, unless_refuted
from streambasis_bench.claims.problems import RANK
from streambasis_bench.claims.verdicts import (
    ITERATIVE,
    Finding,
    by_seed,
    changes,
    decade,
    falls_at_rate,
    is_clearly_negative,
    judged,
    levels_off,
    slope,
    stays_bounded,
    together,
    vanishes,
)

GROWTH_TOLERANCE = 0.05  # of the predicted growth of ‖D‖²


def _levels(name: str, trace: pd.DataFrame, column: str) -> str:
    return changes(name, by_seed(trace, column))[0]


def bounded(trace: pd.DataFrame) -> Finding:
    """The proof bounds v and e by the length of a row, and so A/t and B/t. The rest is in doubt."""
    norms = (stays_bounded(f"‖{name}‖", by_seed(trace, name)) for name in ("u", "M", "D"))
    growth = changes("", by_seed(trace, "D") ** 2)[2]
    predicted = changes("", by_seed(trace, "log_volume"))[2]
    floor_slope, noise = slope(decade(by_seed(trace, "code_floor")))
    late = trace[trace["t"] >= trace["t"].max() / 10]
    largest = ", ".join(f"‖{name}‖ {late[name].max():.2g}" for name in ("v", "e", "A/t", "B/t"))
    note = (
        f"in the last decade ‖D‖² grows by {growth.mean():.1f}, against a predicted "
        f"{predicted.mean():.1f}, and the largest norms are {largest}; assumed to stay above 0: "
        f"{_levels('the least eigenvalue of Σzzᵀ/t', trace, 'data_floor')}, and "
        f"{_levels('that of A/t', trace, 'code_floor')} (slope {floor_slope:.2f} ± {noise:.2f})"
    )
    as_predicted = ((growth - predicted).abs() < GROWTH_TOLERANCE * predicted).all()
    found = unless_refuted(
        together(*norms, note=note),
        as_predicted and floor_slope - noise > -0.5,
        "the least eigenvalue of A/t falls more slowly than 1/√t, and in every run ‖D‖² grows "
        f"within {GROWTH_TOLERANCE:.0%} of (2/λ1)·log det(λ1·A + λ3·I)",
        "‖D‖² grows like log det A, which has no bound under the proof's own assumption",
    )
    return past_start_up(trace, found)


def surrogate(trace: pd.DataFrame) -> Finding:
    g, f, held_out = (by_seed(trace, name) for name in ("surrogate", "empirical", "held_out"))
    least = (g - f).min(axis=None)
    below = "" if least >= 0 else "g_t falls below f_t"
    return together(
        past_start_up(trace, levels_off("g_t", g)),
        judged(f"g_t − f_t is at least {least:.3g}", "g_t ≥ f_t throughout", not below, below),
        vanishes("g_t − f_t", g - f),
        vanishes("g_t's distance from the held-out loss", g - held_out),
    )


def step_rate(trace: pd.DataFrame) -> Finding:
    return falls_at_rate("D's step", by_seed(trace, "step"), -1)


def stationary(trace: pd.DataFrame) -> Finding:
    """A gradient also vanishes if D runs off to infinity, so D has to settle as well."""
    loss, at_zero = by_seed(trace, "held_out"), by_seed(trace, "zero_basis").iloc[-1]
    settles, error = levels_off("the held-out loss", loss), trace["identity_error"].max()
    note = (
        f"{settles.measured}, where a stationary point has {at_zero.mean():.3g}; "
        f"⟨∇f(D), D⟩ = −E‖v‖² is met to {error:.0e}; "
        f"{_levels('between checkpoints, the angle by which the span of D turns', trace, 'turn')}"
    )
    is_far_below = (decade(loss) < at_zero / 2).all(axis=None)
    # A loss that falls cannot be on its way up to a stationary point's, and is bounded by 0.
    is_falling = is_clearly_negative(changes("", loss)[2])
    found = unless_refuted(
        together(
            vanishes("the gradient's norm", by_seed(trace, "gradient")),
            levels_off("‖D‖", by_seed(trace, "D")),
            note=note,
        ),
        error <= ITERATIVE and is_far_below and (is_falling or settles.verdict == "holds"),
        f"that identity is met to {ITERATIVE:.0e}, and the held-out loss falls or levels off below "
        "half of a stationary point's",
        f"the loss is stationary only where all codes are 0, and is {at_zero.mean():.2g} there, "
        f"while the runs settle at {loss.iloc[-1].mean():.2g}",
    )
    return past_start_up(trace, found)


def convex_gap(trace: pd.DataFrame) -> Finding:
    """The paper may mean the condition divided by n. Only if that fails too does the claim."""
    first_order, n_features = by_seed(trace, "first_order"), trace["n_features"].iloc[0]
    per_sample = decade(first_order.div(first_order.index, axis=0))
    objective = by_seed(trace, "convex_objective").iloc[-1].mean()
    note = (
        f"{_levels('‖G‖₂', trace, 'first_order')}; "
        f"{vanishes('‖G‖₂/t', per_sample).measured}; the objective ends at {objective:,.0f}, and "
        f"its optimum is at most {n_features}"
    )
    has_full_rank = (decade(by_seed(trace, "data_floor")) > 1e-9).all(axis=None)
    grows = is_clearly_negative(
        2 * decade(first_order).iloc[0].clip(lower=1) - first_order.iloc[-1]
    )
    stays = is_clearly_negative(per_sample.iloc[0] / 2 - per_sample.iloc[-1])
    return unless_refuted(
        together(vanishes("‖G‖₂'s excess over 1", (first_order - 1).clip(lower=0)), note=note),
        has_full_rank and n_features > RANK and grows and stays,
        "the data's rank exceeds d, ‖G‖₂ more than doubles over the last decade, and ‖G‖₂/t does "
        "not halve",
        f"the condition needs ‖G‖₂ ≤ 1, but it reaches {first_order.iloc[-1].mean():,.0f}, and it "
        "grows without end for any X of lower rank than the data",
    )
