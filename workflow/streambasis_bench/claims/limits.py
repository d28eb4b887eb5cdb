"""What the verdicts on both papers' limit theorems share."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from streambasis_bench.claims.verdicts import NOT_RUN, Finding, shown

SHORTEST_RUN = 10_000  # steps; a shorter run says nothing about a rate or a limit
LATE = 1000  # steps; until then both methods are still leaving their start, whatever follows
BY_ARGUMENT = "by an argument that the runs bear out"

Rule = Callable[[pd.DataFrame], Finding]


def in_the_limit(rule: Rule, trace: pd.DataFrame) -> Finding:
    """A rule's finding on the runs of one setting, and how little a finite run shows."""
    steps = trace["t"].max()
    runs = f"{trace['seed'].nunique()} runs of {steps:,.0f} steps {trace['setting'].iloc[0]}"
    found = rule(trace)
    if not np.isfinite(trace.drop(columns="setting")).all(axis=None):
        return replace(found, verdict="fails", finding=f"At least one of the {runs} diverged.")
    is_contradicted = found.verdict == "fails" and found.caveat != BY_ARGUMENT
    if steps < SHORTEST_RUN and not is_contradicted:
        finding = f"The {runs} are too short to tell."
        return Finding(found.measured, found.threshold, "inconclusive", finding)
    sentences = {
        "holds": f"The {runs} are consistent with it.",
        "inconclusive": f"The {runs} do not show it: {found.finding}.",
        "fails": f"The {runs} go against it: {found.finding}.",
    }
    return replace(found, finding=sentences[found.verdict])


def where_assumed(
    rule: Rule, trace: pd.DataFrame, setting: str, others: tuple[str, ...] = ()
) -> Finding:
    """The setting that the theorem assumes decides. The others are reported beside it."""
    runs = dict(list(trace.groupby("setting")))
    if setting not in runs:
        return NOT_RUN
    found = in_the_limit(rule, runs[setting])
    measured, finding = [f"{setting}: {found.measured}"], [found.finding]
    for other in (name for name in others if name in runs):
        elsewhere = in_the_limit(rule, runs[other])
        measured.append(f"Not judged, {other}: {elsewhere.measured}")
        if elsewhere.verdict != found.verdict:
            finding.append(elsewhere.finding)
    return replace(found, measured=". ".join(measured), finding=" ".join(finding))


def past_start_up(trace: pd.DataFrame, found: Finding) -> Finding:
    """Against a decade that holds the start-up, a rule may give anything, so it shows nothing."""
    if found.verdict == "inconclusive" or trace["t"].max() >= 100 * LATE:
        return found
    otherwise = f"the last two decades reach back before t = {LATE:,}, into the start-up"
    return shown(found.measured, found.threshold, False, otherwise)


def unless_refuted(found: Finding, premises: bool, threshold: str, argument: str) -> Finding:
    """No finite run contradicts a limit. An argument can, if the runs meet its premises."""
    found = replace(found, threshold=f"{found.threshold}. It fails if {threshold}")
    if not premises:
        return found
    return replace(found, verdict="fails", finding=argument, caveat=BY_ARGUMENT)
