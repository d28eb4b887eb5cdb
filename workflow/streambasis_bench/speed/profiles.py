"""Where the online subspace methods spend their time, and the best ratio that this leaves."""

import cProfile
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from streambasis.core.loops import aligned
from streambasis.subspace.basis import sweep
from streambasis.subspace.rounds import factor
from streambasis_bench.speed.measure import side_by_side

CALLS = 500


def per_sample_profile(model: Any, ours: float, theirs: float) -> str:
    """For a fitted model, and the seconds that a sample takes on each side."""
    (d, p), D, square = model.components_.shape, aligned(model.components_), np.ones((1500, 1500))
    D[:] = model.components_

    def repeat(step: Callable[..., None], *arguments: Any) -> None:
        for _ in range(CALLS):
            step(*arguments)

    steps = (
        (factor, D, 1.0, np.empty((d, d)), np.empty(d * d)),
        (sweep, D, model.state_.A, model.state_.B, model.state_.M, 1.0, not len(model.state_.M)),
    )
    *parts, product = side_by_side(
        *(partial(repeat, *step) for step in steps), partial(np.matmul, square, square.copy())
    )
    gram, swept = (part.seconds / CALLS for part in parts)
    rate = 2 * len(square) ** 3 / product.seconds
    floor, rest = 3 * d * d * p / rate, max(ours - gram - swept, 0)
    return (
        f"A sample takes {1e6 * ours:.0f} µs: {1e6 * gram:.0f} for DDᵀ and its factor, "
        f"{1e6 * swept:.0f} for the sweep, {1e6 * rest:.0f} for the rest. At a large product's "
        f"{rate / 1e9:.0f} GFLOP/s the first two would take {1e6 * floor:.0f}, for a ratio of "
        f"{theirs / (floor + rest):.1f}×."
    )


def thread_profile(fit: Callable[[], Any]) -> str:
    """Amdahl's bound, from a fit on one thread."""
    with threadpool_limits(1), cProfile.Profile() as profile:
        fit()
    entries = profile.getstats()
    parallel = sum(
        entry.inlinetime
        for entry in entries
        if getattr(entry.code, "co_name", "") in ("code_rows", "pursue_rows")
    )
    share = parallel / sum(entry.inlinetime for entry in entries)
    return (
        f"Steps 1 and 2, which the threads share, are {share:.0%} of the time; if handing them "
        f"over cost nothing, that would allow {1 / (1 - share / 2):.2f}×."
    )
