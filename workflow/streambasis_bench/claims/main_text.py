"""The three claims that OLRSC's main text draws from its Figures 1, 2 and 3."""

from dataclasses import replace

import numpy as np
import pandas as pd

from streambasis_bench.claims.verdicts import (
    NOT_RUN,
    OTHER_DATA,
    Finding,
    mean_and_noise,
    together,
    verdict_of,
)

FORMS = {"figure": "the data that match the figure", "text": "the data that the text describes"}
ONE_ORDER, TWO_ORDERS = 10, 100
ENOUGH = 0.9  # of expressed variance and of accuracy
FIGURE_3_FEATURES, FIGURE_3_RANK = 200, 40


def _at_full_size(found: Finding, is_full: bool) -> Finding:
    return found if is_full else replace(found, verdict="inconclusive", caveat=OTHER_DATA)


def recovery(measured: pd.DataFrame) -> Finding:
    """Each seed gives one mean over the grid for each form of the data and each method."""
    if measured.empty:
        return NOT_RUN
    verbs = {"holds": "leads", "fails": "trails", "inconclusive": "is within noise of"}
    threshold = "on both forms of the data, a lead over each rival in the mean over the grid"
    forms = {}
    for form, name in FORMS.items():
        means = measured[measured["form"] == form].pivot_table("ev", "seed", "method")
        parts = []
        for rival in ("ORPCA", "LRR"):
            lead, noise = mean_and_noise(means["OLRSC"] - means[rival])
            verdict = verdict_of(holds=lead > noise, fails=lead < -noise)
            text = f"{rival} {means[rival].mean():.3f} (a lead of {lead:+.3f} ± {noise:.3f})"
            parts.append(Finding(text, threshold, verdict, f"{verbs[verdict]} {rival}"))
        both = together(*parts)
        forms[form] = replace(
            both,
            measured=f"on {name}: OLRSC {means['OLRSC'].mean():.3f}; {both.measured}",
            finding=f"On {name}, OLRSC {' and '.join(part.finding for part in parts)}.",
        )
    found = together(*forms.values())
    is_split = forms["figure"].verdict == "holds" != found.verdict
    found = replace(
        found,
        finding=" ".join(each.finding for each in forms.values()),
        caveat="on the text's data only" if is_split else "",
    )
    return _at_full_size(found, (measured["scale"] == "paper").all())


def speed(races: pd.DataFrame) -> Finding:
    """Each time is taken once: the verdicts lie a factor of ten apart, far beyond its noise."""
    if races.empty:
        return NOT_RUN
    whole, level = (races["lrr_seconds"] / races[n] for n in ("olrsc_seconds", "level_seconds"))
    cases = [
        f"at ρ = {race.corruption:g}, LRR takes {race.lrr_seconds:.3g} s to an expressed variance "
        f"of {race.lrr_ev:.3f}, and OLRSC's pass {race.olrsc_seconds:.3g} s to "
        f"{race.olrsc_ev:.3f}, "
        + (
            f"passing LRR's after {race.level_seconds:.2g} s"
            if np.isfinite(race.level_seconds)
            else "never passing LRR's"
        )
        for race in races.itertuples()
    ]
    finding = (
        f"With both in float32, our LRR takes {whole.min():.1f} to {whole.max():.1f} times as long "
        "as OLRSC's pass."
    )
    if level.all():
        finding += (
            f" It takes {level.min():.1f} to {level.max():.1f} times as long as OLRSC needs to "
            "recover as much."
        )
    found = Finding(
        "; ".join(cases),
        f"LRR takes {TWO_ORDERS} times as long as OLRSC's pass at each ρ. It fails if at some ρ "
        f"that is under {ONE_ORDER} times, and OLRSC does not even draw level {TWO_ORDERS} times "
        "sooner",
        verdict_of(
            holds=whole.min() >= TWO_ORDERS,
            fails=((whole < ONE_ORDER) & (level < TWO_ORDERS)).any(),
        ),
        finding,
        "against our LRR, which is not the authors'",
    )
    return _at_full_size(found, (races["scale"] == "paper").all())


def rank(runs: pd.DataFrame) -> Finding:
    """A large basis expresses most of any subspace by chance, so the accuracy counts too."""
    runs = runs[(runs["experiment"] == "rank_influence") & (runs["method"] == "olrsc")]
    if runs.empty:
        return NOT_RUN
    is_full = (runs["n_features"] == FIGURE_3_FEATURES).all()
    # A run does not record the true rank, so at other sizes only the largest basis is shown.
    least = FIGURE_3_RANK if is_full else runs["n_components"].max()
    cells = runs[runs["n_components"] >= least].groupby(["n_components", "corruption"])
    if not len(cells):
        return NOT_RUN
    parts = []
    for column, name in {"ev": "expressed variance", "accuracy": "accuracy"}.items():
        mean, noise = cells[column].mean(), 2 * cells[column].sem().fillna(np.inf)
        d, share = worst = mean.idxmin()
        where = f"at d = {d:g} and ρ = {share:g}"
        parts.append(
            Finding(
                f"the least {name} is {mean[worst]:.1%} ± {noise[worst]:.1%}, {where}",
                f"both are at least {ENOUGH:.0%} at every ρ and every d from the true rank up",
                verdict_of(
                    holds=(mean - noise >= ENOUGH).all(), fails=(mean + noise < ENOUGH).any()
                ),
                f"the least {name} is {mean[worst]:.0%}, {where}",
            )
        )
    found = together(*parts)
    return _at_full_size(
        replace(found, finding=f"From d = {least:g} up, {found.finding}."), is_full
    )
