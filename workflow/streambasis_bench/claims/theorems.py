"""Which runs decide each limit theorem."""

from dataclasses import replace
from functools import partial

import pandas as pd

from streambasis_bench.claims import cvxmf_limits, olrsc_limits
from streambasis_bench.claims.limits import Rule, where_assumed
from streambasis_bench.claims.problems import BALL, CUBE, FIXED, GROWING, LARGE_SETS, MIXTURE
from streambasis_bench.claims.verdicts import NOT_RUN, Finding, together


def _of_olrsc(rule: Rule) -> Rule:
    return partial(where_assumed, rule, setting=FIXED, others=(GROWING,))


def _of_cvxmf(rule: Rule) -> Rule:
    return partial(where_assumed, rule, setting=BALL, others=(MIXTURE, LARGE_SETS))


def _gap_rate(trace: pd.DataFrame) -> Finding:
    """The rate is claimed for every convex body. The cube is there because corners test it."""
    in_cube = where_assumed(cvxmf_limits.gap_rate, trace, CUBE)
    elsewhere = _of_cvxmf(cvxmf_limits.gap_rate)(trace)
    if in_cube is NOT_RUN:
        return elsewhere
    return replace(
        together(in_cube, elsewhere),
        finding=f"{in_cube.finding} {elsewhere.finding}",
        caveat=in_cube.caveat,
    )


THEOREMS = {
    "olrsc-convex-gap": _of_olrsc(olrsc_limits.convex_gap),
    "olrsc-bounded": _of_olrsc(olrsc_limits.bounded),
    "olrsc-surrogate": _of_olrsc(olrsc_limits.surrogate),
    "olrsc-step-rate": _of_olrsc(olrsc_limits.step_rate),
    "olrsc-stationary": _of_olrsc(olrsc_limits.stationary),
    "cvxmf-gap-rate": _gap_rate,
    "cvxmf-drift": _of_cvxmf(cvxmf_limits.drift),
    "cvxmf-surrogate": _of_cvxmf(cvxmf_limits.surrogate),
}
